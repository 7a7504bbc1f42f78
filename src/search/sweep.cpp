#include "search/sweep.hpp"

#include <cmath>
#include <tuple>

#include "analysis/curve/saturation.hpp"
#include "analysis/curve/waves.hpp"
#include "search/confirm.hpp"
#include "search/wave_search.hpp"

namespace clsweep {
namespace {

// The second is for points that decide only because the first has corrected others.
constexpr int confirming_passes = 2;
constexpr Share least_correction{0.02};

struct SweptCurve {
  std::vector<Measured> points;
  std::map<Launch, Point> by_launch;
};

class Sweep {
 public:
  Sweep(Sampler& sampler, const Request& request, const Journal& journal)
      : sampler_(sampler), request_(request), journal_(journal) {
    for (const Measurement& measurement : journal.earlier)
      results_[*kept_.insert(measurement.point).first] = measurement;
  }

  // False if it had them all.
  bool measure_missing(std::vector<Point> points, Share start, Share end) {
    std::erase_if(points, [&](const Point& point) { return results_.contains(point); });
    sampler_.build_ahead(request_.kernels, points);
    double done = 0;
    for (const Point& point : points) {
      const Measurement& measurement = results_[point] =
          sampler_.measure(request_.kernel_of(point.variant), point);
      journal_.record(measurement, start + (end - start) * (++done / static_cast<double>(points.size())));
    }
    return !points.empty();
  }

  // From the largest groups down, since those fit a compute unit only a few times. A CPU's wave is its cores,
  // which the grid has.
  void find_waves(Share done) {
    for (const auto& [series, curve] : curves()) {
      if (std::get<Variant>(series).own.form == LaunchForm::each || !is_gpu())
        continue;
      const auto by_size = points_by_size(curve.points);
      std::optional<Wave> wave;
      for (auto size = by_size.rbegin(); size != by_size.rend(); ++size)
        wave = first_wave(curve.by_launch.at(size->second.back().get().launch),
                          likely_waves(curve.points, size->first, wave, sampler_.info().compute_units), wave,
                          done);
    }
  }

  // The lattice's counts between each knee and the count measured below it at the same group size.
  [[nodiscard]] std::vector<Point> points_around_knees() const {
    std::set<Point> points;
    for (const auto& [series, curve] : curves()) {
      if (std::get<Variant>(series).own.form == LaunchForm::each)
        continue;
      const Saturation found = saturation_of(curve.points, default_threshold, sampler_.info().compute_units);
      std::vector knees{found.knee.fewest_work_items, found.knee.fewest_groups.value()};
      for (const SizeKnee& size : found.sizes)
        if (size.knee && is_gpu())
          knees.push_back(*size.knee);
      for (const Measured& knee : knees) {
        Point point = curve.by_launch.at(knee.launch);
        Workgroups below = point.groups / 2;
        for (const auto& [launch, other] : curve.by_launch)
          if (other.group_size == point.group_size && other.groups < point.groups)
            below = std::max(below, other.groups);
        for (const Workgroups groups : lattice_between(below, point.groups)) {
          point.groups = groups;
          points.insert(point);
        }
      }
    }
    std::vector<Point> ordered{points.begin(), points.end()};
    put_in_measuring_order(ordered, sampler_.info());
    return ordered;
  }

  // True if it corrected a figure.
  bool confirm(Share start, Share end) {
    bool corrected = false;
    const auto all = curves();
    double done = 0;
    for (const auto& [series, curve] : all) {
      std::vector<Point> deciding;
      for (const Launch& launch :
           deciding_launches(curve.points, default_threshold, sampler_.info().compute_units))
        deciding.push_back(curve.by_launch.at(launch));
      std::erase_if(deciding, [&](const Point& point) { return kept_.contains(point); });
      const Share share = start + (end - start) * (++done / static_cast<double>(all.size()));
      if (deciding.size() < 2 ||
          std::ranges::all_of(deciding, [&](const Point& point) { return confirmed_.contains(point); }))
        continue;
      const auto again =
          rank_rivals(sampler_, request_.kernel_of(deciding.front().variant), deciding, Effort::usual);
      journal_.revise(again, share);
      for (const Measurement& measurement : again) {
        Measurement& kept = results_.at(*confirmed_.insert(measurement.point).first);
        const double ratio = measurement.bandwidth().value_or(Gbps{0}) / kept.bandwidth().value();
        corrected |= std::abs(ratio - 1) > least_correction.value;
        kept = measurement;
      }
    }
    return corrected;
  }

  // A user will launch their kernel at its peak or its knee, so these are observed. True if one proved wrong.
  bool observe_winners() {
    bool found_wrong = false;
    for (const auto& [series, curve] : curves()) {
      const Kernel& kernel = request_.kernel_of(std::get<Variant>(series));
      if (kernel.author == Author::built_in ||
          kernel.is_from_a_program())  // Each launch of the latter has been.
        continue;
      const Saturation found = saturation_of(curve.points, default_threshold, sampler_.info().compute_units);
      for (const Measured& winner :
           {found.peak, found.knee.fewest_work_items, found.knee.fewest_groups.value()}) {
        const Point& point = curve.by_launch.at(winner.launch);
        if (kept_.contains(point) || !observed_.insert(point).second)
          continue;
        Measurement& kept = results_.at(point);
        const Measurement seen = sampler_.measure(kernel, point, Effort::one_launch, Scrutiny::close);
        if (seen.timing && seen.note == kept.note)
          continue;
        kept.flags.set(Flag::racy, seen.flags.has(Flag::racy));
        kept.note = seen.note;
        kept = seen.timing ? kept : seen;
        found_wrong |= !seen.timing;
        journal_.revise({&kept, 1}, Share{1});
      }
    }
    return found_wrong;
  }

 private:
  [[nodiscard]] bool is_gpu() const { return sampler_.info().kind != DeviceKind::cpu; }

  // The first of the counts at which one group more falls off an edge. `last` has the most groups so far.
  std::optional<Wave> first_wave(const Point& last, const std::vector<Workgroups>& counts,
                                 std::optional<Wave> larger, Share done) {
    const auto at = [&](Workgroups groups) {
      Point point = last;
      point.groups = groups;
      measure_missing({point}, done, done);
      return Measured{launch_of(point), results_.at(point).bandwidth().value_or(Gbps{0})};
    };
    const Workgroups fewest = fewest_groups_for(request_.kernel_of(last.variant), last, sampler_.info());
    const Workgroups most = covering_groups(last.variant, last.array, last.group_size, sampler_.info());
    for (const Workgroups count : counts) {
      if (count < fewest || count * 2 > most)
        continue;
      const Measured full = at(count);
      // More groups than the larger ones' wave, and much slower, are several waves already.
      if (larger && count > larger->groups && full.bandwidth < larger->bandwidth * 0.75)
        continue;
      if (!looks_like_an_edge(full, at(count + Workgroups{1})))
        continue;
      if (last.groups <= count + Workgroups{1})
        at(count * 2);  // Or the curve would end in the pit.
      return Wave{count, last.group_size, full.bandwidth};
    }
    return std::nullopt;
  }

  // By type and array first, since changing those costs an allocation.
  [[nodiscard]] std::map<std::tuple<ElementType, Bytes, Variant>, SweptCurve> curves() const {
    std::map<std::tuple<ElementType, Bytes, Variant>, SweptCurve> all;
    for (const auto& [point, result] : results_) {
      if (!result.score())
        continue;
      SweptCurve& curve = all[{point.variant.type, point.array, point.variant}];
      curve.points.push_back(
          {launch_of(point), result.timing->bandwidth, result.timing->interval, result.flags});
      curve.by_launch[launch_of(point)] = point;
    }
    for (auto& [series, curve] : all) {
      std::ranges::sort(curve.points, {}, &Measured::launch);
      set_aside_lucky_points(curve.points);
    }
    return all;
  }

  Sampler& sampler_;
  const Request& request_;
  const Journal& journal_;
  std::map<Point, Measurement> results_;
  std::set<Point> kept_;  // A resumed run leaves its earlier rows as they are.
  std::set<Point> confirmed_;
  std::set<Point> observed_;
};

}  // namespace

void sweep(Sampler& sampler, const Request& request, const Journal& journal) {
  constexpr Share grid_ends{0.8};
  constexpr Share refining_ends{0.85};
  Sweep run{sampler, request, journal};
  if (!run.measure_missing(grid_points(request, sampler.info()), Share{0}, grid_ends) &&
      journal.earlier_completion == Completion::finished)
    return;
  if (request.groups.empty()) {
    run.find_waves(grid_ends);
    run.measure_missing(run.points_around_knees(), grid_ends, refining_ends);
  }
  const Share each_pass = (Share{1} - refining_ends) / double{confirming_passes};
  for (int pass = 0; pass < confirming_passes && sampler.gives_intervals(); ++pass)
    if (!run.confirm(refining_ends + each_pass * pass, refining_ends + each_pass * (pass + 1)))
      break;
  while (run.observe_winners())
    continue;
}

}  // namespace clsweep
