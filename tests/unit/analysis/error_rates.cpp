// Curves with a known truth, under each kind of noise. `test_analysis "[rates]" -s` prints the rates of
// docs/analysis.md.

#include <numeric>
#include <random>

#include "analysis/compare/comparison.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep {
namespace {

constexpr int trials = 200;

struct Launches {
  const char* name;
  std::vector<std::uint64_t> counts;
  std::vector<std::uint64_t> sizes;
  std::optional<ComputeUnits> units;
  double knee;  // Work-items.
  double wave;  // The groups of 1024 after which a cliff may lie.
};

std::vector<Launches> grids() {
  std::vector<std::uint64_t> dense(55);
  std::iota(dense.begin(), dense.end(), 8);
  const std::vector<std::uint64_t> usual{1,   2,   4,   8,   16,  32,   64,   128, 132,
                                         133, 256, 264, 265, 512, 1024, 2048, 4096};
  return {{"plateau", dense, {1024}, std::nullopt, 1024, 32},
          {"default", usual, {64, 256, 1024}, ComputeUnits{132}, 32'768, 264},
          {"one size", usual, {1024}, ComputeUnits{132}, 8192, 264}};
}

struct Disturbance {
  const char* name;
  double within = 0;   // Deviation of a sample.
  double between = 0;  // Deviation of a point.
  double bursts = 0;   // The share of points that are 30% low.
  double drift = 0;    // From the first point measured to the last.
};

constexpr Disturbance two_percent{"2% between", 0.01, 0.02};
constexpr std::array disturbances{two_percent,
                                  Disturbance{"3% between", 0.01, 0.03},
                                  Disturbance{"10% between", 0.03, 0.10},
                                  Disturbance{"10% within", 0.10},
                                  Disturbance{"bursts", 0.01, 0.005, 0.02},
                                  Disturbance{"drift", 0.01, 0, 0, 0.10}};

struct Truth {
  double speed = 1;
  double cliff = 0;  // It fades as the second wave fills.
};

std::vector<Row> simulated(const Launches& grid, const Disturbance& noise, Truth truth,
                           std::mt19937& random) {
  std::normal_distribution<> gauss;
  std::uniform_real_distribution<> uniform;
  const auto series =
      std::make_shared<SeriesFacts>(SeriesFacts{stamp_of("Model A").origin, {.kernel = "add"}, grid.units});
  std::vector<Row> rows;
  for (const std::uint64_t size : grid.sizes) {
    for (const std::uint64_t count : grid.counts) {
      const Launch launch = {Workgroups{count} * GroupSize{size}, Workgroups{count}, GroupSize{size}};
      const double demand = launch.work_items.real() / grid.knee;
      const double waves = launch.work_items.real() / 1024 / grid.wave;
      double rate = 1000 * truth.speed * demand / std::cbrt(1 + std::pow(demand, 3));
      rate *= waves > 1 && waves < 2 ? 1 - truth.cliff * (2 - waves) / (1 - 1 / grid.wave) : 1;
      rate *= std::exp(noise.between * gauss(random));
      rate *= uniform(random) < noise.bursts ? 0.7 : 1;
      rate *= 1 - noise.drift * uniform(random);  // Points are measured in a shuffled order.
      std::array<double, 7> samples{};
      std::ranges::generate(samples, [&] { return rate * std::exp(noise.within * gauss(random)); });
      std::ranges::sort(samples);
      Row& row = rows.emplace_back(
          Row{series, launch, Gbps{samples[3]}, Interval{Gbps{samples.front()}, Gbps{samples.back()}}});
      row.flags.set(Flag::noisy, samples.back() - samples.front() > 0.1 * samples[3]);
    }
  }
  return rows;
}

template <class Trial>
int percent_of_trials(const Trial& trial) {
  std::mt19937 random{12};
  int count = 0;
  for (int i = 0; i < trials; ++i)
    count += trial(random) ? 1 : 0;
  return count * 100 / trials;
}

Saturation found_in(const std::vector<Row>& rows) {
  return group_series(list_of(rows), default_threshold).at(0).found;
}

bool fails(const Launches& grid, const Disturbance& noise, Truth now, std::mt19937& random) {
  const std::vector<std::vector<Row>> base{simulated(grid, noise, {}, random)};
  return is_regression(compare_runs(base, simulated(grid, noise, now, random), {}));
}

}  // namespace

TEST_CASE("noise makes no cliff, fall or failure, and no knee that is ruled out", "[rates]") {
  for (const Launches& grid : grids()) {
    for (const Disturbance& noise : disturbances) {
      INFO(grid.name << ", " << noise.name);
      std::mt19937 no_noise;
      const WorkItems true_knee =
          found_in(simulated(grid, {}, {}, no_noise)).knee.fewest_work_items.launch.work_items;
      const auto share_where = [&](auto holds) {
        return percent_of_trials(
            [&](std::mt19937& random) { return holds(found_in(simulated(grid, noise, {}, random))); });
      };
      const int false_cliffs = share_where([](const Saturation& found) { return !found.cliffs.empty(); });
      const int false_falls =
          share_where([](const Saturation& found) { return found.verdict == Verdict::falls_after_peak; });
      const int false_knees = share_where([&](const Saturation& found) {
        const KneeRange range = found.knee_range.value_or(KneeRange{found.knee, found.knee});
        // The grid doubles, so a knee is good to one step.
        return range.from.fewest_work_items.launch.work_items > true_knee * 2 ||
               (range.to && range.to->fewest_work_items.launch.work_items * 2 < true_knee);
      });
      const int false_failures =
          percent_of_trials([&](std::mt19937& random) { return fails(grid, noise, {}, random); });
      CHECK(false_cliffs <= 5);
      CHECK(false_falls <= 5);
      CHECK(false_knees <= 5);
      CHECK(false_failures <= 5);
    }
  }
}

TEST_CASE("a cliff of 20% and a loss of 10% are found through 2% of noise", "[rates]") {
  for (const Launches& grid : grids()) {
    INFO(grid.name);
    const int found_cliffs = percent_of_trials([&](std::mt19937& random) {
      const std::vector<Cliff> cliffs = found_in(simulated(grid, two_percent, {.cliff = 0.2}, random)).cliffs;
      return std::ranges::any_of(
          cliffs, [&](const Cliff& cliff) { return cliff.before.launch.groups->real() == grid.wave; });
    });
    const int found_losses = percent_of_trials(
        [&](std::mt19937& random) { return fails(grid, two_percent, {.speed = 0.9}, random); });
    CHECK(found_cliffs >= 95);
    CHECK(found_losses >= 95);
  }
}

}  // namespace clsweep
