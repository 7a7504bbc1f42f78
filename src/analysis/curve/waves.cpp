#include "analysis/curve/waves.hpp"

namespace clsweep {
namespace {

// Sharing groups unevenly among compute units costs up to 7% on the H100 and H200, and a second wave 24%.
constexpr Share least_loss_at_an_edge{0.10};

// Later waves end in cliffs too, as do counts at which each compute unit is merely busy. Before those, about
// half of the work-items do as well.
bool needs_all_its_work_items(Points points, const Measured& full) {
  bool has_lean_point = false;
  for (const Measured& point : points) {
    const double share = point.launch.work_items / full.launch.work_items;
    if (share > 0.6)
      break;
    if (point.bandwidth > full.bandwidth * (1 - least_loss_at_an_edge.value))
      return false;
    has_lean_point |= share >= 0.3;
  }
  return has_lean_point;
}

}  // namespace

bool looks_like_an_edge(const Measured& full, const Measured& one_more) {
  return one_more.launch.groups == full.launch.groups.value() + Workgroups{1} &&
         one_more.bandwidth < full.bandwidth * (1 - least_loss_at_an_edge.value);
}

std::optional<Cliff> wave_edge(Points points, std::span<const Cliff> cliffs, GroupSize size) {
  const Cliff* first = nullptr;
  for (const Cliff& cliff : cliffs)
    if (cliff.before.launch.group_size == size && looks_like_an_edge(cliff.before, cliff.after) &&
        (first == nullptr || cliff.before.launch < first->before.launch))
      first = &cliff;
  return first != nullptr && needs_all_its_work_items(points, first->before) ? std::optional{*first}
                                                                             : std::nullopt;
}

}  // namespace clsweep
