#include "studies/program/call_descriptor.hpp"

#include <cmath>
#include <variant>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "kernel/exec/image_constants.hpp"

namespace clsweep::capture {
namespace {

// As numbers where they read back as the same bytes.
void set_value(Argument& argument, const std::string& bytes, const std::optional<DataType>& type) {
  bool is_exact = type && !type->is_struct() && type->size().value == bytes.size();
  for (std::size_t at = 0; is_exact && at < bytes.size(); at += size_of(type->scalar).value) {
    const long double number = number_in(bytes.substr(at), type->scalar);
    is_exact = std::abs(number) < 1e15L &&
               bytes.substr(at).starts_with(bytes_of(
                   argument.value.emplace_back(fmt::format("{}", static_cast<double>(number))).evaluate({}),
                   type->scalar));
  }
  if (!is_exact) {
    argument.value.clear();
    argument.raw_value = bytes;
  }
}

// It grows with the group and never shrinks.
Expression local_length(std::uint64_t length, GroupSize size) {
  const std::string scaled = length == size.value       ? "group_size"
                             : length % size.value == 0 ? fmt::format("{} * group_size", length / size.value)
                                                        : fmt::format("({} * group_size + {}) / {}", length,
                                                                      size.value - 1, size.value);
  return Expression{fmt::format("max({}, {})", length, scaled)};
}

DataFile raw_file(const std::filesystem::path& path) {
  return {.path = path, .size = Bytes{std::filesystem::file_size(path)}};
}

// A handle that the library did not see made looks like a value.
void require_the_declared_kind(const SavedArgument& saved, const Parameter& parameter) {
  const bool is_pointer =
      std::holds_alternative<SavedBuffer>(saved) || std::holds_alternative<SavedNullPointer>(saved);
  if (parameter.is_image() != std::holds_alternative<SavedImage>(saved) ||
      parameter.is_sampler() != std::holds_alternative<SavedSampler>(saved) ||
      (parameter.space == Space::global && !parameter.is_image()) != is_pointer)
    throw InputError(fmt::format("its argument {} is no plain {}", parameter.name,
                                 parameter.is_image()               ? "image"
                                 : parameter.is_sampler()           ? "sampler"
                                 : parameter.space == Space::global ? "buffer"
                                                                    : "value"));
}

// Their count. They are bytes where the declared type does not fill this size.
std::uint64_t type_elements(Argument& argument, const Parameter& parameter, Bytes size) {
  if (parameter.type && size.value % parameter.type->size().value == 0)
    return size.value / parameter.type->size().value;
  argument.type = DataType{ElementType::uint8};
  return size.value;
}

// Of the last argument, which is this buffer or image.
void set_files(std::vector<Argument>& arguments, std::size_t owner_index, const Parameter& parameter,
               const SavedCall& call) {
  Argument& owner = arguments[owner_index];
  if (&owner != &arguments.back())
    arguments.back().same = owner.name;
  else
    owner.file = raw_file(call.before(owner_index));
  if (const bool has_changed = std::filesystem::exists(call.after(owner_index));
      has_changed || !parameter.is_const) {
    owner.role = Role::inout;
    owner.expected_file = has_changed ? raw_file(call.after(owner_index)) : owner.file;
  }
}

// What rounding may do to an element. A sum of many terms gets ten times that.
Share tolerance_for(const Argument& output) {
  const ElementType type = output.image && output.image->format.is_normalized() ? ElementType::float32
                                                                                : output.type.value().scalar;
  return Share{type == ElementType::float64   ? 1e-12
               : type == ElementType::float32 ? 1e-5
               : type == ElementType::float16 ? 1e-3
                                              : 0};
}

}  // namespace

void to_json(Json& json, const LaunchRules& rules) {
  json = {rules.constraint,
          rules.divides_range,
          rules.least_size,
          rules.most_size,
          rules.fold ? name(*rules.fold) : "",
          rules.partials};
}

void from_json(const Json& json, LaunchRules& rules) {
  rules = {json[0], json[1], json[2], json[3], from_name<Fold>(json[4].get<std::string>()), json[5]};
}

std::vector<Argument> arguments_of(const SavedCall& call, const Signature& signature, GroupSize size) {
  if (signature.parameters.size() != call.arguments.size())
    throw InputError("the driver does not tell the types of its arguments");
  std::vector<Argument> arguments;
  for (const SavedArgument& given : call.arguments) {
    const std::size_t index = arguments.size();
    const Parameter& parameter = signature.parameters[index];
    const SavedArgument saved = as_declared(given, parameter);
    const bool has_name = !parameter.name.empty() && !equal_ignoring_case(parameter.name, "define");
    Argument& argument = arguments.emplace_back(
        Argument{has_name ? parameter.name : fmt::format("argument_{}", index), Role::in});
    require_the_declared_kind(saved, parameter);
    if (const auto* value = std::get_if<SavedValue>(&saved)) {
      argument.role = Role::value;
      set_value(argument, value->bytes, parameter.type);
    } else if (const auto* local = std::get_if<SavedLocalMemory>(&saved)) {
      argument.role = Role::scratch;
      argument.length = local_length(type_elements(argument, parameter, local->size), size);
    } else if (const auto* buffer = std::get_if<SavedBuffer>(&saved)) {
      type_elements(argument, parameter, buffer->size);
      set_files(arguments, buffer->owner, parameter, call);
    } else if (const auto* image = std::get_if<SavedImage>(&saved)) {
      argument.type =
          argument.image
              .emplace(image_from(image->type, image->channel_order, image->channel_type, image->sides))
              .format.texel();
      set_files(arguments, image->owner, parameter, call);
    } else if (const auto* sampler = std::get_if<SavedSampler>(&saved)) {
      argument.role = Role::sampler;
      argument.sampler = sampler_from(sampler->normalized_coordinates, sampler->addressing, sampler->filter);
    } else {
      argument.role = Role::null;
    }
  }
  return arguments;
}

DescribedSource under_rules(DescribedSource own, const LaunchRules& rules) {
  using enum LaunchConstraint;
  const CapturedLaunch launch = own.captured.value();
  own.form = rules.constraint == any ? LaunchForm::any : LaunchForm::each;
  for (std::size_t i = 0; i < launch.dimensions(); ++i) {
    const std::string side = launch.dimensions() == 1 ? "group_size" : fmt::format("group_size_{}", "xyz"[i]);
    const std::uint64_t range = launch.groups[i] * launch.shape.sides[i];
    if (rules.constraint != any)
      own.range.emplace_back(rules.constraint == same_groups ? fmt::format("{} * {}", launch.groups[i], side)
                                                             : std::to_string(range));
    if (rules.constraint == fixed)
      own.requirements.emplace_back(fmt::format("{} == {}", side, launch.shape.sides[i]));
    else if (rules.divides_range)
      own.requirements.emplace_back(fmt::format("{} % {} == 0", range, side));
  }
  if (rules.least_size > 0)
    own.requirements.emplace_back(fmt::format("group_size >= {}", rules.least_size));
  if (rules.most_size > 0)
    own.requirements.emplace_back(fmt::format("group_size <= {}", rules.most_size));
  if (rules.fold) {
    Argument& partials = own.arguments.at(rules.partials);
    partials.role = Role::partials;
    partials.fold = rules.fold;
    partials.file.reset();
    partials.expected_file.value().size = partials.type.value().size() * launch.group_count().value;
  }
  own.tolerance = {};
  for (const Argument& argument : own.arguments)
    if (is_written(argument.role) && argument.type)
      own.tolerance = std::max(own.tolerance, tolerance_for(argument) * (rules.fold == Fold::sum ? 10 : 1));
  return own;
}

}  // namespace clsweep::capture
