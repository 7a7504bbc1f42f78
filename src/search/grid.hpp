#pragma once
// From what the user asked for and what the device is, to the points to measure.

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/device_info.hpp"
#include "kernel/spec/kernel.hpp"
#include "measure/array_size.hpp"
#include "point/axes.hpp"

namespace clsweep {

// An empty list leaves that axis to the defaults.
struct Request {
  std::vector<Kernel> kernels;
  std::map<std::string_view, Words> axes;  // By name, as SweepAxis::parse gives them.
  std::vector<Bytes> sizes;
  std::vector<Workgroups> groups;
  std::vector<GroupSize> group_sizes;
  std::vector<Shape> shapes;                  // Groups of several dimensions.
  std::optional<DescribedSource> undeclared;  // The user's kernel, until a device has built it.

  template <class Value = std::string>
  [[nodiscard]] std::vector<Value> given(std::string_view axis) const {
    std::vector<Value> values;
    if (const auto found = axes.find(axis); found != axes.end())
      std::ranges::transform(found->second, std::back_inserter(values), from_word<Value>);
    return values;
  }

  // It names a stride above 1 or an offset above 0.
  [[nodiscard]] bool has_patterns() const;
  // Strides and offsets make many series, and a gather or a scatter long launches. So these get one size of
  // group, and no search for waves or deep variants.
  [[nodiscard]] bool has_lean_grid(const Kernel& kernel) const {
    return kernel.has_index() || (kernel.indexing == Indexing::strided && has_patterns());
  }

  // One of `kernels`, or else the built-in one that a search holds them against.
  [[nodiscard]] const Kernel& kernel_of(const Variant& variant) const;
};

// Each of the request's sets of hints with each combination of the kernel's own definitions.
std::vector<std::string> hint_sets(const Request& request, const Kernel& kernel);

// The variant with each value that the request gives for the axis, or else as it is.
std::vector<Variant> along_axis(const Variant& variant, const SweepAxis& axis, const Request& request,
                                const DeviceInfo& device);

// Every combination that the request names. With neither widths nor unrolls, a plain and a wide one.
std::vector<Variant> variants_of(const Request& request, const DeviceInfo& device);

// Powers of two up to the device's limit.
std::vector<GroupSize> default_group_sizes(const DeviceInfo& device);

// The fewest groups in which no work-item loops, within the device's limits.
Workgroups covering_groups(const Variant& variant, Bytes array, GroupSize size, const DeviceInfo& device);

// A launch with no window must cross whole arrays, which takes seconds with fewer groups than this.
Workgroups fewest_groups_for(const Kernel& kernel, const Point& point, const DeviceInfo& device);

// The groups that the request gives, or else those that the kernel requires or that suit it.
std::vector<Shape> shapes_of(const Request& request, const Variant& variant, const DeviceInfo& device);

// Shuffled, so that drift cannot pose as a trend, but with each type and array size together, since changing
// those costs an allocation. A GPU takes one kernel after another, so that the next can be built meanwhile.
void put_in_measuring_order(std::vector<Point>& points, const DeviceInfo& device);

// In measuring order. The request must have its sizes. Throws InputError for too large a grid.
std::vector<Point> grid_points(const Request& request, const DeviceInfo& device);

// Group counts strictly between two others, from a fixed lattice of four steps to a doubling.
std::vector<Workgroups> lattice_between(Workgroups low, Workgroups high);

// A launch with no window, or with an index, is long enough in the shorter one. A stride that skips cache
// lines gets a longer one.
Bytes preferred_size(const Request& request, const DeviceInfo& device, Purpose purpose);

// Throws an InputError that names the limit if one of the request's sizes is beyond it.
void check_sizes(const Request& request, const DeviceInfo& device, Bytes memory);

}  // namespace clsweep
