#pragma once
// The launches that `tune` may try for one kernel, type and array size. An axis that the request gives is
// held to its values.

#include "search/grid.hpp"

namespace clsweep {

class SearchSpace {
 public:
  // `finishes` are rivals, and not empty.
  SearchSpace(const Request& request, const Kernel& kernel, ElementType type, Bytes array, DeviceInfo device,
              std::vector<Finish> finishes = {Finish::none});

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  [[nodiscard]] const std::vector<Finish>& finishes() const { return finishes_; }

  // Where a search starts: the wide variant in the device's natural layout, or the nearest that is allowed.
  [[nodiscard]] Variant first_variant(Finish finish) const;
  // The variant with each larger unroll, the next first. There are none on a CPU, which runs ahead by itself.
  [[nodiscard]] std::vector<Variant> deeper(const Variant& variant) const;
  // One group of each of those.
  [[nodiscard]] std::vector<Point> deeper_launches(const Variant& variant) const;
  // The variants that differ in one respect but the finish, the most promising kinds of change first.
  [[nodiscard]] std::vector<Variant> neighbours(const Variant& variant) const;

  // Not if it is too lean to end soon, or if the kernel rules out a size that nobody asked for.
  [[nodiscard]] bool allows(const Point& point) const;
  // The launch that a captured kernel's program used.
  [[nodiscard]] std::optional<Point> captured() const;
  // For `launch = each`, where there is no count to climb: every shape of every variant.
  [[nodiscard]] std::vector<Point> all_shapes() const;

  // The search, not the user, chooses the loads in flight or the size of the group.
  [[nodiscard]] bool may_outgrow_registers() const;

  [[nodiscard]] const std::vector<GroupSize>& sizes() const { return sizes_; }
  [[nodiscard]] std::vector<GroupSize> neighbours(GroupSize size) const;

  // The allowed launch nearest to that many groups.
  [[nodiscard]] Point launch(const Variant& variant, double groups, GroupSize size) const;
  // The allowed launch with the most groups short of the point's by 3% or one, and the like above it.
  [[nodiscard]] std::optional<Point> leaner(const Point& point) const;
  [[nodiscard]] std::optional<Point> fuller(const Point& point) const;

 private:
  [[nodiscard]] bool is_sure_to_spill(const Variant& variant) const;

  const Request& request_;
  const Kernel& kernel_;
  ElementType type_;
  Bytes array_;
  DeviceInfo device_;
  std::vector<Finish> finishes_;
  std::vector<Width> widths_;
  std::vector<Unroll> unrolls_;
  std::vector<Layout> layouts_;
  std::vector<std::string> hint_sets_;
  bool hints_are_free_;
  std::vector<GroupSize> sizes_;
  std::vector<Workgroups> groups_;  // Empty if any count is allowed.
};

}  // namespace clsweep
