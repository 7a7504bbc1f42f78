#include "search/grid.hpp"

#include <algorithm>
#include <bit>
#include <random>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/list.hpp"
#include "kernel/spec/descriptor.hpp"
#include "kernel/spec/geometry.hpp"
#include "kernel/spec/variants.hpp"

namespace clsweep {
namespace {

// At the half microsecond that a GPU's loads take, about 20 ms.
constexpr std::uint64_t most_rounds_on_gpu = 1 << 15;
// A CPU runs one work-item's loop after another's, so a long grid-stride loop misses the cache at every
// element. That is bearable only in small arrays.
constexpr std::uint64_t most_rounds_on_cpu = 8;
constexpr std::uint64_t quick_elements_a_core = 1 << 21;
constexpr std::uint64_t most_growth = 8;  // Of the default size, for a stride.

template <class T>
std::vector<T> given_or(const std::vector<T>& given, const std::vector<T>& fallback) {
  return given.empty() ? fallback : given;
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

// Every launch over whole arrays is long, and on a CPU none is short, so there are fewer of them.
std::vector<Workgroups> without_lean_groups(std::vector<Workgroups> counts, Workgroups fewest,
                                            const DeviceInfo& device) {
  const Workgroups most = counts.back();
  std::erase_if(counts, [&](Workgroups count) {
    const bool is_landmark = count.value == device.compute_units.value ||
                             (std::has_single_bit(count.value) && std::countr_zero(count.value) % 4 == 0);
    return count <= fewest || (device.kind == DeviceKind::cpu && count < most && !is_landmark);
  });
  counts.insert(counts.begin(), fewest);
  return counts;
}

GroupSize size_for_patterns(const DeviceInfo& device) {
  const std::vector<GroupSize> sizes = default_group_sizes(device);
  return device.kind == DeviceKind::cpu ? sizes.front() : std::min(sizes.back(), GroupSize{256});
}

// Of very many patterns only the powers of two get a curve, and the rest the two launches that give the peak.
std::vector<Workgroups> groups_for_patterns(const Request& request, const Point& point,
                                            const DeviceInfo& device) {
  constexpr std::size_t most_curves = 8;
  const Variant& variant = point.variant;
  const auto doublings = default_groups(variant, point.array, point.group_size, false, device);
  const Workgroups cover = covering_groups(variant, point.array, point.group_size, device);
  const Workgroups filling =
      device.kind == DeviceKind::cpu ? std::min(cover, Workgroups{device.compute_units.value}) : cover;
  // A plain kernel is up to 7% faster with four rounds than with one, so every pattern must have both.
  std::set counts{filling, std::max(doublings.back(), filling / 4)};
  const auto listed = [&](std::string_view axis) {
    return std::max<std::size_t>(1, request.given(axis).size());
  };
  if (listed("stride") * listed("offset") <= most_curves ||
      (std::has_single_bit(variant.stride.value) && std::popcount(variant.offset.value) <= 1))
    counts.insert(doublings.begin(), doublings.end());
  return {counts.begin(), counts.end()};
}

}  // namespace

const Kernel& Request::kernel_of(const Variant& variant) const {
  static const std::vector<Kernel> yardsticks = built_in_kernels();
  const auto found = std::ranges::find(kernels, variant.kernel, &Kernel::name);
  return found != kernels.end() ? *found : *std::ranges::find(yardsticks, variant.kernel, &Kernel::name);
}

bool Request::has_patterns() const {
  return std::ranges::any_of(given<Stride>("stride"), [](Stride stride) { return stride > Stride{1}; }) ||
         std::ranges::any_of(given<Elements>("offset"), [](Elements offset) { return offset > Elements{0}; });
}

std::vector<std::string> hint_sets(const Request& request, const Kernel& kernel) {
  const std::vector<std::string> own = definition_sets(kernel.definitions);
  std::vector<std::string> sets;
  for (const std::string& hints : given_or(request.given("hints"), {""})) {
    check_grid_size(sets.size() + own.size());
    for (const std::string& definitions : own)
      sets.emplace_back(trimmed(hints_that_apply(hints, kernel) + " " + definitions));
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
    std::vector<Variant> own{kernel.plain_variant(kernel.type.value_or(ElementType::float32))};
    if (kernel.takes_variants)
      own.front().layout = natural_layout(device);
    for (const SweepAxis& axis : sweep_axes()) {
      if (axis.name == "hints" || (axis.scope == KernelScope::streams && !kernel.takes_variants))
        continue;
      if ((axis.name == "finish" && !kernel.reduction) ||
          (axis.scope == KernelScope::readers && kernel.indexing != Indexing::strided))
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
  const std::uint64_t groups = divide_up(elements_taken({variant, array}).value, per_group.value);
  return Workgroups{std::max<std::uint64_t>(
      1, std::min({groups, device.max_groups.value, device.max_work_items.value / size.value}))};
}

Workgroups fewest_groups_for(const Kernel& kernel, const Point& point, const DeviceInfo& device) {
  if (kernel.has(Role::first))
    return Workgroups{1};
  const std::uint64_t elements = elements_in(point.array, point.variant.type).value;
  const std::uint64_t units = device.compute_units.value;
  if (device.kind != DeviceKind::cpu)
    return Workgroups{divide_up(elements, point.group_size.value * most_rounds_on_gpu)};
  if (elements > units * quick_elements_a_core)
    return Workgroups{divide_up(elements, point.group_size.value * most_rounds_on_cpu)};
  // One core is only so many times slower than all of them.
  return Workgroups{std::min(divide_up(elements, quick_elements_a_core), divide_up(units, 4))};
}

std::vector<Shape> shapes_of(const Request& request, const Variant& variant, const DeviceInfo& device) {
  const Kernel& kernel = request.kernel_of(variant);
  std::vector<Shape> shapes = request.shapes;
  std::ranges::transform(request.group_sizes, std::back_inserter(shapes), line_of);
  if (!shapes.empty())
    return shapes;
  if (const auto required = required_shape(kernel, variant))
    return {*required};
  if (request.has_lean_grid(kernel))
    return {line_of(size_for_patterns(device))};
  // Rows stay long, since neighbours in the first dimension are most often neighbours in memory.
  const std::size_t dimensions = kernel.range.size();
  for (const GroupSize size : default_group_sizes(device)) {
    if (device.kind == DeviceKind::cpu && !kernel.has(Role::first) && std::countr_zero(size.value) % 2 != 0 &&
        size < device.max_group_size)
      continue;
    const auto all = static_cast<std::uint32_t>(size.value);
    for (std::uint32_t z = 1; z <= (dimensions > 2 ? 4 : 1); z *= 4)
      for (std::uint32_t y = 1; y <= (dimensions > 1 ? 32 : 1) && (y * z == 1 || y * z * 8 <= all); y *= 2)
        shapes.push_back({{all / y / z, y, z}});
  }
  if (kernel.is_from_a_program() && kernel.form == LaunchForm::each)
    shapes = shapes_for_call(kernel, variant, shapes, device);
  if (kernel.author == Author::user && !kernel.requirements.empty() &&
      std::ranges::count(shapes, kernel.trusted_shape) == 0)
    shapes.insert(shapes.begin(), kernel.trusted_shape);
  return shapes;
}

void put_in_measuring_order(std::vector<Point>& points, const DeviceInfo& device) {
  std::ranges::shuffle(points, std::mt19937{1});
  std::ranges::stable_sort(points, {}, [&](const Point& point) {
    return std::tuple{point.variant.type, point.array,
                      device.kind == DeviceKind::cpu ? "" : point.variant.kernel};
  });
}

std::vector<Point> grid_points(const Request& request, const DeviceInfo& device) {
  const auto sizes = given_or(request.group_sizes, default_group_sizes(device));
  const bool sizes_are_given = !request.group_sizes.empty() || !request.shapes.empty();
  // A CPU's large groups only add overhead.
  const auto in_depth = [&](GroupSize size) {
    if (device.kind == DeviceKind::cpu)
      return size == sizes.front() || sizes_are_given;
    return size == sizes.back() || size * 4 == sizes.back() || sizes_are_given;
  };
  const auto counts_for = [&](const Kernel& kernel, const Point& point) {
    if (kernel.form == LaunchForm::each)
      return std::vector{covering_point(kernel, point.variant, point.array, shape_of(point)).groups};
    if (!request.groups.empty())
      return request.groups;
    if (request.has_lean_grid(kernel))
      return groups_for_patterns(request, point, device);
    const bool deep = in_depth(point.group_size) || required_shape(kernel, point.variant);
    const auto counts = default_groups(point.variant, point.array, point.group_size, deep, device);
    return kernel.has(Role::first)
               ? counts
               : without_lean_groups(counts, fewest_groups_for(kernel, point, device), device);
  };
  std::vector<Point> points;
  std::size_t considered = 0;
  for (const Variant& variant : variants_of(request, device)) {
    const Kernel& kernel = request.kernel_of(variant);
    for (const Bytes array : request.sizes)
      for (const Shape& shape : shapes_of(request, variant, device)) {
        const auto counts = counts_for(kernel, point_of(variant, array, Workgroups{1}, shape));
        check_grid_size(considered += counts.size());
        // A size that was asked for gets a row, if only to say why it cannot run.
        for (const Workgroups groups : counts)
          if (const Point point = point_of(variant, array, groups, shape);
              sizes_are_given || !why_ruled_out(kernel, point))
            points.push_back(point);
      }
  }
  for (const Kernel& kernel : request.kernels)
    for (const Bytes array : kernel.captured ? request.sizes : std::vector<Bytes>{})
      if (const Point point = trusted_point(kernel, kernel.type.value_or(ElementType::float32), array, {});
          std::ranges::count(points, point) == 0)
        points.push_back(point);
  put_in_measuring_order(points, device);
  // A user's arrays take the place of the others.
  std::stable_partition(points.begin(), points.end(), [&](const Point& point) {
    return request.kernel_of(point.variant).author == Author::built_in;
  });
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

Bytes preferred_size(const Request& request, const DeviceInfo& device, Purpose purpose) {
  Bytes step = size_of(given_or(request.given<ElementType>("type"), {ElementType::float32}).back());
  step = step * given_or(request.given<Stride>("stride"), {Stride{1}}).back().value;
  const std::uint64_t growth =
      std::min(std::bit_ceil(divide_up(step.value, least_cache_line.value)), most_growth);
  const bool has_long_launches =
      !request.kernels.back().has(Role::first) || std::ranges::any_of(request.kernels, &Kernel::has_index);
  return std::max(preferred_size(device, has_long_launches ? Purpose::sweep : purpose),
                  preferred_size(device, Purpose::sweep) * growth);
}

void check_sizes(const Request& request, const DeviceInfo& device, Bytes memory) {
  const auto variants = variants_of(request, device);
  const bool is_fixed = std::ranges::any_of(
      request.kernels, [](const Kernel& kernel) { return kernel.fixed_size.has_value(); });
  const char* remedy = is_fixed ? "give the kernel less data" : "use a smaller --size";
  for (const Bytes size : request.sizes) {
    if (size > device.max_buffer && !is_fixed)
      throw InputError(fmt::format(
          "an array of {} does not fit: the largest buffer of {} is {} ({} bytes); use a smaller --size",
          describe(size), device.name, describe_limit(device.max_buffer), device.max_buffer.value));
    std::set<std::pair<std::string, ElementType>> seen;
    for (const Variant& variant : variants) {
      if (size < size_of(variant.type))
        throw InputError(fmt::format("an array of {} holds no {}; --size is in bytes, as in 64MiB",
                                     describe(size), name(variant.type)));
      if (elements_taken({variant, size}) == Elements{0})
        throw InputError(fmt::format("an array of {} ends before --offset {}; use a larger --size",
                                     describe(size), variant.offset.value));
      if (const Kernel& kernel = request.kernel_of(variant);
          kernel.author == Author::user && seen.emplace(kernel.name, variant.type).second)
        check_point(kernel, trusted_point(kernel, variant.type, size, elements_in(size, variant.type)));
    }
    if (const std::uint64_t arrays = arrays_needed(request.kernels, size);
        size.real() * static_cast<double>(arrays) > memory.real())
      throw InputError(fmt::format("{} of {} will not fit in the {} of memory free for {}; {}",
                                   counted(arrays, "array"), describe(size), describe(memory), device.name,
                                   remedy));
  }
}

}  // namespace clsweep
