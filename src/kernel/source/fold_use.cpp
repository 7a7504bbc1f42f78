#include "kernel/source/fold_use.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace clsweep {
namespace {

using enum NodeKind;

enum class Operation { sum, extreme };

// A statement that folds a term into a total, and its uses of that total.
struct FoldStep {
  Operation operation;
  std::size_t uses;
};

class FoldReader {
 public:
  FoldReader(const ParsedSource& source, const DataFlow& flow) : source_(source), flow_(flow) {
    for (const auto& [node, access] : flow.accesses)
      local_arrays_ |= access.space == Space::local ? access.address.arrays : 0;
    for_each_node(flow.entry(), [&](const Node& loop) {
      if (loop.is_loop())
        for_each_node(*loop.body(), [&](const Node& node) {
          for (const Node* declared : flow.assigned_by(node))
            if (!loop.contains(*declared) && flow.contents_of(*declared).data != 0 &&
                !is_set_afresh(*loop.body(), *declared))
              totals_.insert(declared);
        });
    });
  }

  // As in `a[i] > 1000 ? a[i] / get_num_groups(0) : a[i]`, which most data would hide.
  [[nodiscard]] bool mixes_launch_with_data(const Node& node) const {
    const Dependence value = flow_.value_of(node);
    if (!value.launch || value.data != 0 || node.type.empty() || is_pointer(node.plain_type))
      return false;
    for (const Node* outer = node.parent; outer != nullptr && !outer->type.empty(); outer = outer->parent) {
      if (flow_.accesses.contains(outer) || flow_.built_in_of(*outer) == BuiltIn::vector_load)
        return false;
      // Real coordinates also weigh the texels.
      if (flow_.built_in_of(*outer) == BuiltIn::image_read)
        return !coordinates_in(*outer).plain_type.starts_with("int");
      if (outer->is(conditional) && flow_.control_of(node).data == 0 &&
          flow_.value_of(outer->children.front()).data == 0)
        return false;  // A guard.
    }
    const Node& user = *node.parent;
    const bool is_own_call = user.is(call) && !flow_.built_in_of(user);
    return flow_.control_of(node).data != 0 ||
           (!user.type.empty() && !is_own_call && flow_.value_of(user).data != 0);
  }

  // In a loop over the launch, the data may not end the loop, and what lasts from one round to the next must
  // be a total.
  [[nodiscard]] bool carries_more_than_totals(const Node& loop) const {
    if (!loop.is_loop() || !flow_.control_of(*loop.body()).launch)
      return false;
    const Node* outer = loop.parent;
    while (!outer->is_loop() && !outer->is(function))
      outer = outer->parent;
    if (flow_.control_of(*loop.body()).data != 0 &&
        !(outer->is_loop() && flow_.control_of(*outer->body()).launch))
      return true;
    while (!outer->is(function))
      outer = outer->parent;
    std::set<const Node*> carried;
    std::ignore = flow_.reaches(
        *loop.body(), [&](const Node& node) { return carried.merge(flow_.assigned_by(node)), false; });
    const auto picks_terms = [&](const Node& node) { return picks_terms_by_launch(node, loop); };
    return any_node(*loop.body(), picks_terms) || std::ranges::any_of(carried, [&](const Node* declared) {
             const bool outlives_a_round = !loop.body()->contains(*declared) &&
                                           (outer->contains(*declared) || flow_.entry().contains(*declared));
             return outlives_a_round && flow_.contents_of(*declared).data != 0 &&
                    !is_set_afresh(*loop.body(), *declared) && !is_a_total(*loop.body(), *declared);
           });
  }

  // As `fmin(total, 65504)` or `total > 1000`, or a total that wraps: how far one gets depends on the launch.
  [[nodiscard]] bool bounds_a_total(const Node& node) const {
    const auto is_total = [&](const Node& operand) {
      return any_node(operand,
                      [&](const Node& part) {
                        return part.is(reference) && totals_.contains(flow_.declaration_of(part));
                      }) ||
             (flow_.value_of(operand).data & local_arrays_) != 0;
    };
    const auto is_limit = [&](const Node& operand) { return flow_.value_of(operand).data == 0; };
    const std::set<std::string> choices{"<", ">", "<=", ">=", "min", "max", "fmin", "fmax", "clamp", "step"};
    const auto operands = std::span{node.children}.subspan(node.is(call) ? 1 : 0);
    if (node.is(compound_assignment) && is_total(operands[0]) &&
        (node.plain_type.ends_with("char") || node.plain_type.ends_with("short")))
      return true;
    return (node.is(call) || node.is(binary)) &&
           choices.contains(node.is(call) ? node.callee().name : node.name) &&
           std::ranges::any_of(operands, is_total) && std::ranges::any_of(operands, is_limit);
  }

 private:
  // As `if (get_local_id(0) == 0) total += ...`. A guard may use the loop's own index, and in a test of its
  // bound anything.
  [[nodiscard]] bool picks_terms_by_launch(const Node& branch, const Node& loop) const {
    const auto assigns_in = [&](const Node& root, const auto& is_it) {
      return any_node(root,
                      [&](const Node& node) { return std::ranges::any_of(flow_.assigned_by(node), is_it); });
    };
    const auto is_data = [&](const Node* declared) { return flow_.contents_of(*declared).data != 0; };
    if ((!branch.is(if_statement) && !branch.is(switch_statement) && !branch.is(conditional)) ||
        !(assigns_in(branch, is_data) || flow_.value_of(branch).data != 0) ||
        !any_node(*loop.body(), [&](const Node& node) {
          return flow_.accesses.contains(&node) && flow_.accesses.at(&node).space != Space::local;
        }))
      return false;
    bool has_own_index = false;
    bool has_other_index = false;
    const Node& test = branch.children.front().bare();
    for_each_node(test, [&](const Node& node) {
      const Node* declared = node.is(reference) ? flow_.declaration_of(node) : nullptr;
      const bool is_own =
          declared != nullptr &&
          (loop.contains(*declared) || assigns_in(loop, [&](const Node* one) { return one == declared; }));
      has_own_index |= is_own;
      has_other_index |= (node.is(call) || (declared != nullptr && !is_own)) && flow_.value_of(node).launch &&
                         flow_.value_of(node).data == 0;
    });
    const bool is_bound = test.is(binary) && (test.name == "<" || test.name == ">=") &&
                          !flow_.value_of(test.children[1]).launch;
    return has_other_index && !(has_own_index && is_bound);
  }

  [[nodiscard]] bool names(const Node& node, const Node& total) const {
    return node.bare().is(reference) && node.bare().refers_to == total.id;
  }

  [[nodiscard]] std::size_t uses_in(const Node& root, const Node& total) const {
    std::size_t uses = 0;
    for_each_node(root,
                  [&](const Node& node) { uses += node.is(reference) && names(node, total) ? 1U : 0U; });
    return uses;
  }

  // The first statement of the round that names it gives it a value.
  [[nodiscard]] bool is_set_afresh(const Node& body, const Node& declared) const {
    const auto first = std::ranges::find_if(
        body.children, [&](const Node& statement) { return uses_in(statement, declared) > 0; });
    return body.is(block) && first != body.children.end() && first->is(assignment) &&
           names(first->children[0], declared) && uses_in(*first, declared) == 1 &&
           std::any_of(first + 1, body.children.end(),
                       [&](const Node& statement) { return uses_in(statement, declared) > 0; });
  }

  [[nodiscard]] bool is_added_to(const Node& sum, const Node& total) const {
    const Node& node = sum.bare();
    if (node.is(call) && (node.callee().name == "fma" || node.callee().name == "mad"))
      return is_added_to(node.children.back(), total);
    return names(node, total) || (node.is(binary) && (node.name == "+" || node.name == "-") &&
                                  (is_added_to(node.children[0], total) ||
                                   (node.name == "+" && is_added_to(node.children[1], total))));
  }

  // As `term > total`.
  [[nodiscard]] bool compares(const Node& condition, const Node& total, const Node& term) const {
    const Node& test = condition.bare();
    const auto are = [&](const Node& one, const Node& other) {
      return names(one, total) && source_.text_of(other.bare()) == source_.text_of(term.bare());
    };
    return test.is(binary) &&
           (test.name == "<" || test.name == ">" || test.name == "<=" || test.name == ">=") &&
           (are(test.children[0], test.children[1]) || are(test.children[1], test.children[0]));
  }

  [[nodiscard]] std::optional<FoldStep> step_at(const Node& change, const Node& total) const {
    if (!change.type.empty() && !change.parent->type.empty())  // Its value is used.
      return std::nullopt;
    if (change.is(increment) ||
        (change.is(compound_assignment) && (change.name == "+=" || change.name == "-=")))
      return FoldStep{Operation::sum, 1};
    if (!change.is(assignment))
      return std::nullopt;
    const Node& value = change.children[1].bare();
    const std::vector<Node>& parts = value.children;
    if (is_added_to(value, total))
      return FoldStep{Operation::sum, 2};
    const std::set<std::string> extremes{"min", "max", "fmin", "fmax"};
    if (value.is(call) && extremes.contains(value.callee().name) &&
        (names(parts[1], total) || names(parts[2], total)))
      return FoldStep{Operation::extreme, 2};
    if (value.is(conditional) && parts.size() == 3 &&
        ((names(parts[1], total) && compares(parts[0], total, parts[2])) ||
         (names(parts[2], total) && compares(parts[0], total, parts[1]))))
      return FoldStep{Operation::extreme, 3};
    const Node* branch = change.parent->is(block) && change.parent->children.size() == 1
                             ? change.parent->parent
                             : change.parent;
    if (branch->is(if_statement) && branch->children.size() == 2 &&
        compares(branch->children[0], total, value))
      return FoldStep{Operation::extreme, 2};
    return std::nullopt;
  }

  // Terms are folded into it in one way, and nothing else looks at it.
  [[nodiscard]] bool is_a_total(const Node& body, const Node& total) const {
    std::set<Operation> operations;
    std::size_t uses = 0;
    const bool has_other_change = flow_.reaches(body, [&](const Node& node) {
      if (!flow_.assigned_by(node).contains(&total))
        return false;
      const auto step = body.contains(node) && uses_in(node.children.front(), total) == 1
                            ? step_at(node, total)
                            : std::nullopt;
      if (step) {
        operations.insert(step->operation);
        uses += step->uses;
      }
      return !step;
    });
    return !has_other_change && operations.size() == 1 && uses == uses_in(body, total);
  }

  const ParsedSource& source_;
  const DataFlow& flow_;
  ArraySet local_arrays_ = 0;
  std::set<const Node*> totals_;
};

}  // namespace

bool only_folds(const ParsedSource& source, const DataFlow& flow) {
  const FoldReader reader{source, flow};
  return !flow.reaches(*flow.entry().body(), [&](const Node& node) {
    return reader.mixes_launch_with_data(node) || reader.bounds_a_total(node) ||
           reader.carries_more_than_totals(node);
  });
}

}  // namespace clsweep
