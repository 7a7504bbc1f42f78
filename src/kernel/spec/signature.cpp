#include "kernel/spec/signature.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

Space space_for(Role role) {
  return is_buffer(role) || role == Role::null ? Space::global
         : role == Role::scratch               ? Space::local
                                               : Space::private_;
}

// To all that follows, an image is an array of texels. Where no compiler tells its kind, its sides do.
void adopt_image(Argument& argument, Image& image, const Parameter* parameter) {
  constexpr std::array plain_kinds{ImageKind::row, ImageKind::plane, ImageKind::volume};
  const auto kind =
      parameter != nullptr ? image_kind_of(parameter->spelling) : plain_kinds.at(image.sides.size() - 1);
  if (!kind)
    return;  // Its parameter has been refused.
  if (side_count(*kind) != image.sides.size())
    throw InputError(fmt::format("{} is an {}, so it has {}{}", argument.name, name(*kind),
                                 counted(side_count(*kind), "side"),
                                 has_layers(*kind) ? ", of which the last is its layers" : ""));
  image.kind = *kind;
  argument.type = image.format.texel();
  argument.length.emplace(std::to_string(image.texels()));
}

// A mistake here would have the kernel overrun its arrays, or take a number for a pointer.
void adopt_parameter(Kernel& kernel, std::size_t index, const Parameter& parameter) {
  Argument& argument = kernel.arguments[index];
  const auto refuse = [&](std::string_view advice) {
    throw InputError(fmt::format("argument {} in {} is '{} {}', but the descriptor has {}:{}; {}", index + 1,
                                 kernel.file_name, parameter.spelling, parameter.name, argument.name,
                                 name(argument.role), advice));
  };
  if (parameter.is_image() && !image_kind_of(parameter.spelling))
    refuse("that kind of image cannot be described");
  if (parameter.is_image() && !argument.image)
    refuse(is_array(argument.role) ? fmt::format("give its 'image' and 'format' in [{}]", argument.name)
                                   : "an image's role is in, out or inout");
  if (!parameter.is_image() && argument.image)
    refuse("it is no image, so drop its 'image' and 'format'");
  if (parameter.is_sampler() != (argument.role == Role::sampler))
    refuse(parameter.is_sampler() ? "its role is 'sampler'" : "correct its 'arguments'");
  if (parameter.space != space_for(argument.role))
    refuse("correct its 'arguments'");
  // Names may differ freely, unless two have changed places.
  const auto other = std::ranges::find(kernel.arguments, parameter.name, &Argument::name);
  if (argument.name != parameter.name && other != kernel.arguments.end() && other->role != argument.role &&
      (other->role == Role::first || argument.role == Role::first))
    refuse("list the arguments in the order of the declaration");
  if (parameter.is_const && is_written(argument.role) &&
      std::ranges::count(kernel.arguments, argument.name, &Argument::same) == 0)
    refuse(parameter.is_image() ? "it is read_only, so its role is 'in'"
                                : "it is const, so its role is 'in'");
  argument.is_const = parameter.is_const && !is_written(argument.role);
  if (argument.image || argument.role == Role::sampler || argument.role == Role::null)
    return;
  const auto& declared = parameter.type;
  if (declared && argument.type && !declared->is_struct() && argument.type->scalar != declared->scalar &&
      argument.type->scalar != ElementType::uint8)
    refuse("drop its 'type'");
  // Whatever its members are said to be, a length counts whole structs. Only `uchar` makes bytes of it.
  if (declared && declared->is_struct() && argument.type && argument.type->scalar != ElementType::uint8) {
    const ElementType scalar = argument.type->scalar;
    if (declared->size().value % size_of(scalar).value != 0)
      refuse("drop its 'type'");
    argument.type = {scalar, declared->size().value / size_of(scalar).value, Aggregate::uniform_struct};
  }
  if (!argument.type)
    argument.type = declared;
  if (!argument.type && argument.raw_value.empty() && !kernel.type)
    refuse(fmt::format("give its 'type' in [{}]", argument.name));
  if (is_extent(argument.role) && argument.type &&
      (argument.type->lanes > 1 || is_floating(argument.type->scalar)))
    refuse("that role needs an integer");
}

void check_data(const Descriptor& descriptor, const Argument& argument, const DataFile& file,
                const DataType& type) {
  const std::string path = printable(file.path.string());
  const auto kind = [](ElementType scalar) { return std::pair{is_floating(scalar), size_of(scalar)}; };
  if (file.type && type.scalar != ElementType::uint8 && type.aggregate != Aggregate::mixed_struct &&
      kind(*file.type) != kind(type.scalar))
    throw InputError(fmt::format("{} holds {}, but {} is an array of {}; convert it with astype", path,
                                 name(*file.type), argument.name, describe(type)));
  // Bytes may be anything, and so may what a program held in its buffers.
  if (!file.looks_like.empty() && size_of(type.scalar) > Bytes{1} && !descriptor.is_from_a_program())
    throw InputError(
        fmt::format("{} looks like {}, not the raw numbers of {}; save that one array with numpy.save", path,
                    file.looks_like, argument.name));
  if (file.has_a_side_of_3 && type.lanes == 4)
    throw InputError(fmt::format(
        "{} has rows of 3, or 3 rows, but each element of {} takes the room of 4; give it the shape (n, 4)",
        path, argument.name));
  if (file.size.value % type.size().value != 0)
    throw InputError(fmt::format("{} has {}, which is no whole number of {}", path,
                                 counted(file.size.value, "byte"), describe(type)));
}

void check_value(const Argument& argument, const DataType& type) {
  const std::size_t lanes = argument.value.size();
  if (lanes == 0 && argument.type && argument.raw_value.size() != type.size().value)
    throw InputError(fmt::format("{} is a {}, so it takes {}, not {}", argument.name, describe(type),
                                 counted(type.size().value, "byte"), argument.raw_value.size()));
  if (lanes > 0 && type.is_struct())
    throw InputError(
        fmt::format("{} is a {}; write them as 'value = hex:0a00...'", argument.name, describe(type)));
  if (lanes > 1 && lanes != type.lanes && (lanes != 3 || type.lanes != 4))
    throw InputError(
        fmt::format("{} is a {}; give one number, or one for each lane", argument.name, describe(type)));
}

// The type in the rows, and by which --size becomes `elements`: that of the widest array.
void choose_type(Kernel& kernel, std::span<const ElementType> types, Mistakes& mistakes) {
  std::vector<ElementType> scalars;
  for (const Argument& argument : kernel.arguments)
    if (is_array(argument.role))
      scalars.push_back(argument.type_in({.type = types.front()}).scalar);
  const ElementType widest = std::ranges::max(scalars, {}, [](ElementType scalar) {
    return std::pair{size_of(scalar), is_floating(scalar)};
  });
  if (std::ranges::any_of(kernel.arguments, &Argument::follows_variant))
    return;
  const bool is_given = kernel.type || types.size() > 1 || types.front() != ElementType::float32;
  for (const ElementType type : types)
    if (is_given &&
        std::ranges::none_of(scalars, [&](ElementType one) { return size_of(one) == size_of(type); }))
      mistakes.add("type", fmt::format("{} has arrays of {}, not {}; drop 'type' and --type", kernel.entry,
                                       name(widest), name(type)));
  if (!is_given)
    kernel.type = widest;
}

// Files, lengths and a range that do not depend on `elements` leave --size nothing to decide.
void fix_size(Kernel& kernel, ElementType type) {
  const Point point =
      point_of({.type = type, .hints = kernel.trusted_definitions}, GiB, Workgroups{1}, kernel.trusted_shape);
  Point other = point;
  other.array = GiB * 4;
  std::uint64_t longest = 0;
  bool some_follow = false;
  bool has_file = false;
  for (const Argument& argument : kernel.arguments) {
    if (!argument.owns_buffer() || follows_launch(kernel, argument))
      continue;
    has_file |= argument.file || argument.expected_file;
    const DataType element = argument.type_in(point.variant);
    if (const Bytes size = size_at(kernel, argument, point); size != size_at(kernel, argument, other))
      some_follow = true;
    else
      longest = std::max(longest,
                         size.value / (element.is_struct() ? element.size() : size_of(element.scalar)).value);
  }
  const Grid range = range_at(kernel, point);
  const bool range_is_fixed = !kernel.range.empty() && range == range_at(kernel, other);
  if (range_is_fixed && some_follow && !has_file) {
    const auto array = std::ranges::find_if(
        kernel.arguments, [](const Argument& one) { return is_array(one.role) && !one.length; });
    const DataType element = array == kernel.arguments.end() ? DataType{} : array->type_in(point.variant);
    longest = range[0] * range[1] * range[2] * (element.is_struct() ? 1 : element.lanes);
  }
  if (has_file || range_is_fixed || !some_follow)
    kernel.fixed_size = size_of(type) * longest;
}

}  // namespace

Kernel specify(const DescribedSource& described, const Declaration& declaration) {
  const auto& [types, signatures, definitions, shape, required_shapes, asks_for_its_size, steering] =
      declaration;
  Kernel kernel{described};
  kernel.trusted_definitions = definitions;
  kernel.trusted_shape = shape;
  kernel.required_shapes = required_shapes;
  kernel.asks_for_its_size = asks_for_its_size;
  Mistakes mistakes{described.place};
  const Signature& signature = signatures.front();
  if (signature.count != kernel.arguments.size())
    mistakes.add("arguments",
                 fmt::format("{} in {} has {} arguments, but its descriptor lists {}", kernel.entry,
                             kernel.file_name, signature.count, kernel.arguments.size()));
  mistakes.throw_if_any();
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    mistakes.during("arguments", [&] { adopt_parameter(kernel, i, signature.parameters[i]); });
    kernel.arguments[i].follows_variant =
        signatures.back().parameters.at(i).type != signature.parameters[i].type;
  }
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i)
    if (Argument& argument = kernel.arguments[i]; argument.image)
      mistakes.during(argument.name + ".image", [&] {
        adopt_image(argument, *argument.image,
                    signature.parameters.empty() ? nullptr : &signature.parameters[i]);
      });
  choose_type(kernel, types, mistakes);
  const Variant variant{.type = kernel.type.value_or(types.front())};
  for (const Argument& argument : kernel.arguments) {
    const DataType type = argument.type_in(variant);
    if (argument.file)
      mistakes.during(argument.name + ".file", [&] { check_data(kernel, argument, *argument.file, type); });
    if (argument.expected_file)
      mistakes.during(argument.name + ".expected",
                      [&] { check_data(kernel, argument, *argument.expected_file, type); });
    if (argument.role == Role::value)
      mistakes.during(argument.name + ".value", [&] { check_value(argument, type); });
    if (type.aggregate == Aggregate::mixed_struct && (argument.fold || !argument.expect.empty()))
      mistakes.add(argument.name + ".",
                   fmt::format("the members of {0} differ in type; give the 'type' to take them for in [{0}]",
                               argument.name));
  }
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i)
    kernel.arguments[kernel.owner_of(i)].steers |=
        steering ? steering->contains(i) : !is_floating(kernel.arguments[i].type_in(variant).scalar);
  mistakes.during("arguments", [&] { fix_size(kernel, variant.type); });
  mistakes.throw_if_any();
  return kernel;
}

}  // namespace clsweep
