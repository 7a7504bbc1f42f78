#include "sweep/sweep.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace clsweep {
namespace {

struct CurvePoint {
  Point point;
  Gbps bandwidth;
};
using Curves = std::map<std::pair<Variant, Bytes>, std::vector<CurvePoint>>;

// The lattice's counts between the knee and the count measured below it at the same group size.
void add_points_below(const Point& knee, const std::vector<CurvePoint>& curve, std::set<Point>& points) {
  Workgroups below{0};
  for (const auto& [point, bandwidth] : curve)
    if (point.group_size == knee.group_size && point.groups < knee.groups)
      below = std::max(below, point.groups);
  for (const Workgroups groups : lattice_between(std::max(below, knee.groups / 2), knee.groups))
    points.insert({knee.variant, knee.array, groups, knee.group_size});
}

std::vector<Point> points_around_knees(const Curves& curves) {
  std::set<Point> points;
  for (const auto& [series, curve] : curves) {
    const Gbps wanted =
        std::ranges::max(curve, {}, &CurvePoint::bandwidth).bandwidth * default_threshold.value;
    std::vector<Point> saturating;
    for (const auto& [point, bandwidth] : curve)
      if (bandwidth >= wanted)
        saturating.push_back(point);
    const auto by_groups = [](const Point& point) { return std::pair{point.groups, point.group_size}; };
    const auto by_threads = [](const Point& point) {
      return std::pair{point.groups * point.group_size, point.groups};
    };
    add_points_below(std::ranges::min(saturating, {}, by_groups), curve, points);
    add_points_below(std::ranges::min(saturating, {}, by_threads), curve, points);
  }
  std::vector<Point> ordered{points.begin(), points.end()};
  put_in_measuring_order(ordered);
  return ordered;
}

}  // namespace

void sweep(Sampler& sampler, const Request& request, const Journal& journal) {
  Curves curves;
  const auto measure_all = [&](const std::vector<Point>& points, Share start, Share end) {
    const auto missing =
        std::ranges::count_if(points, [&](const Point& point) { return !journal.recall(point); });
    double done = 0;
    for (const Point& point : points) {
      auto known = journal.recall(point);
      if (!known) {
        const Measurement measurement = sampler.measure(request.kernel_of(point.variant), point);
        journal.record(measurement, start + (end - start) * (++done / static_cast<double>(missing)));
        known = Recalled{measurement.bandwidth()};
      }
      if (known->bandwidth)
        curves[{point.variant, point.array}].push_back({point, *known->bandwidth});
    }
  };
  const bool refined = request.groups.empty();
  const Share grid_share{refined ? 0.95 : 1.0};
  measure_all(grid_points(request, sampler.info()), Share{0}, grid_share);
  if (refined)
    measure_all(points_around_knees(curves), grid_share, Share{1});
}

}  // namespace clsweep
