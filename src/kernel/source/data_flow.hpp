// What each value of a kernel may depend on and point to, and so its accesses. The order of statements is
// ignored and a helper's calls are merged, so whatever it does not find cannot happen.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "kernel/source/syntax_tree.hpp"

namespace clsweep {

// A bit for each of DataFlow::arrays. The last stands for the program's own constants and variables.
using ArraySet = std::uint64_t;
inline constexpr std::size_t most_arrays = 63;
inline constexpr ArraySet program_scope = ArraySet{1} << most_arrays;

struct Dependence {
  ArraySet data = 0;                // The arrays whose contents it depends on.
  bool launch = false;              // It depends on an index, a size or a count of the launch.
  ArraySet arrays = 0;              // Those that it may point into,
  std::set<const Node*> variables;  // and the private variables.

  Dependence& operator|=(const Dependence& other);
  friend Dependence operator|(Dependence one, const Dependence& other) { return one |= other; }
  friend bool operator==(const Dependence&, const Dependence&) = default;
  [[nodiscard]] Dependence without_targets() const { return {data, launch}; }
};

// The values are those of cl/observe.cl.
enum class AccessKind { load = 1, store = 2, update = 3, atomic = 4 };

struct Access {
  const Node* call = nullptr;  // The built-in function that makes it. Null if the node is an lvalue.
  AccessKind kind = AccessKind::load;
  Space space = Space::global;
  Dependence address;
  Dependence control;  // What decides whether it happens.
};

enum class BuiltIn {
  plain,
  global_index,  // get_global_id, get_global_size and the like.
  group_index,   // get_local_id, get_num_groups and the like.
  barrier,
  fence,
  collective,  // Of a sub-group or a group.
  atomic,
  vector_load,
  vector_store,
  group_copy,
  image_read,
  image_write,
  second_result,  // As sincos.
  hint,           // It takes a pointer and makes no access that counts.
};
BuiltIn built_in_named(std::string_view name);
// Of a call of read_image or write_image.
const Node& coordinates_in(const Node& call);

class DataFlow {
 public:
  // Throws NotObserved.
  DataFlow(const Node& root, const Node& entry);

  // The entry's pointers and images, then its local variables.
  std::vector<const Node*> arrays;
  // Those that the entry reaches, itself first.
  std::vector<const Node*> functions;
  // By the lvalue, or by the pointer or image that a built-in function is given.
  std::map<const Node*, Access> accesses;
  ArraySet steering = 0;  // Their contents move an address, or end a loop.

  [[nodiscard]] const Node& entry() const { return *functions.front(); }
  // Of a reference. A function's is its definition; null for a built-in one.
  [[nodiscard]] const Node* declaration_of(const Node& reference) const;
  // Nothing unless the node calls a built-in function.
  [[nodiscard]] std::optional<BuiltIn> built_in_of(const Node& node) const;
  [[nodiscard]] Dependence contents_of(const Node& variable) const { return found_in(contents_, variable); }
  [[nodiscard]] Dependence value_of(const Node& expression) const { return found_in(values_, expression); }
  [[nodiscard]] Dependence control_of(const Node& node) const { return found_in(controls_, node); }
  // The private variables that this very node may assign.
  [[nodiscard]] std::set<const Node*> assigned_by(const Node& node) const {
    return found_in(assigned_, node).variables;
  }
  // In the node, or in a function that it calls.
  [[nodiscard]] bool reaches(const Node& node, const std::function<bool(const Node&)>& holds) const;

 private:
  using Dependences = std::map<const Node*, Dependence>;
  static Dependence found_in(const Dependences& known, const Node& node);

  void find_functions(const Node& root, const Node& entry);
  void find_arrays();
  void grow(Dependence& known, const Dependence& more);
  Dependence evaluate(const Node& node);
  Dependence evaluate_kind(const Node& node);
  Dependence evaluate_under(const Dependence& condition, const Node& node);
  Dependence evaluate_children(const Node& node);
  void evaluate_loop(const Node& loop);
  Dependence evaluate_call(const Node& call);
  Dependence evaluate_built_in(const Node& call);
  Dependence evaluate_image_access(const Node& call, AccessKind kind);
  Dependence locate(const Node& lvalue);
  // What is found there.
  Dependence touch(const Node& at, const Node* call, AccessKind kind, const Dependence& address,
                   const Dependence& value = {});

  std::map<std::uint64_t, const Node*> declarations_;
  Dependences contents_;                      // Of variables, and what functions return.
  std::map<std::size_t, Dependence> stored_;  // In each array.
  Dependences values_;
  Dependences controls_;
  Dependences assigned_;
  Dependences exits_;  // What decides how often a loop runs, or whether a function is called.
  bool grew_ = false;
  // While statements are evaluated: the conditions round this one, and those of the jumps before it.
  const Node* function_ = nullptr;
  Dependence conditions_;
  Dependence returned_;
  Dependence broke_;
  Dependence continued_;
};

}  // namespace clsweep
