#include "kernel/source/reading.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "kernel/source/instrument.hpp"
#include "kernel/source/types.hpp"

namespace clsweep {
namespace {

bool is_kernel(const Node& node) {
  return node.is(NodeKind::function) && node.body() != nullptr &&
         std::ranges::count(node.children, NodeKind::kernel_attribute, &Node::kind) > 0;
}

const Node& kernel_named(const ParsedSource& source, const std::string& entry) {
  for (const Node& node : source.root().children)
    if (is_kernel(node) && node.name == entry)
      return node;
  throw NotObserved(fmt::format("Clang finds no kernel named {}", entry));
}

std::vector<const Node*> parameter_nodes(const Node& function) {
  std::vector<const Node*> nodes;
  for (const Node& node : function.children)
    if (node.is(NodeKind::parameter))
      nodes.push_back(&node);
  return nodes;
}

std::vector<Parameter> parameters_of(const ParsedSource& source, const Node& kernel, const Types& types) {
  std::vector<Parameter> parameters;
  std::vector<std::pair<std::size_t, std::string>> questions;
  std::vector<std::size_t> structs;
  for (const Node* node : parameter_nodes(kernel)) {
    if (const std::string& type = node->plain_type; is_image(type) || is_sampler(type)) {
      parameters.push_back({node->name, is_image(type) ? Space::global : Space::private_,
                            without_qualifiers(type), std::nullopt, type.find("__read_only") != type.npos});
      continue;
    }
    const bool is_array = is_pointer(node->plain_type);
    const std::string_view type = is_array ? pointee_of(node->plain_type) : node->plain_type;
    const std::string name = without_qualifiers(is_array ? type : node->type);
    const Space space = space_of(type);
    if (!types.numbers_in(type) && name != "void") {
      questions.emplace_back(kernel.body()->begin + 1, (is_array ? "*" : "") + node->name);
      structs.push_back(parameters.size());
    }
    parameters.push_back(
        {node->name, space == Space::constant ? Space::global : space, name + (is_array ? "*" : ""),
         types.numbers_in(type),
         is_array && (space == Space::constant || std::ranges::count(split(type, " "), "const") > 0)});
  }
  for (std::size_t i = 0; const Bytes size : source.sizes_of(questions)) {
    Parameter& parameter = parameters[structs[i++]];
    parameter.type = types.struct_of(pointee_of(parameter.spelling), size);
  }
  return parameters;
}

std::vector<ArrayUse> arrays_of(const ParsedSource& source, const DataFlow& flow, const Types& types,
                                const std::vector<Parameter>& parameters) {
  const std::vector<const Node*> nodes = parameter_nodes(flow.entry());
  std::vector<ArrayUse> arrays;
  std::vector<std::pair<std::size_t, std::string>> variables;
  for (const Node* node : flow.arrays) {
    ArrayUse& array = arrays.emplace_back(ArrayUse{node->name, Space::local});
    if (node->is(NodeKind::variable)) {
      variables.emplace_back(node->parent->end, node->name);
      array.element = types.numbers_in(node->plain_type).value_or(DataType{ElementType::uint8}).size();
      continue;
    }
    array.parameter = std::ranges::find(nodes, node) - nodes.begin();
    array.is_image = is_image(node->plain_type);
    array.space = array.is_image ? Space::global : space_of(pointee_of(node->plain_type));
    array.element = parameters[*array.parameter].type.value_or(DataType{ElementType::uint8}).size();
  }
  const std::vector<Bytes> sizes = source.sizes_of(variables);
  for (std::size_t i = 0; i < sizes.size(); ++i)
    arrays[arrays.size() - sizes.size() + i].size = sizes[i];
  return arrays;
}

void add_use(ArrayUse& array, const ParsedSource& source, const Types& types, const Node& node,
             const Access& access) {
  const auto numbers =
      types.numbers_in(access.call != nullptr ? pointee_of(node.plain_type) : node.plain_type);
  const Bytes size = !numbers                            ? Bytes{4}
                     : node.bare().is(NodeKind::swizzle) ? size_of(numbers->scalar)
                                                         : numbers->size();
  array.narrowest_access = array.narrowest_access == Bytes{} ? size : std::min(array.narrowest_access, size);
  array.may_be_read |= access.kind != AccessKind::store;
  if (access.kind == AccessKind::load)
    return;
  const bool is_by_group =
      node.is(NodeKind::subscript) && source.text_of(node.children[1].bare()) == "get_group_id(0)";
  array.is_indexed_by_group = is_by_group && (array.is_indexed_by_group || !array.may_be_written);
  array.may_be_written = true;
}

// Macros can make an access pages long.
std::string in_one_line(std::string_view text) {
  constexpr std::size_t longest = 200;
  return printable(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

std::vector<std::size_t> bounds_among(const std::vector<const Node*>& parameters, const DataFlow& flow) {
  std::vector<std::size_t> bounds;
  for (std::size_t i = 0; i < parameters.size(); ++i)
    if (flow.reaches(*flow.entry().body(), [&](const Node& node) {
          const auto is_bound = [&](const Node& side, const Node& other) {
            return flow.declaration_of(side.bare()) == parameters[i] && flow.value_of(other).launch &&
                   flow.value_of(other).data == 0;
          };
          return node.is(NodeKind::binary) &&
                 (node.name == "<" || node.name == ">" || node.name == ">=" || node.name == "<=") &&
                 (is_bound(node.children[0], node.children[1]) ||
                  is_bound(node.children[1], node.children[0]));
        }))
      bounds.push_back(i);
  return bounds;
}

}  // namespace

std::vector<std::string> kernels_in(const ParsedSource& source) {
  std::vector<std::string> names;
  for (const Node& node : source.root().children)
    if (is_kernel(node) && !node.name.starts_with("clsweep_"))
      names.push_back(node.name);
  return names;
}

KernelReading read_kernel(const ParsedSource& source, const std::string& entry) {
  const DataFlow flow{source.root(), kernel_named(source, entry)};
  const Types types{source.root()};
  const LaunchAnalysis launch = analyse_launch(source, flow);
  const std::vector<Parameter> parameters = parameters_of(source, flow.entry(), types);
  KernelReading reading{parameters, arrays_of(source, flow, types, parameters),       {}, flow.steering,
                        launch.use, bounds_among(parameter_nodes(flow.entry()), flow)};
  // Clang gives the condition of `a ?: b` more than once.
  std::map<std::pair<std::size_t, std::size_t>, const Node*> in_order;
  for (const auto& [node, access] : flow.accesses)
    in_order[{node->begin, node->end + (access.call != nullptr ? source.text().size() : 0)}] = node;
  std::vector<const Node*> nodes;
  for (const auto& [extent, node] : in_order) {
    const Access& access = flow.accesses.at(nodes.emplace_back(node));
    reading.sites.push_back({source.line_of(*node), access.address.arrays, access.control.data != 0,
                             access.address.launch || access.control.launch,
                             in_one_line(source.text_of(access.call != nullptr ? *access.call : *node)),
                             access.kind, access.address.data != 0});
    for (std::size_t i = 0; i < reading.arrays.size(); ++i)
      if (access.address.arrays == 0 ? !reading.arrays[i].is_image : (access.address.arrays >> i & 1) != 0)
        add_use(reading.arrays[i], source, types, *node, access);
  }
  // Integers that decide on an access are most often a mask, which keeps it in bounds.
  for (const auto& [node, access] : flow.accesses)
    for (std::size_t i = 0; i < reading.arrays.size(); ++i)
      if (const auto index = reading.arrays[i].parameter;
          index && parameters[*index].type && !is_floating(parameters[*index].type->scalar))
        reading.steering |= access.control.data & ArraySet{1} << i;
  reading.copy = instrumented(source, flow, reading.arrays, nodes, launch.tasks);
  reading.copy_options = source.options();
  return reading;
}

}  // namespace clsweep
