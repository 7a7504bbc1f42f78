#include "sweep/grid.hpp"

#include <algorithm>
#include <bit>
#include <random>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/list.hpp"
#include "kernel/variants.hpp"

namespace clsweep {
namespace {

template <class T>
std::vector<T> given_or(const std::vector<T>& given, std::vector<T> fallback) {
  return given.empty() ? std::move(fallback) : given;
}

void check_grid_size(std::size_t points) {
  if (points > max_points)
    throw InputError(
        fmt::format("the grid has over {} points; shorten --groups, --group-size or another list",
                    with_commas(max_points)));
}

// Doublings until the device is well past full. The rest costs more and tells less, so only two sizes get it:
// the counts at which a last wave of groups starts, and long strides on to covering the array.
std::vector<Workgroups> default_groups(const Variant& variant, Bytes array, GroupSize size, bool in_depth,
                                       const DeviceInfo& device) {
  const bool cpu = device.kind == DeviceKind::cpu;
  const std::uint64_t units = device.compute_units.value;
  const std::uint64_t cover = covering_groups(variant, array, size, device).value;
  const std::uint64_t full =
      std::min<std::uint64_t>(std::bit_ceil(units) * (cpu ? 4 : 16), cpu ? 1024 : 4096);
  std::set<std::uint64_t> counts;
  for (std::uint64_t count = 1; count <= full; count *= 2)
    counts.insert(count);
  if (in_depth) {
    counts.insert({units, units + 1, 2 * units, 2 * units + 1, cover});
    for (std::uint64_t count = full; count < cover / 2; count *= cpu ? 32 : 8)
      counts.insert(count);
  }
  return std::vector<Workgroups>(counts.begin(), counts.upper_bound(cover));
}

}  // namespace

const Kernel& Request::kernel_of(const Variant& variant) const {
  return *std::ranges::find(kernels, variant.kernel, &Kernel::name);
}

Layout natural_layout(const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu ? Layout::contiguous : Layout::strided;
}

Width wide_width(ElementType type, const DeviceInfo& device) {
  // A CPU's load is best a whole cache line.
  return Width{(device.kind == DeviceKind::cpu ? 64 : 16) / size_of(type).value};
}

std::vector<std::string> hint_sets(const Request& request, const Kernel& kernel) {
  std::vector<std::string> sets;
  for (const std::string& hints : given_or(request.given("hints"), {""}))
    sets.push_back(hints_that_apply(hints, kernel));
  for (const Definition& definition : kernel.definitions) {
    check_grid_size(sets.size() * definition.values.size());
    std::vector<std::string> longer;
    for (const std::string& set : sets)
      for (const std::string& value : definition.values)
        longer.emplace_back(trimmed(fmt::format("{} {}={}", set, definition.name, value)));
    sets = std::move(longer);
  }
  return sets;
}

std::vector<Variant> along_axis(const Variant& variant, const SweepAxis& axis, const Request& request,
                                const DeviceInfo& device) {
  std::vector<Variant> variants;
  for (const std::string& word : request.given(axis.name))
    axis.set(variants.emplace_back(variant),
             word == device_default ? axis.word({.layout = natural_layout(device)}) : word);
  return given_or(variants, {variant});
}

std::vector<Variant> variants_of(const Request& request, const DeviceInfo& device) {
  std::set<Variant> variants;
  for (const Kernel& kernel : request.kernels) {
    std::vector<Variant> own{{.kernel = kernel.name,
                              .type = kernel.type.value_or(ElementType::float32),
                              .layout = kernel.takes_variants ? natural_layout(device) : Layout::strided}};
    for (const SweepAxis& axis : sweep_axes()) {
      if (axis.name == "hints" || (axis.scope == KernelScope::streams && !kernel.takes_variants))
        continue;
      for (const Variant& variant : std::exchange(own, {}))
        std::ranges::move(along_axis(variant, axis, request, device), std::back_inserter(own));
      check_grid_size(own.size());
    }
    const bool with_wide =
        kernel.takes_variants && request.given("width").empty() && request.given("unroll").empty();
    for (const std::string& hints : hint_sets(request, kernel)) {
      for (Variant variant : own) {
        variant.hints = hints;
        variants.insert(variant);
        if (with_wide) {
          variant.width = wide_width(variant.type, device);
          variant.unroll = kernel.wide_unroll;
          variants.insert(variant);
        }
        check_grid_size(variants.size());
      }
    }
  }
  return {variants.begin(), variants.end()};
}

std::vector<GroupSize> default_group_sizes(const DeviceInfo& device) {
  const std::uint64_t largest = std::bit_floor(device.max_group_size.value);
  std::vector<GroupSize> sizes;
  for (std::uint64_t size = std::min<std::uint64_t>(largest, largest > 256 ? 64 : 32); size <= largest;
       size *= 2)
    sizes.emplace_back(size);
  return sizes;
}

Workgroups covering_groups(const Variant& variant, Bytes array, GroupSize size, const DeviceInfo& device) {
  const Elements per_group = elements_per_round({variant, array, Workgroups{1}, size});
  const std::uint64_t groups = divide_up(elements_in(array, variant.type).value, per_group.value);
  return Workgroups{std::max<std::uint64_t>(
      1, std::min({groups, device.max_groups.value, device.max_work_items.value / size.value}))};
}

std::optional<std::string> why_impossible(const Point& point, const DeviceInfo& device) {
  if (point.variant.type == ElementType::float64 && !device.has_fp64)
    return "the device has no double precision (fp64)";
  if (point.group_size > device.max_group_size)
    return fmt::format("the device's largest workgroup is {}", device.max_group_size.value);
  if (point.groups > device.max_groups)
    return "the device launches at most " + with_commas(device.max_groups.value) + " workgroups";
  if (point.groups * point.group_size > device.max_work_items)
    return "the device launches at most " + with_commas(device.max_work_items.value) + " work-items";
  return why_hints_fail(point.variant, device);
}

void put_in_measuring_order(std::vector<Point>& points) {
  std::ranges::shuffle(points, std::mt19937{1});
  std::ranges::stable_sort(points, {}, [](const Point& point) {
    return std::pair{point.variant.type, point.array};
  });
}

std::vector<Point> grid_points(const Request& request, const DeviceInfo& device) {
  const auto sizes = given_or(request.group_sizes, default_group_sizes(device));
  // A CPU's large groups only add overhead.
  const auto in_depth = [&](GroupSize size) {
    if (device.kind == DeviceKind::cpu)
      return size == sizes.front() || !request.group_sizes.empty();
    return size == sizes.back() || size * 4 == sizes.back() || !request.group_sizes.empty();
  };
  std::vector<Point> points;
  for (const Variant& variant : variants_of(request, device))
    for (const Bytes array : request.sizes)
      for (const GroupSize size : sizes) {
        const auto counts =
            given_or(request.groups, default_groups(variant, array, size, in_depth(size), device));
        check_grid_size(points.size() + counts.size());
        for (const Workgroups groups : counts)
          points.push_back({variant, array, groups, size});
      }
  put_in_measuring_order(points);
  return points;
}

std::vector<Workgroups> lattice_between(Workgroups low, Workgroups high) {
  std::vector<Workgroups> counts;
  for (std::uint64_t count = 1; count < high.value;
       count += std::max<std::uint64_t>(1, std::bit_floor(count) / 4))
    if (count > low.value)
      counts.emplace_back(count);
  return counts;
}

}  // namespace clsweep
