#include "kernel/spec/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "kernel/source/source.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {

DataType Argument::type_in(const Variant& variant) const {
  DataType result = type.value_or(DataType{is_extent(role) ? ElementType::uint64 : variant.type});
  if (follows_variant)
    result.scalar = variant.type;
  return result;
}

Grid Descriptor::global_offset() const {
  Grid all{};
  std::ranges::copy(offset, all.begin());
  return all;
}

std::size_t Descriptor::count(Role role) const {
  return static_cast<std::size_t>(std::ranges::count(arguments, role, &Argument::role));
}

std::optional<Argument> Descriptor::output() const {
  for (const Argument& argument : arguments)
    if (argument.role == Role::out || argument.role == Role::inout)
      return argument;
  return std::nullopt;
}

Variant DescribedSource::plain_variant(ElementType element_type, const std::string& hints) const {
  return {.kernel = name,
          .type = element_type,
          .hints = hints,
          .own = {takes_variants ? std::nullopt : std::optional{form}}};
}

std::size_t Descriptor::owner_of(std::size_t index) const {
  const std::string& owner = arguments[index].same;
  return owner.empty() ? index
                       : static_cast<std::size_t>(std::ranges::find(arguments, owner, &Argument::name) -
                                                  arguments.begin());
}

DescribedSource described_source(const TextFile& source, const Descriptor& descriptor) {
  return {descriptor, lower_case(descriptor.entry),  // As it reads back from a CSV.
          Author::user, source.name,
          with_own_headers(without_byte_order_mark(source.text), source.name, descriptor.options)};
}

void check_point(const Kernel& kernel, const Point& point) {
  Mistakes mistakes{kernel.place};
  const Elements elements = elements_in(point.array, point.variant.type);
  for (const Argument& argument : kernel.arguments) {
    const DataType type = argument.type_in(point.variant);
    const auto check_file = [&](const DataFile& file) {
      if (const Bytes size = size_at(kernel, argument, point); size != file.size)
        throw InputError(fmt::format("{} holds {}, but {} has {}", printable(file.path.string()),
                                     counted(file.size.value / type.size().value, "element"), argument.name,
                                     with_commas(size.value / type.size().value)));
    };
    if (argument.length)
      mistakes.during(argument.name + ".length", [&] { size_at(kernel, argument, point); });
    if (argument.below)
      mistakes.during(argument.name + ".below",
                      [&] { std::ignore = argument.below->count(scope_of(kernel, point)); });
    if (argument.file)
      mistakes.during(argument.name + ".file", [&] { check_file(*argument.file); });
    if (argument.expected_file && (!follows_launch(kernel, argument) || is_captured(kernel, point)))
      mistakes.during(argument.name + ".expected", [&] { check_file(*argument.expected_file); });
    mistakes.during(argument.name + ".value", [&] { value_at(kernel, argument, point); });
    if (is_extent(argument.role) &&
        elements.real() >= std::exp2(8 * type.size().real() - (name(type.scalar).starts_with('u') ? 0 : 1)))
      mistakes.add("arguments", fmt::format("{} elements do not fit the {} {}; use a smaller --size",
                                            with_commas(elements.value), describe(type), argument.name));
  }
  if (kernel.bytes)
    mistakes.during("bytes", [&] { traffic(kernel, point, elements); });
  if (kernel.form == LaunchForm::each)
    mistakes.during("range", [&] {
      if (const Point whole = covering_point(kernel, point.variant, point.array, shape_of(point));
          whole != point)
        throw InputError(fmt::format("the range takes {} of {}, not {}", counted(whole.groups.value, "group"),
                                     describe(shape_of(point)), with_commas(point.groups.value)));
    });
  mistakes.throw_if_any();
}

}  // namespace clsweep
