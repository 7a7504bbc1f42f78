#include "kernel/source/data_flow.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "kernel/source/types.hpp"

namespace clsweep {

namespace {

// Clang may convert a pointer for a built-in function although the device has no generic space.
const Node& before_made_generic(const Node& pointer) {
  const bool is_converted = pointer.is(NodeKind::cast) && pointer.begin == pointer.children.back().begin &&
                            space_of(pointee_of(pointer.plain_type)) == Space::generic &&
                            !pointer.children.back().is_lvalue &&
                            is_pointer(pointer.children.back().plain_type);
  return is_converted ? before_made_generic(pointer.children.back()) : pointer;
}

}  // namespace

BuiltIn built_in_named(std::string_view name) {
  using enum BuiltIn;
  // The first beginning that fits decides.
  constexpr auto beginnings =
      std::to_array<std::pair<std::string_view, BuiltIn>>({{"get_global_offset", plain},
                                                           {"get_global_", global_index},
                                                           {"get_local_", group_index},
                                                           {"get_group_id", group_index},
                                                           {"get_num_groups", group_index},
                                                           {"get_enqueued_local_size", group_index},
                                                           {"barrier", barrier},
                                                           {"work_group_barrier", barrier},
                                                           {"wait_group_events", barrier},
                                                           {"mem_fence", fence},
                                                           {"read_mem_fence", fence},
                                                           {"write_mem_fence", fence},
                                                           {"atomic_work_item_fence", fence},
                                                           {"work_group_", collective},
                                                           {"atomic_", atomic},
                                                           {"atom_", atomic},
                                                           {"vload", vector_load},
                                                           {"vstore", vector_store},
                                                           {"async_work_group_", group_copy},
                                                           {"read_image", image_read},
                                                           {"write_image", image_write},
                                                           {"fract", second_result},
                                                           {"frexp", second_result},
                                                           {"lgamma_r", second_result},
                                                           {"modf", second_result},
                                                           {"remquo", second_result},
                                                           {"sincos", second_result},
                                                           {"prefetch", hint},
                                                           {"__builtin_prefetch", hint},
                                                           {"printf", hint},
                                                           {"to_", hint},
                                                           {"get_fence", hint},
                                                           {"__builtin_assume", hint},
                                                           // A vendor's own may tell anything of the launch.
                                                           {"__builtin_amdgcn_", collective},
                                                           {"__nvvm_", collective}});
  for (const auto& [beginning, built_in] : beginnings)
    if (name.starts_with(beginning))
      return built_in;
  return name.find("sub_group") != name.npos ? collective : plain;
}

const Node& coordinates_in(const Node& call) {
  return call.children.at(is_sampler(call.children.at(2).plain_type) ? 3 : 2);
}

Dependence& Dependence::operator|=(const Dependence& other) {
  data |= other.data;
  launch |= other.launch;
  arrays |= other.arrays;
  variables.insert(other.variables.begin(), other.variables.end());
  return *this;
}

DataFlow::DataFlow(const Node& root, const Node& entry) {
  find_functions(root, entry);
  find_arrays();
  do {
    grew_ = false;
    for (const Node* function : functions) {
      function_ = function;
      conditions_ = exits_[function];
      returned_ = {};
      evaluate(*function->body());
    }
  } while (grew_);
}

void DataFlow::find_functions(const Node& root, const Node& entry) {
  for_each_node(root, [&](const Node& node) {
    if (node.is(NodeKind::variable) || node.is(NodeKind::parameter) || node.is(NodeKind::field))
      declarations_[node.id] = &node;
  });
  // A call names the declaration before it, and any of them may be the definition.
  std::map<std::uint64_t, std::uint64_t> first;
  std::map<std::uint64_t, const Node*> definitions;
  for (const Node& node : root.children)
    if (node.is(NodeKind::function)) {
      first[node.id] = first.contains(node.refers_to) ? first[node.refers_to] : node.id;
      if (node.body() != nullptr && node.is_in_text)
        definitions[first[node.id]] = &node;
    }
  for (const auto& [id, first_id] : first)
    if (definitions.contains(first_id))
      declarations_[id] = definitions[first_id];
  functions = {&entry};
  for (std::size_t i = 0; i < functions.size(); ++i)
    for_each_node(*functions[i], [&](const Node& node) {
      if (node.is(NodeKind::closure))
        throw NotObserved("it has a block");
      const Node* called = node.is(NodeKind::call) ? declaration_of(node.callee()) : nullptr;
      if (called != nullptr && std::ranges::count(functions, called) == 0)
        functions.push_back(called);
    });
}

void DataFlow::find_arrays() {
  for_each_node(entry(), [&](const Node& node) {
    const bool is_argument = node.is(NodeKind::parameter) && node.parent == &entry() &&
                             (is_pointer(node.plain_type) || is_image(node.plain_type));
    if (!is_argument && !(node.is(NodeKind::variable) && space_of(node.plain_type) == Space::local))
      return;
    if (arrays.size() == most_arrays)
      throw NotObserved(fmt::format("it has over {} arrays", most_arrays));
    if (is_argument)
      contents_[&node].arrays = ArraySet{1} << arrays.size();
    arrays.push_back(&node);
  });
}

Dependence DataFlow::found_in(const Dependences& known, const Node& node) {
  const auto found = known.find(&node);
  return found == known.end() ? Dependence{} : found->second;
}

const Node* DataFlow::declaration_of(const Node& reference) const {
  const auto found = declarations_.find(reference.refers_to);
  return found == declarations_.end() ? nullptr : found->second;
}

std::optional<BuiltIn> DataFlow::built_in_of(const Node& node) const {
  if (!node.is(NodeKind::call) || declaration_of(node.callee()) != nullptr)
    return std::nullopt;
  return built_in_named(node.callee().name);
}

bool DataFlow::reaches(const Node& node, const std::function<bool(const Node&)>& holds) const {
  std::set<const Node*> seen;
  const std::function<bool(const Node&)> here_or_called = [&](const Node& some) {
    const Node* called = some.is(NodeKind::call) ? declaration_of(some.callee()) : nullptr;
    return holds(some) ||
           (called != nullptr && seen.insert(called).second && any_node(*called->body(), here_or_called));
  };
  return any_node(node, here_or_called);
}

void DataFlow::grow(Dependence& known, const Dependence& more) {
  const Dependence before = known;
  grew_ |= (known |= more) != before;
}

Dependence DataFlow::evaluate(const Node& node) {
  controls_[&node] |= conditions_ | returned_ | broke_ | continued_;
  return values_[&node] |= evaluate_kind(node);
}

Dependence DataFlow::evaluate_under(const Dependence& condition, const Node& node) {
  const Dependence outer = std::exchange(conditions_, conditions_ | condition.without_targets());
  Dependence value = evaluate(node);
  conditions_ = outer;
  return value;
}

Dependence DataFlow::evaluate_children(const Node& node) {
  Dependence all;
  for (const Node& child : node.children) {
    const Dependence value = evaluate(child);
    // An offset that was made from another pointer leads into no other array.
    all |= node.is(NodeKind::binary) && is_pointer(node.plain_type) && !is_pointer(child.plain_type)
               ? value.without_targets()
               : value;
  }
  return all;
}

Dependence DataFlow::evaluate_kind(const Node& node) {
  using enum NodeKind;
  const std::vector<Node>& parts = node.children;
  if (node.is_lvalue)
    return node.plain_type.ends_with(']') ? Dependence{}
                                          : touch(node, nullptr, AccessKind::load, locate(node));
  switch (node.kind) {
    case unevaluated: return {};
    case NodeKind::address_of:
    case decay: return parts[0].is_lvalue ? locate(parts[0]) : evaluate(parts[0]);
    case assignment: {
      Dependence value = evaluate(parts[1]);
      touch(parts[0], nullptr, AccessKind::store, locate(parts[0]), value);
      return value;
    }
    case compound_assignment:
    case increment: {
      const Dependence value = parts.size() > 1 ? evaluate(parts[1]).without_targets() : Dependence{};
      return value | touch(parts[0], nullptr, AccessKind::update, locate(parts[0]), value);
    }
    case variable: grow(contents_[&node], evaluate_children(node)); return {};
    case conditional:
    case if_statement:
    case switch_statement: {
      const Dependence outer_break = broke_;
      const Dependence condition = evaluate(parts[0]).without_targets();
      Dependence value = condition;
      for (std::size_t i = 1; i < parts.size(); ++i)
        value |= evaluate_under(condition, parts[i]);
      if (node.is(switch_statement))
        broke_ = outer_break;
      return value;
    }
    case for_loop:
    case while_loop:
    case do_loop: evaluate_loop(node); return {};
    case return_statement:
      grow(contents_[function_], evaluate_children(node) | controls_[&node]);
      returned_ |= controls_[&node];
      return {};
    case goto_statement:  // It may lead anywhere in its function.
      grow(exits_[function_], controls_[&node]);
      steering |= controls_[&node].data;
      return {};
    case break_statement: broke_ |= controls_[&node]; return {};
    case continue_statement: continued_ |= controls_[&node]; return {};
    case assembly: {
      const Dependence operands = evaluate_children(node);
      if (operands.arrays != 0)
        throw NotObserved("its inline assembly is given an address");
      for (const Node& operand : parts)
        if (operand.is_lvalue)
          touch(operand, nullptr, AccessKind::update, locate(operand), operands | Dependence{.launch = true});
      return {};
    }
    case call: return evaluate_call(node);
    default: return evaluate_children(node);
  }
}

void DataFlow::evaluate_loop(const Node& loop) {
  const bool is_for = loop.is(NodeKind::for_loop);
  const Node& condition = loop.children[is_for ? 2 : loop.is(NodeKind::do_loop) ? 1 : 0];
  if (is_for)
    evaluate(loop.children[0]);
  const Dependence outer_break = broke_;
  const Dependence outer_continue = continued_;
  grow(exits_[&loop], evaluate_under(exits_[&loop], condition).without_targets());
  evaluate_under(exits_[&loop], *loop.body());
  continued_ = outer_continue;
  if (is_for)
    evaluate_under(exits_[&loop], loop.children[3]);
  if (any_node(*loop.body(), [](const Node& node) {
        return node.is(NodeKind::break_statement) || node.is(NodeKind::return_statement);
      }))
    grow(exits_[&loop], broke_ | returned_);
  broke_ = outer_break;
  steering |= exits_[&loop].data;
}

Dependence DataFlow::evaluate_call(const Node& call) {
  const Node* called = declaration_of(call.callee());
  if (called == nullptr)
    return evaluate_built_in(call);
  grow(exits_[called], controls_[&call]);
  auto argument = call.children.begin() + 1;
  for (const Node& parameter : called->children)
    if (parameter.is(NodeKind::parameter) && argument != call.children.end()) {
      const Dependence value = evaluate(*argument++);
      grow(contents_[&parameter], value);
    }
  return contents_[called];
}

Dependence DataFlow::evaluate_built_in(const Node& call) {
  const BuiltIn built_in = built_in_named(call.callee().name);
  if (built_in == BuiltIn::image_read || built_in == BuiltIn::image_write)
    return evaluate_image_access(call,
                                 built_in == BuiltIn::image_read ? AccessKind::load : AccessKind::store);
  const Dependence given = evaluate_children(call);
  Dependence result = built_in == BuiltIn::hint ? given : given.without_targets();
  result.launch |= built_in == BuiltIn::global_index || built_in == BuiltIn::group_index ||
                   built_in == BuiltIn::collective;
  for (std::size_t i = 1; i < call.children.size() && built_in != BuiltIn::hint; ++i) {
    if (is_image(call.children[i].plain_type) && !call.callee().name.starts_with("get_image_"))
      throw NotObserved(
          fmt::format("it gives an image to {}, whose accesses clsweep does not know", call.callee().name));
    if (!is_pointer(call.children[i].plain_type))
      continue;
    const Node& argument = before_made_generic(call.children[i]);
    Dependence address = values_[&argument];
    AccessKind kind = AccessKind::update;
    if (built_in == BuiltIn::vector_load || built_in == BuiltIn::vector_store) {
      address |= values_[&call.children[i - 1]].without_targets();
      kind = built_in == BuiltIn::vector_load ? AccessKind::load : AccessKind::store;
    } else if (built_in == BuiltIn::group_copy) {
      address |= given.without_targets();
      kind = i == 1 ? AccessKind::store : AccessKind::load;
    } else if (built_in == BuiltIn::second_result) {
      kind = AccessKind::store;
    } else if (built_in == BuiltIn::atomic) {
      kind = i == 1 ? AccessKind::atomic : AccessKind::update;
    } else if (address.arrays != 0) {
      throw NotObserved(
          fmt::format("it gives an address to {}, whose accesses clsweep does not know", call.callee().name));
    }
    result |= touch(argument, &call, kind, address, result).without_targets();
  }
  return result;
}

Dependence DataFlow::evaluate_image_access(const Node& call, AccessKind kind) {
  const Dependence given = evaluate_children(call).without_targets();
  const Node& image = call.children.at(1);
  const Node& coordinates = coordinates_in(call);
  if (&call.children.back() - &coordinates != (kind == AccessKind::store ? 1 : 0))
    throw NotObserved(
        fmt::format("it calls {} with a mipmap's level or a sample's number", call.callee().name));
  return touch(image, &call, kind, values_[&image] | values_[&coordinates].without_targets(), given)
      .without_targets();
}

Dependence DataFlow::locate(const Node& lvalue) {
  using enum NodeKind;
  controls_[&lvalue] |= conditions_ | returned_ | broke_ | continued_;
  if (lvalue.is(reference)) {
    const Node* declared = declaration_of(lvalue);
    if (declared == nullptr || declared->is(function))
      return {};
    if (space_of(declared->plain_type) == Space::private_)
      return {.variables = {declared}};
    const auto array = std::ranges::find(arrays, declared);
    return {.arrays = array == arrays.end() ? program_scope : ArraySet{1} << (array - arrays.begin())};
  }
  if (lvalue.is(string))
    return {.arrays = program_scope};
  if (!lvalue.is(parentheses) && !lvalue.is(cast) && !lvalue.is(member) && !lvalue.is(swizzle) &&
      !lvalue.is(subscript) && !lvalue.is(dereference)) {
    grow(contents_[&lvalue], evaluate_children(lvalue));  // A compound literal is a variable with no name.
    return {.variables = {&lvalue}};
  }
  Dependence address;
  for (const Node& part : lvalue.children) {
    const bool is_whole = part.is_lvalue && &part == &lvalue.children.front();
    const Dependence value = is_whole ? locate(part) : evaluate(part);
    address |= is_whole || is_pointer(part.plain_type) ? value : value.without_targets();
  }
  return address;
}

Dependence DataFlow::touch(const Node& at, const Node* call, AccessKind kind, const Dependence& address,
                           const Dependence& value) {
  const Dependence control = conditions_ | returned_ | broke_ | continued_;
  const Space space = call == nullptr           ? space_of(at.plain_type)
                      : is_image(at.plain_type) ? Space::global
                                                : space_of(pointee_of(at.plain_type));
  const Dependence stored = value | control | address.without_targets();
  Dependence found = address.without_targets();
  steering |= address.data;
  const auto use = [&](const Node* object) {
    if (kind != AccessKind::load)
      grow(contents_[object], stored);
    found |= contents_[object];
  };
  for (const Node* variable : address.variables) {
    use(variable);
    if (kind != AccessKind::load)
      assigned_[at.parent].variables.insert(variable);
  }
  if (space == Space::private_ || (address.arrays == 0 && !address.variables.empty()) ||
      address.arrays == program_scope)
    return found;
  Access& access = accesses[&at];
  access = {call, kind, space, access.address | address, access.control | control};
  // A pointer that came from memory may lead anywhere.
  const ArraySet reached = address.arrays != 0 ? address.arrays : ~program_scope;
  found.data |= reached;
  // What is loaded may have been stored by the kernel.
  for (std::size_t i = 0; i < arrays.size(); ++i)
    if ((reached >> i & 1) != 0) {
      if (kind != AccessKind::load)
        grow(stored_[i], stored);
      found |= stored_[i];
    }
  return found;
}

}  // namespace clsweep
