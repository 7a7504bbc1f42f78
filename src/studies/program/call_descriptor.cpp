#include "studies/program/call_descriptor.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/errors.hpp"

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

// What rounding may do to an element. A sum of many terms gets ten times that.
Share tolerance_for(ElementType type) {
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
    const auto* buffer = std::get_if<SavedBuffer>(&saved);
    if (parameter.spelling.starts_with("image") || parameter.spelling == "sampler_t")
      throw InputError("it uses an image or a sampler");
    if (parameter.space == Space::global && buffer == nullptr)
      throw InputError(fmt::format("its argument {} is null, or no plain buffer", parameter.name));
    const bool has_name = !parameter.name.empty() && !equal_ignoring_case(parameter.name, "define");
    Argument& argument = arguments.emplace_back(
        Argument{has_name ? parameter.name : fmt::format("argument_{}", index), Role::in});
    if (const auto* value = std::get_if<SavedValue>(&saved)) {
      argument.role = Role::value;
      set_value(argument, value->bytes, parameter.type);
      continue;
    }
    const Bytes bytes = buffer != nullptr ? buffer->size : std::get<SavedLocalMemory>(saved).size;
    const bool is_typed = parameter.type && bytes.value % parameter.type->size().value == 0;
    if (!is_typed)
      argument.type = DataType{ElementType::uint8};
    if (buffer == nullptr) {
      argument.role = Role::scratch;
      argument.length = local_length(bytes.value / (is_typed ? parameter.type->size().value : 1), size);
      continue;
    }
    Argument& owner = arguments[buffer->owner];
    if (buffer->owner != index)
      argument.same = owner.name;
    else
      argument.file = raw_file(call.before(index));
    if (const bool has_changed = std::filesystem::exists(call.after(buffer->owner));
        has_changed || !parameter.is_const) {
      owner.role = Role::inout;
      owner.expected_file = has_changed ? raw_file(call.after(buffer->owner)) : owner.file;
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
      own.tolerance =
          std::max(own.tolerance, tolerance_for(argument.type->scalar) * (rules.fold == Fold::sum ? 10 : 1));
  return own;
}

}  // namespace clsweep::capture
