#include "kernel/source/launch_use.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "base/text.hpp"
#include "kernel/source/fold_use.hpp"
#include "kernel/source/types.hpp"

namespace clsweep {
namespace {

using enum NodeKind;

// A product of indices of the launch in one dimension, or a sum of such, as "get_group_id*get_local_size".
struct IndexFormula {
  std::string text;
  std::string dimension;
  bool lacks_offset = false;  // It is the global index less the global offset, which every launch shares.
};

// Atomics that commute among themselves have one name. Nothing for those whose order shows in the result.
std::optional<std::string> commuting_family(std::string_view function) {
  for (const char* operation : {"add", "sub", "inc", "dec"})
    if (function.find(fmt::format("_{}", operation)) != function.npos)
      return "add";
  for (const char* operation : {"min", "max", "and", "or", "xor"})
    if (function.find(fmt::format("_{}", operation)) != function.npos)
      return operation;
  return std::nullopt;
}

bool is_statement_of_its_own(const Node& expression) {
  const Node& parent = *expression.parent;
  if (parent.is(parentheses) || (parent.is(cast) && parent.plain_type == "void"))
    return is_statement_of_its_own(parent);
  // A block with a type is an expression.
  return (parent.is(block) && parent.parent->type.empty() != parent.parent->is(function)) ||
         (parent.is(if_statement) && &expression != &parent.children.front()) ||
         (parent.is_loop() && &expression == parent.body());
}

class LaunchReader {
 public:
  LaunchReader(const ParsedSource& source, const DataFlow& flow) : source_(source), flow_(flow) {
    anywhere([&](const Node& node) {
      if (node.is(reference))
        references_[flow.declaration_of(node)].push_back(&node);
      assigned_.merge(flow.assigned_by(node));
      return false;
    });
  }

  LaunchAnalysis read() {
    LaunchUse use;
    anywhere([&](const Node& node) {
      if (is_index(node) && node.children.size() > 1)
        use.dimensions =
            std::max(use.dimensions, 1 + number_from<std::size_t>(node.children[1].bare().name).value_or(0));
      use.asks_for_its_size |= node.name == "get_global_size" || node.name == "get_num_groups";
      use.orders_sub_groups |= node.is(reference) && node.name.ends_with("sub_group_barrier");
      return false;
    });
    const bool sees_order = anywhere([&](const Node& node) { return is_atomic_whose_order_shows(node); });
    const bool is_opaque =
        sees_order || anywhere([](const Node& node) { return node.is(assembly) || node.is(goto_statement); });
    const bool shares = calls(BuiltIn::collective) || calls(BuiltIn::group_copy) ||
                        std::ranges::any_of(flow_.accesses, [&](const auto& one) {
                          return (one.second.address.arrays & local_arrays()) != 0;
                        });
    use.orders_groups = anywhere([&](const Node& node) {
                          return is_atomic_whose_order_shows(node) &&
                                 (flow_.value_of(node.children[1]).arrays & ~local_arrays()) != 0;
                        }) &&
                        (calls(BuiltIn::fence) || calls(BuiltIn::barrier) ||
                         anywhere([](const Node& node) { return node.name.ends_with("_explicit"); }));
    const Indices indices = indices_in(*flow_.entry().body(), Aliases::followed);
    use.sees_its_group = is_opaque || shares || calls(BuiltIn::barrier) ||
                         std::ranges::any_of(indices, [](const std::string& index) {
                           return !index.starts_with("get_global_");
                         });
    for (const auto& [node, access] : flow_.accesses)
      if (access.address.data != 0 || access.control.data != 0)
        use.irregular |= access.address.arrays;
    use.has_tasks = !is_opaque && !shares && find_tasks(*flow_.entry().body()) &&
                    !has_a_barrier_among_tasks() && races_would_show(use.irregular);
    use.may_fold = !is_opaque && only_folds(source_, flow_);
    return {use, use.has_tasks ? tasks_ : std::vector<KernelTask>{}};
  }

 private:
  using Indices = std::set<std::string>;
  enum class Aliases { followed, left };

  bool anywhere(const std::function<bool(const Node&)>& holds) const {
    return flow_.reaches(*flow_.entry().body(), holds);
  }
  [[nodiscard]] bool calls(BuiltIn some) const {
    return anywhere([&](const Node& node) { return flow_.built_in_of(node) == some; });
  }
  [[nodiscard]] bool is_index(const Node& node) const {
    return flow_.built_in_of(node) == BuiltIn::global_index ||
           flow_.built_in_of(node) == BuiltIn::group_index;
  }
  [[nodiscard]] bool has_access(const Node& root) const {
    return flow_.reaches(root, [&](const Node& node) { return flow_.accesses.contains(&node); });
  }

  [[nodiscard]] ArraySet local_arrays() const {
    ArraySet local = 0;
    for (std::size_t i = 0; i < flow_.arrays.size(); ++i)
      if (const Node& array = *flow_.arrays[i];
          array.is(variable) || space_of(pointee_of(array.plain_type)) == Space::local)
        local |= ArraySet{1} << i;
    return local;
  }

  [[nodiscard]] bool is_atomic_whose_order_shows(const Node& node) const {
    if (flow_.built_in_of(node) != BuiltIn::atomic)
      return false;
    const auto family = commuting_family(node.callee().name);
    const ArraySet arrays = flow_.value_of(node.children[1]).arrays;
    return !family || !is_statement_of_its_own(node) ||
           std::ranges::any_of(flow_.accesses, [&](const auto& one) {
             const Access& other = one.second;
             return other.kind == AccessKind::atomic && (other.address.arrays & arrays) != 0 &&
                    commuting_family(other.call->callee().name) != family;
           });
  }

  // What a variable that never changes was given, if that is such a formula.
  [[nodiscard]] std::optional<IndexFormula> formula_in(const Node* declared) const {
    if (declared == nullptr || !declared->is(variable) || declared->children.empty() ||
        assigned_.contains(declared) || any_node(declared->children.front(), [&](const Node& node) {
          return node.refers_to == declared->id;
        }))
      return std::nullopt;
    return formula_of(declared->children.front(), Aliases::followed);
  }

  [[nodiscard]] std::optional<IndexFormula> formula_of(const Node& node, Aliases aliases) const {
    if (node.plain_type.ends_with("int") ==
        node.plain_type.ends_with("long"))  // A narrower type may lose it.
      return std::nullopt;
    if (node.is(parentheses) || node.is(cast))
      return formula_of(node.children.back(), aliases);
    if (node.is(reference) && aliases == Aliases::followed)
      return formula_in(flow_.declaration_of(node));
    if (is_index(node) && node.children.size() == 2 && node.children[1].bare().is(integer))
      return IndexFormula{node.callee().name, node.children[1].bare().name};
    if (!node.is(binary) || (node.name != "*" && node.name != "+"))
      return std::nullopt;
    const auto left = formula_of(node.children[0], aliases);
    const auto right = left ? formula_of(node.children[1], aliases) : std::nullopt;
    if (!right || left->dimension != right->dimension)
      return std::nullopt;
    const std::string text =
        std::min(left->text, right->text) + node.name + std::max(left->text, right->text);
    if (text == "get_group_id*get_local_size")
      return IndexFormula{text, left->dimension};
    if (text == "get_group_id*get_local_size+get_local_id" && node.name == "+")
      return IndexFormula{"get_global_id", left->dimension, true};
    return text == "get_local_size*get_num_groups"
               ? std::optional{IndexFormula{"get_global_size", left->dimension}}
               : std::nullopt;
  }

  // The indices of the launch that are used. group * size + local counts as the global index, and where
  // aliases are followed, a variable that only names an index is no use of it.
  void gather_indices(const Node& node, Aliases aliases, Indices& indices,
                      std::set<const Node*>& seen) const {
    if (node.is(unevaluated) || (aliases == Aliases::followed && formula_in(&node)))
      return;
    if (const auto formula = formula_of(node, aliases)) {
      for (const std::string& factor : split(formula->text, "*"))
        indices.insert(fmt::format("{}({})", factor, formula->dimension));
      return;
    }
    if (is_index(node))
      for (const char* dimension : {"0", "1", "2"})
        indices.insert(fmt::format("{}({})", node.callee().name, node.children.size() > 1 ? dimension : ""));
    if (const Node* called = node.is(call) ? flow_.declaration_of(node.callee()) : nullptr;
        called != nullptr && seen.insert(called).second)
      gather_indices(*called->body(), aliases, indices, seen);
    for (const Node& child : node.children)
      gather_indices(child, aliases, indices, seen);
  }

  [[nodiscard]] Indices indices_in(const Node& node, Aliases aliases) const {
    Indices indices;
    std::set<const Node*> seen;
    gather_indices(node, aliases, indices, seen);
    return indices;
  }

  // As `float alpha = factors[0];`, which is the same in every work-item of every launch.
  [[nodiscard]] bool only_loads_the_same_everywhere(const Node& statement) const {
    return !flow_.reaches(statement, [&](const Node& node) {
      const auto access = flow_.accesses.find(&node);
      return access != flow_.accesses.end() &&
             (access->second.kind != AccessKind::load || access->second.address.launch ||
              access->second.control.launch || !statement.contains(node));
    });
  }

  // The smaller the tasks, the fewer indices they depend on, and the more launches have the same ones.
  bool find_tasks(const Node& statement) {
    if (only_loads_the_same_everywhere(statement))
      return true;
    const std::size_t earlier = tasks_.size();
    const std::span parts{statement.children};
    if (statement.is(block)) {
      const auto failed = std::ranges::find_if_not(parts, [&](const Node& part) { return find_tasks(part); });
      if (failed == parts.end())
        return true;
      // The rest of the block, from late enough to leave out the making of indices and early enough to hold
      // its data.
      for (auto rest = parts.subspan(static_cast<std::size_t>(failed - parts.begin()));;
           rest = parts.last(rest.size() + 1)) {
        while (tasks_.size() > earlier && tasks_.back().first->begin >= rest.front().begin)
          tasks_.pop_back();
        if (add_task(rest))
          return true;
        if (rest.size() == parts.size())
          return false;
      }
    }
    if (statement.is(if_statement) || statement.is_loop() || statement.is(attributed)) {
      const auto is_settled = [&](const Node& part) {
        const bool is_body = statement.is_loop() ? &part == statement.body() : &part != &parts.front();
        return is_body ? find_tasks(part) : !has_access(part);
      };
      if (std::ranges::all_of(parts, is_settled))
        return true;
      tasks_.resize(earlier);
    }
    return !statement.is(declarations) && add_task({&statement, 1});
  }

  // One that is declared outside, but is first given its value inside, and is used nowhere else.
  [[nodiscard]] bool is_temporary_of(const KernelTask& task, const Node& declared) const {
    const std::vector<const Node*>& uses = references_.at(&declared);
    const Node& first = *uses.front()->parent;
    const bool always_runs = first.parent == task.first->parent || &first == task.first ||
                             (first.parent->is(for_loop) && first.parent->parent == task.first->parent &&
                              &first == first.parent->children.data());
    return first.is(assignment) && uses.front() == first.children.data() && always_runs &&
           (uses.size() == 1 || !first.contains(*uses[1])) &&
           std::ranges::all_of(uses, [&](const Node* use) { return task.contains(*use); });
  }

  bool add_task(std::span<const Node> statements) {
    KernelTask task{&statements.front(), &statements.back()};
    if (flow_.control_of(statements.front()).data != 0)
      return false;
    std::set<const Node*> outer;
    for (const Node& statement : statements) {
      task.indices.merge(indices_in(statement, Aliases::left));
      for_each_node(statement, [&](const Node& node) {
        const Node* declared = node.is(reference) ? flow_.declaration_of(node) : nullptr;
        if (declared != nullptr && !declared->is(function) && !is_sampler(declared->plain_type) &&
            space_of(declared->plain_type) == Space::private_ && !task.contains(*declared))
          outer.insert(declared);
      });
    }
    for (const Node* declared : outer) {
      if (is_temporary_of(task, *declared) || (declared->is(parameter) && !assigned_.contains(declared)))
        continue;
      const Dependence contents = flow_.contents_of(*declared);
      const bool has_value = declared->is(parameter) || !declared->children.empty() ||
                             !task.contains(*references_.at(declared).front());
      if (!has_value || (contents.data != 0 && contents.launch) || !contents.variables.empty())
        return false;
      task.reads_outer_data |= contents.data != 0;
      if (contents.data == 0)
        task.variables.push_back(declared);
    }
    std::ranges::sort(task.variables, {}, &Node::begin);
    tasks_.push_back(task);
    return true;
  }

  // It is only ever set to the global index, or stepped by the global size, so no two work-items give it one
  // value.
  [[nodiscard]] bool takes_each_value_once(const Node& index) const {
    // Under a global offset, the two ways to write the index give one value to two work-items.
    std::set<bool> ways;
    const auto is = [&](const Node& value, std::string_view function) {
      const auto formula = formula_of(value, Aliases::followed);
      if (formula && function == "get_global_id")
        ways.insert(formula->lacks_offset);
      return formula && formula->text == function && formula->dimension == "0" && ways.size() < 2;
    };
    const auto sets_it_otherwise = [&](const Node& node) {
      return flow_.assigned_by(node).contains(&index) &&
             !(node.is(assignment) && is(node.children[1], "get_global_id")) &&
             !(node.is(compound_assignment) && node.name == "+=" && is(node.children[1], "get_global_size"));
    };
    return index.is(variable) && (index.children.empty() || is(index.children.front(), "get_global_id")) &&
           !anywhere(sets_it_otherwise);
  }

  // Which tasks such a barrier puts before which depends on the launch.
  [[nodiscard]] bool has_a_barrier_among_tasks() const {
    return anywhere([&](const Node& node) {
      return flow_.built_in_of(node) == BuiltIn::barrier &&
             (node.parent != flow_.entry().body() ||
              std::ranges::any_of(tasks_, [&](const KernelTask& task) { return task.contains(node); }));
    });
  }

  // Whether an element belongs to one task alone: its index is the only one that the task has.
  [[nodiscard]] bool is_own_element(const Node& element, const KernelTask& task) const {
    const Node& lvalue = element.is(swizzle) || element.is(member) ? element.children.front() : element;
    if (!lvalue.is(subscript) || !task.contains(lvalue))
      return false;
    const Node* array = flow_.declaration_of(lvalue.children[0].bare());
    const Node& index = lvalue.children[1].bare();
    const Node* declared = flow_.declaration_of(index);
    const bool is_the_variable =
        task.indices.empty() && task.variables == std::vector{declared} && takes_each_value_once(*declared) &&
        std::none_of(task.first, task.last + 1, [&](const Node& statement) {
          return any_node(statement,
                          [&](const Node& node) { return flow_.assigned_by(node).contains(declared); });
        });
    const bool is_the_index = task.variables.empty() && source_.text_of(index) == "get_global_id(0)" &&
                              task.indices == Indices{"get_global_id(0)"};
    const bool is_narrowed = any_node(lvalue.children[1], [](const Node& node) {
      return node.plain_type.ends_with("char") || node.plain_type.ends_with("short");
    });
    return array != nullptr && array->is(parameter) && !assigned_.contains(array) && !is_narrowed &&
           (is_the_variable || is_the_index);
  }

  // One launch shows every race that any data could, unless the data decides on an access to what is written.
  [[nodiscard]] bool races_would_show(ArraySet irregular) const {
    for (std::size_t i = 0; i < flow_.arrays.size(); ++i) {
      std::vector<std::pair<const Node*, AccessKind>> uses;
      for (const auto& [node, access] : flow_.accesses)
        if (access.address.arrays == 0 || (access.address.arrays >> i & 1) != 0)
          uses.emplace_back(node, access.kind);
      const auto are_all = [&](AccessKind kind) {
        return std::ranges::all_of(uses, [&](const auto& use) { return use.second == kind; });
      };
      const auto owns_them = [&](const KernelTask& task) {
        return std::ranges::all_of(uses, [&](const auto& use) { return is_own_element(*use.first, task); });
      };
      if ((irregular >> i & 1) != 0 && !are_all(AccessKind::load) && !are_all(AccessKind::atomic) &&
          std::ranges::none_of(tasks_, owns_them))
        return false;
    }
    return true;
  }

  const ParsedSource& source_;
  const DataFlow& flow_;
  std::map<const Node*, std::vector<const Node*>>
      references_;  // To each declaration, in the order of the text.
  std::set<const Node*> assigned_;
  std::vector<KernelTask> tasks_;
};

}  // namespace

LaunchAnalysis analyse_launch(const ParsedSource& source, const DataFlow& flow) {
  return LaunchReader{source, flow}.read();
}

}  // namespace clsweep
