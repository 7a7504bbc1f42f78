#include "kernel/spec/geometry.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/list.hpp"
#include "point/hints.hpp"

namespace clsweep {
namespace {

// So few elements for each work-item of the trusted launch that its sums lose little to rounding.
constexpr std::uint64_t trusted_rounds = 64;
constexpr double most_work_items = 0x1p48;

Elements elements_of(const Point& point) {
  return elements_in(point.array, point.variant.type);
}

Workgroups all_of_grid(const Grid& groups) {
  return Workgroups{groups[0] * groups[1] * groups[2]};
}

std::uint64_t passes_over(const Argument& array) {
  return array.role == Role::inout ? 2 : 1;
}

// Each array as often as `passes` says. Partial results are too few to count.
template <class Passes>
Bytes array_bytes(const Descriptor& kernel, const Point& point, const Passes& passes) {
  Bytes total;
  for (const Argument& argument : kernel.arguments)
    if (argument.owns_buffer() && !follows_launch(kernel, argument))
      total = total + size_at(kernel, argument, point) * passes(argument);
  return total;
}

}  // namespace

Scope scope_of(const Descriptor& kernel, const Point& point) {
  const auto whole = [](std::uint64_t count) { return Number{static_cast<long double>(count)}; };
  const auto [x, y, z] = shape_of(point).sides;
  const std::array<std::uint64_t, launch_names.size()> launch{point.groups.value, point.group_size.value, x,
                                                              y, z};
  Scope scope{{"elements", whole(elements_of(point).value)}};
  for (std::size_t i = 0; i < launch.size(); ++i)
    scope.emplace(launch_names[i], whole(launch[i]));
  for (const std::string& word : hint_words(definitions_in(point.variant))) {
    const auto parts = split(word, "=");
    if (const auto number = number_from<double>(parts[1]))
      scope[parts[0]] = {*number, number_from<std::int64_t>(parts[1]).has_value()};
  }
  for (const TiedMacro& macro : kernel.tied_macros)
    scope[macro.name] = macro.value.evaluate(scope);
  return scope;
}

Bytes size_at(const Descriptor& kernel, const Argument& argument, const Point& point) {
  const DataType type = argument.type_in(point.variant);
  if (argument.length) {
    const std::uint64_t length = argument.length->count(scope_of(kernel, point));
    if (length > (1ULL << 56) / type.size().value)
      throw InputError(fmt::format("{} is too long for any device", argument.name));
    return type.size() * length;
  }
  if (argument.file)
    return argument.file->size;
  if (argument.role == Role::partials)
    return type.size() * point.groups.value;
  if (argument.role == Role::scratch)
    return type.size() * point.group_size.value;
  if (argument.expected_file)
    return argument.expected_file->size;
  return (type.is_struct() ? type.size() : size_of(type.scalar)) * elements_of(point).value;
}

bool follows_launch(const Descriptor& kernel, const Argument& argument) {
  if (!argument.length)
    return argument.role == Role::partials || argument.role == Role::scratch;
  std::set<std::string> names = argument.length->names();
  for (auto macro = kernel.tied_macros.rbegin(); macro != kernel.tied_macros.rend(); ++macro)
    if (names.contains(macro->name))
      names.insert(macro->value.names().begin(), macro->value.names().end());
  return std::ranges::any_of(launch_names, [&](auto word) { return names.contains(std::string{word}); });
}

std::string value_at(const Descriptor& kernel, const Argument& argument, const Point& point) {
  std::string bytes = argument.raw_value;
  const DataType type = argument.type_in(point.variant);
  for (std::size_t lane = 0; !argument.value.empty() && lane < type.lanes; ++lane)
    bytes +=
        bytes_of(argument.value[std::min(lane, argument.value.size() - 1)].evaluate(scope_of(kernel, point)),
                 type.scalar);
  return bytes;
}

Bytes traffic(const Kernel& kernel, const Point& point, Elements count,
              const std::optional<ByteCount>& counted) {
  if (kernel.bytes_per_element && (!counted || states_its_bytes(kernel)))
    return *kernel.bytes_per_element * count.value;
  const Bytes whole = counted && !states_its_bytes(kernel) ? counted->moved
                      : kernel.bytes ? Bytes{kernel.bytes->count(scope_of(kernel, point))}
                                     : array_bytes(kernel, point, passes_over);
  const std::uint64_t elements = elements_of(point).value;
  const double rest = static_cast<double>(whole.value % elements) * (count / Elements{elements});
  return std::max(Bytes{1}, whole / elements * count.value + Bytes{static_cast<std::uint64_t>(rest)});
}

Bytes footprint(const Kernel& kernel, const Point& point) {
  // The array that is met at random decides the time, and a cache may hold that while the others stream by.
  if (kernel.has_index())
    return point.array;
  if (has_stride_or_offset(point.variant)) {
    const Bytes element = size_of(point.variant.type);
    const Bytes read = std::min(element * point.variant.stride.value, least_cache_line);
    return (read * kernel.count(Role::in) + element * kernel.count(Role::out)) * elements_taken(point).value;
  }
  const Bytes arrays = array_bytes(kernel, point, [](const Argument&) { return 1U; });
  return kernel.bytes ? std::min(arrays, traffic(kernel, point, elements_of(point))) : arrays;
}

std::uint64_t arrays_needed(const std::vector<Kernel>& kernels, Bytes size) {
  // The built-in kernels share their arrays. A user's take their place, with a second for each output and
  // a third for its file. An image is one more. A captured kernel has them all again for its test inputs.
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  std::size_t indices = 0;
  Bytes own;
  for (const Kernel& kernel : kernels) {
    if (kernel.author == Author::built_in) {
      const std::size_t index = kernel.has_index() ? 1 : 0;
      indices = std::max(indices, index);
      inputs = std::max(inputs, kernel.count(Role::in) - index);
      outputs = std::max(outputs, kernel.count(Role::out));
      continue;
    }
    const ElementType type = kernel.type.value_or(ElementType::float32);
    own =
        own + array_bytes(kernel, trusted_point(kernel, type, size, elements_in(size, type)),
                          [](const Argument& one) {
                            return (!is_written(one.role) ? 1U : one.file ? 3U : 2U) + (one.image ? 1U : 0U);
                          }) *
                  (kernel.is_from_a_program() ? 2 : 1);
  }
  return std::max<std::uint64_t>(inputs + outputs + indices, divide_up(own.value, size.value));
}

ByteCount described_bytes(const Kernel& kernel, const Point& point) {
  const Bytes moved = array_bytes(kernel, point, passes_over);
  const Bytes read =
      array_bytes(kernel, point, [](const Argument& one) { return one.role == Role::out ? 0U : 1U; });
  return {moved, read, footprint(kernel, point), moved, footprint(kernel, point)};
}

Grid range_at(const Descriptor& kernel, const Point& point) {
  Grid range{1, 1, 1};
  if (kernel.range.empty()) {
    const auto first = std::ranges::find_if(kernel.arguments, is_array, &Argument::role);
    const auto output = kernel.output();
    const Argument& array = output && !output->fold && !follows_launch(kernel, *output) ? *output : *first;
    range[0] = divide_up(size_at(kernel, array, point).value, array.type_in(point.variant).size().value);
  }
  double all = 1;
  for (std::size_t i = 0; i < kernel.range.size(); ++i) {
    range[i] = kernel.range[i].count(scope_of(kernel, point));
    all *= static_cast<double>(range[i]);
  }
  if (all > most_work_items)
    throw InputError("the range has over 2^48 work-items");
  return range;
}

Grid groups_at(const Descriptor& kernel, const Point& point) {
  if (kernel.form == LaunchForm::any)
    return {point.groups.value, 1, 1};
  Grid groups = range_at(kernel, point);
  for (std::size_t i = 0; i < groups.size(); ++i)
    groups[i] = divide_up(groups[i], shape_of(point).sides[i]);
  return groups;
}

Grid work_items_at(const Descriptor& kernel, const Point& point) {
  Grid sides = groups_at(kernel, point);
  for (std::size_t i = 0; i < sides.size(); ++i)
    sides[i] *= shape_of(point).sides[i];
  return sides;
}

Point covering_point(const Descriptor& kernel, const Variant& variant, Bytes array, Shape shape) {
  Point point = point_of(variant, array, Workgroups{1}, shape);
  point.groups = kernel.form == LaunchForm::each
                     ? all_of_grid(groups_at(kernel, point))
                     : Workgroups{divide_up(range_at(kernel, point)[0], point.group_size.value)};
  return point;
}

std::string definitions_in(const Variant& variant) {
  auto words = hint_words(variant.hints);
  std::erase_if(words, [](const std::string& word) { return word.find('=') == std::string::npos; });
  return join(words, " ");
}

std::optional<Shape> required_shape(const Kernel& kernel, const Variant& variant) {
  const auto found = kernel.required_shapes.find(definitions_in(variant));
  return found == kernel.required_shapes.end() ? std::nullopt : std::optional{found->second};
}

std::optional<std::string> why_ruled_out(const Kernel& kernel, const Point& point) {
  if (const auto shape = required_shape(kernel, point.variant); shape && shape != shape_of(point))
    return "the kernel requires groups of " + describe(*shape);
  try {
    for (const Expression& requirement : kernel.requirements)
      if (requirement.evaluate(scope_of(kernel, point)).value == 0)
        return "the descriptor requires " + requirement.text();
  } catch (const InputError& error) {
    return error.what();
  }
  return std::nullopt;
}

std::uint64_t divisor_near(std::uint64_t range, std::uint64_t wanted, std::uint64_t most) {
  // Among those that are about as large, hardware likes a multiple of a high power of two.
  const auto misfit = [&](std::uint64_t side) {
    const double octaves = std::abs(std::log2(static_cast<double>(side) / static_cast<double>(wanted)));
    return std::tuple{std::max(octaves, 0.5), -std::countr_zero(side), octaves};
  };
  std::uint64_t best = 1;
  for (std::uint64_t side = 2; side <= std::min(range, most); ++side)
    if (range % side == 0 && misfit(side) < misfit(best))
      best = side;
  return best;
}

std::vector<Shape> shapes_for_call(const Kernel& kernel, const Variant& variant, std::vector<Shape> usual,
                                   const DeviceInfo& device) {
  const std::size_t dimensions = kernel.range.size();
  if (dimensions == 2 && device.kind != DeviceKind::cpu)
    for (const Shape& row : std::vector<Shape>(usual))
      for (std::uint32_t y = 1; row.dimensions() == 1 && y <= row.sides[0]; y *= 2)
        usual.push_back({{row.sides[0] / y, y, 1}});
  const auto point_with = [&](Shape shape) {
    return covering_point(kernel, variant, kernel.fixed_size.value_or(GiB), shape);
  };
  std::vector<Shape> shapes;
  for (Shape shape : usual) {
    if (const Point point = point_with(shape); why_ruled_out(kernel, point)) {
      const Grid range = range_at(kernel, point);
      std::uint64_t room = device.max_group_size.value;
      // The first side comes last, and makes up for the others.
      std::uint64_t wanted = shape.size().value;
      for (std::size_t i = dimensions; i-- > 0;) {
        const std::uint64_t side = divisor_near(range[i], i == 0 ? wanted : shape.sides[i], room);
        shape.sides[i] = static_cast<std::uint32_t>(side);
        room /= side;
        wanted = divide_up(wanted, side);
      }
    }
    if (std::ranges::count(shapes, shape) == 0)
      shapes.push_back(shape);
  }
  return shapes;
}

bool adapts_to_launch(const Kernel& kernel) {
  const auto is_told = [](const Expression& value) { return value.names().contains("groups"); };
  return kernel.asks_for_its_size || std::ranges::any_of(kernel.tied_macros, is_told, &TiedMacro::value) ||
         std::ranges::any_of(kernel.arguments,
                             [&](const Argument& one) { return std::ranges::any_of(one.value, is_told); });
}

Point trusted_point(const Kernel& kernel, ElementType type, Bytes array, Elements count) {
  const Variant variant = kernel.plain_variant(type, kernel.trusted_definitions);
  if (kernel.captured)
    return point_of(variant, array, kernel.captured->group_count(), kernel.captured->shape);
  if (kernel.form == LaunchForm::each)
    return covering_point(kernel, variant, array, kernel.trusted_shape);
  const std::uint64_t a_group =
      kernel.trusted_shape.size().value * (adapts_to_launch(kernel) ? trusted_rounds : 1);
  Point point = covering_point(kernel, variant, array, kernel.trusted_shape);
  point.groups =
      Workgroups{divide_up(kernel.has(Role::first) ? count.value : range_at(kernel, point)[0], a_group)};
  return point;
}

bool is_captured(const Kernel& kernel, const Point& point) {
  return kernel.captured && point == trusted_point(kernel, point.variant.type, point.array, {});
}

std::vector<std::string> definition_sets(const std::vector<Definition>& definitions) {
  std::vector<std::string> sets{""};
  for (const Definition& definition : definitions) {
    if (sets.size() * definition.values.size() > max_points)
      throw InputError(
          fmt::format("the grid has over {} points; shorten a list under [define]", with_commas(max_points)));
    for (const std::string& set : std::exchange(sets, {}))
      for (const std::string& value : definition.values)
        sets.emplace_back(trimmed(fmt::format("{} {}={}", set, definition.name, value)));
  }
  return sets;
}

}  // namespace clsweep
