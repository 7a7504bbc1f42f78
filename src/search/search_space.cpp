#include "search/search_space.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "kernel/spec/geometry.hpp"
#include "kernel/spec/variants.hpp"

namespace clsweep {
namespace {

constexpr Share count_resolution{0.03};
constexpr double most_groups_a_core = 256;
constexpr Bytes most_in_registers = KiB;  // A GPU gives a work-item up to 256 of 4 bytes.

template <class T>
T nearest_by_ratio(const std::vector<T>& values, double wanted) {
  return std::ranges::min(values, {}, [&](T value) { return std::abs(std::log(value.real() / wanted)); });
}

template <class T>
std::vector<T> either_side(const std::vector<T>& values, T value) {
  std::vector<T> sides;
  if (const auto above = std::ranges::upper_bound(values, value); above != values.end())
    sides.push_back(*above);
  if (const auto here = std::ranges::lower_bound(values, value); here != values.begin())
    sides.push_back(*(here - 1));
  return sides;
}

template <class T>
std::vector<T> doublings_unless_given(const std::vector<T>& given, std::uint64_t most) {
  std::vector<T> values = given;
  for (std::uint64_t value = 1; given.empty() && value <= most; value *= 2)
    values.emplace_back(value);
  return values;
}

std::uint64_t count_step(Workgroups groups) {
  return std::max<std::uint64_t>(1, static_cast<std::uint64_t>(groups.real() * count_resolution.value));
}

// The axes that the search has no moves of its own for. It tries each value that the request lists.
std::vector<SweepAxis> listed_axes(const Kernel& kernel) {
  const std::set<std::string_view> steered{"type", "width", "unroll", "layout", "hints", "finish"};
  std::vector<SweepAxis> axes;
  for (const SweepAxis& axis : sweep_axes())
    if (axis.parse != nullptr && !steered.contains(axis.name) &&
        (axis.scope == KernelScope::all || kernel.takes_variants))
      axes.push_back(axis);
  return axes;
}

}  // namespace

SearchSpace::SearchSpace(const Request& request, const Kernel& kernel, ElementType type, Bytes array,
                         DeviceInfo device, std::vector<Finish> finishes)
    : request_(request),
      kernel_(kernel),
      type_(type),
      array_(array),
      device_(std::move(device)),
      finishes_(std::move(finishes)),
      widths_(doublings_unless_given(request.given<Width>("width"), 16)),
      unrolls_(doublings_unless_given(request.given<Unroll>("unroll"), 32)),
      hint_sets_(hint_sets(request, kernel)),
      hints_are_free_(request.given("hints").empty()),
      sizes_(request.group_sizes),
      groups_(request.groups) {
  const bool cpu = device_.kind == DeviceKind::cpu;
  for (const std::string& layout : request.given("layout"))
    layouts_.push_back(from_name<Layout>(layout).value_or(natural_layout(device_)));
  // A GPU cannot merge the loads of work-items that each have a run; a CPU thrashes its caches on strides.
  if (layouts_.empty())
    layouts_ = {natural_layout(device_), Layout::blocked};
  if (!kernel.takes_variants) {
    widths_ = {Width{1}};
    unrolls_ = {Unroll{1}};
    layouts_ = {Layout::strided};
  }
  if (sizes_.empty())
    sizes_ = cpu ? std::vector{GroupSize{1}, GroupSize{16}, GroupSize{256}} : default_group_sizes(device_);
  if (!request.group_sizes.empty())
    return;
  if (!kernel.required_shapes.empty())
    sizes_.clear();
  if (!kernel.required_shapes.empty() || !kernel.requirements.empty() || !kernel.tied_macros.empty() ||
      kernel.captured)
    sizes_.push_back(kernel.trusted_shape.size());
  std::ranges::sort(sizes_);
  sizes_.erase(std::unique(sizes_.begin(), sizes_.end()), sizes_.end());
}

bool SearchSpace::allows(const Point& point) const {
  if (is_captured(kernel_, point) || kernel_.form == LaunchForm::each)
    return true;
  return (!groups_.empty() || point.groups >= fewest_groups_for(kernel_, point, device_)) &&
         (!request_.group_sizes.empty() || !why_ruled_out(kernel_, point));
}

bool SearchSpace::may_outgrow_registers() const {
  return kernel_.takes_variants && (request_.group_sizes.empty() || request_.given("unroll").empty());
}

std::optional<Point> SearchSpace::captured() const {
  return kernel_.captured ? std::optional{trusted_point(kernel_, type_, array_, {})} : std::nullopt;
}

std::vector<Point> SearchSpace::all_shapes() const {
  std::vector<Point> points = grid_points(request_, device_);
  std::erase_if(points, [&](const Point& point) {
    return point.variant.kernel != kernel_.name || point.variant.type != type_ || point.array != array_;
  });
  return points;
}

Variant SearchSpace::first_variant(Finish finish) const {
  Variant variant{kernel_.name,
                  type_,
                  nearest_by_ratio(widths_, wide_width(type_, device_).real()),
                  nearest_by_ratio(unrolls_, kernel_.wide_unroll.real()),
                  layouts_.front(),
                  hint_sets_.front(),
                  kernel_.plain_variant(type_).own};
  if (!kernel_.takes_variants)
    variant.hints = kernel_.trusted_definitions;
  for (const SweepAxis& axis : listed_axes(kernel_))
    variant = along_axis(variant, axis, request_, device_).front();
  // With a stride a wide variant spreads each request further, which costs an H100 a quarter at 16 floats.
  if (variant.stride > Stride{1} && device_.kind != DeviceKind::cpu)
    variant.width = widths_.front();
  variant.finish = finish;
  return variant;
}

// Such a variant is slow, and slowest of all to build.
bool SearchSpace::is_sure_to_spill(const Variant& variant) const {
  return device_.kind != DeviceKind::cpu && request_.given("width").empty() &&
         request_.given("unroll").empty() &&
         size_of(type_) * variant.width.value * variant.unroll.value * kernel_.count(Role::in) >
             most_in_registers;
}

std::vector<Variant> SearchSpace::deeper(const Variant& variant) const {
  std::vector<Variant> variants;
  for (Variant other = variant; const Unroll unroll : unrolls_) {
    other.unroll = unroll;
    if (unroll > variant.unroll && device_.kind != DeviceKind::cpu && !is_sure_to_spill(other))
      variants.push_back(other);
  }
  return variants;
}

std::vector<Point> SearchSpace::deeper_launches(const Variant& variant) const {
  std::vector<Point> points;
  for (const Variant& other : deeper(variant))
    points.push_back(launch(other, 1, sizes_.front()));
  return points;
}

std::vector<Variant> SearchSpace::neighbours(const Variant& variant) const {
  std::vector<Variant> others;
  const auto vary = [&](auto member, const auto& values) {
    for (const auto& value : values) {
      Variant other = variant;
      other.*member = value;
      if (other != variant && !why_hints_fail(other, device_) && !is_sure_to_spill(other))
        others.push_back(other);
    }
  };
  const auto vary_hint = [&](HintKind kind) {
    if (hints_are_free_)
      std::ranges::copy(with_other_hints(variant, kind, kernel_, device_), std::back_inserter(others));
  };
  // A group's fold shows only in short calls.
  if (variant.finish != Finish::none)
    vary_hint(HintKind::fold);
  vary_hint(HintKind::store);
  vary(&Variant::unroll, either_side(unrolls_, variant.unroll));
  vary(&Variant::layout, layouts_);
  vary_hint(HintKind::load);
  vary(&Variant::width, either_side(widths_, variant.width));
  if (hint_sets_.size() > 1)
    vary(&Variant::hints, hint_sets_);
  for (const SweepAxis& axis : listed_axes(kernel_))
    std::ranges::remove_copy(along_axis(variant, axis, request_, device_), std::back_inserter(others),
                             variant);
  return others;
}

std::vector<GroupSize> SearchSpace::neighbours(GroupSize size) const {
  return either_side(sizes_, size);
}

Point SearchSpace::launch(const Variant& variant, double groups, GroupSize size) const {
  if (const auto required = required_shape(kernel_, variant); required && request_.group_sizes.empty())
    size = required->size();
  groups = std::max(groups, fewest_groups_for(kernel_, {variant, array_, {}, size}, device_).real());
  // A CPU's cores already stream whole runs; more groups than balance them gain nothing, and need launches
  // over the whole array, which would use up the budget.
  if (device_.kind == DeviceKind::cpu && variant.layout != Layout::strided && groups_.empty())
    groups = std::min(groups, device_.compute_units.real() * most_groups_a_core);
  groups = std::clamp(std::ceil(groups), 1.0, covering_groups(variant, array_, size, device_).real());
  return {
      variant, array_,
      groups_.empty() ? Workgroups{static_cast<std::uint64_t>(groups)} : nearest_by_ratio(groups_, groups),
      size};
}

std::optional<Point> SearchSpace::leaner(const Point& point) const {
  Point other = point;
  other.groups = point.groups - Workgroups{count_step(point.groups)};
  if (groups_.empty())
    return other.groups > Workgroups{0} ? std::optional{other} : std::nullopt;
  const auto above = std::ranges::upper_bound(groups_, other.groups);
  if (above == groups_.begin())
    return std::nullopt;
  other.groups = *(above - 1);
  return other;
}

std::optional<Point> SearchSpace::fuller(const Point& point) const {
  Point other = point;
  other.groups = point.groups + Workgroups{count_step(point.groups)};
  if (groups_.empty())
    return other;
  const auto allowed = std::ranges::lower_bound(groups_, other.groups);
  if (allowed == groups_.end())
    return std::nullopt;
  other.groups = *allowed;
  return other;
}

}  // namespace clsweep
