#include "search/sweep.hpp"

#include <cmath>
#include <tuple>

#include "analysis/curve/saturation.hpp"
#include "analysis/curve/waves.hpp"
#include "search/confirm.hpp"
#include "search/deep_series.hpp"
#include "search/search_result.hpp"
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

// By type and array first, since changing those costs an allocation.
using SeriesKey = std::tuple<ElementType, Bytes, Variant>;
using Curves = std::map<SeriesKey, SweptCurve>;

class Sweep {
 public:
  Sweep(Sampler& sampler, const Request& request, const Journal& journal)
      : sampler_(sampler), request_(request), journal_(journal) {
    for (const Measurement& measurement : journal.earlier)
      results_[*kept_.insert(measurement.point).first] = measurement;
  }

  // False if it had them all.
  bool measure_grid(Share end) {
    std::vector<Point> points = grid_points(request_, sampler_.info());
    std::erase_if(points, [&](const Point& point) { return results_.contains(point); });
    if (points.empty())
      return false;
    std::vector<Point> ahead = points;
    std::ranges::copy(deep_candidates(request_, sampler_), std::back_inserter(ahead));
    if (journal_.allows_building_ahead())
      sampler_.build_ahead(request_.kernels, ahead);
    measure_missing(points, Share{0}, end);
    return true;
  }

  void measure_missing(std::vector<Point> points, Share start, Share end) {
    std::erase_if(points, [&](const Point& point) { return results_.contains(point); });
    double done = 0;
    for (const Point& point : points) {
      const Measurement& measurement = results_[point] =
          sampler_.measure(request_.kernel_of(point.variant), point);
      journal_.record(measurement, start + (end - start) * (++done / static_cast<double>(points.size())));
    }
  }

  // From the largest groups down, since those fit a compute unit only a few times. A CPU's wave is its cores,
  // which the grid has.
  void find_waves(Share done) {
    for (const auto& [series, curve] : curves()) {
      if (std::get<Variant>(series).own.form == LaunchForm::each || !is_gpu() || is_deep(series) ||
          request_.has_lean_grid(request_.kernel_of(std::get<Variant>(series))))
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
      if (std::get<Variant>(series).own.form == LaunchForm::each || is_deep(series) || has_only_a_peak(curve))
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

  void add_deep_series(Share done) {
    const std::vector<Variant> wide = variants_to_deepen(request_, sampler_);
    const Curves all = curves();
    for (const auto& [series, curve] : all) {
      if (std::ranges::count(wide, std::get<Variant>(series)) == 0 ||
          is_not_memory(peak_of(curve.points).flags))
        continue;
      const Point lone = curve.by_launch.at(best_by_groups(curve.points).front().get().launch);
      measure_deep_series(sampler_, request_, lone, enough_for(series, all), results_,
                          [&](const Measurement& row) { journal_.record(results_[row.point] = row, done); });
    }
  }

  void confirm(Share start, Share end) {
    const Share each = (end - start) / double{confirming_passes};
    for (int pass = 0; pass < confirming_passes && sampler_.gives_intervals(); ++pass)
      if (!confirm_once(start + each * pass, start + each * (pass + 1)))
        break;
  }

  // True if it corrected a figure.
  bool confirm_once(Share start, Share end) {
    bool corrected = false;
    const Curves all = curves();
    double done = 0;
    for (const auto& [series, curve] : all) {
      // A deep series ends before the peak, so its knee is where it comes near that of the others.
      const Share threshold =
          is_deep(series) ? Share{std::min(1.0, enough_for(series, all) / peak_of(curve.points).bandwidth)}
                          : default_threshold;
      std::vector<Point> deciding;
      for (const Launch& launch : deciding_launches(curve.points, threshold, sampler_.info().compute_units))
        deciding.push_back(curve.by_launch.at(launch));
      std::erase_if(deciding, [&](const Point& point) { return kept_.contains(point); });
      const Share share = start + (end - start) * (++done / static_cast<double>(all.size()));
      if (deciding.size() < 2 || has_only_a_peak(curve) ||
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

  [[nodiscard]] bool has_only_a_peak(const SweptCurve& curve) const {
    return request_.has_patterns() && curve.points.size() <= 2;
  }

  [[nodiscard]] bool is_deep(const SeriesKey& series) const {
    return !std::ranges::binary_search(grid_variants_, std::get<Variant>(series));
  }

  // The threshold's share of the peak of any variant that does the same work.
  static Gbps enough_for(const SeriesKey& series, const Curves& all) {
    const auto problem = [](const SeriesKey& key) {
      return problem_of(std::get<Variant>(key), std::get<Bytes>(key));
    };
    Gbps peak;
    for (const auto& [other, curve] : all)
      if (problem(other) == problem(series))
        peak = std::max(peak, peak_of(curve.points).bandwidth);
    return peak * default_threshold.value;
  }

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

  [[nodiscard]] Curves curves() const {
    Curves all;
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
  const std::vector<Variant> grid_variants_ = variants_of(request_, sampler_.info());  // In order.
  std::map<Point, Measurement> results_;
  std::set<Point> kept_;  // A resumed run leaves its earlier rows as they are.
  std::set<Point> confirmed_;
  std::set<Point> observed_;
};

}  // namespace

void sweep(Sampler& sampler, const Request& request, const Journal& journal) {
  constexpr Share grid_ends{0.75};
  constexpr Share refining_ends{0.8};
  constexpr Share confirming_ends{0.9};
  Sweep run{sampler, request, journal};
  if (!run.measure_grid(grid_ends) && journal.earlier_completion == Completion::finished)
    return;
  if (request.groups.empty()) {
    run.find_waves(grid_ends);
    run.measure_missing(run.points_around_knees(), grid_ends, refining_ends);
  }
  run.confirm(refining_ends, confirming_ends);
  if (!variants_to_deepen(request, sampler).empty()) {
    run.add_deep_series(confirming_ends);
    run.confirm(confirming_ends, Share{1});
  }
  while (run.observe_winners())
    continue;
}

}  // namespace clsweep
