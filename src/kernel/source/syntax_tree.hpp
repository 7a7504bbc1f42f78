// Clang's syntax tree of OpenCL C, with only what clsweep asks of it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/spec/data_type.hpp"

namespace clsweep {

// Why a kernel's accesses cannot be seen, to follow "not observed: ".
struct NotObserved : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class NodeKind {
  other,
  // Declarations.
  function,
  parameter,
  variable,
  record,
  field,
  type_alias,
  kernel_attribute,
  packed_attribute,
  // Statements. A loop's children are as Clang has them; one that is left out is `other`.
  block,
  declarations,
  attributed,
  if_statement,
  switch_statement,
  for_loop,
  while_loop,
  do_loop,
  return_statement,
  break_statement,
  continue_statement,
  goto_statement,
  assembly,
  // Expressions.
  reference,
  integer,
  string,
  parentheses,
  cast,
  decay,  // Of an array to a pointer.
  subscript,
  member,
  swizzle,
  address_of,
  dereference,
  increment,  // And decrement.
  binary,
  assignment,
  compound_assignment,
  conditional,  // Also && and ||: its first child decides whether the others run.
  call,
  unevaluated,  // As sizeof.
  closure,
};

struct Node {
  NodeKind kind = NodeKind::other;
  std::size_t begin = 0;  // Offsets in the text.
  std::size_t end = 0;
  std::size_t name_at = 0;
  std::uint64_t id = 0;
  std::uint64_t refers_to = 0;  // A reference's or a member's declaration, or a function's earlier one.
  std::string name;             // Or an operator, or an integer's digits.
  std::string type;             // As written.
  std::string plain_type;       // Without an outer typedef.
  bool is_lvalue = false;
  bool is_in_text = true;  // Not in Clang's own header.
  const Node* parent = nullptr;
  std::vector<Node> children;

  [[nodiscard]] bool is(NodeKind some) const { return kind == some; }
  [[nodiscard]] bool is_loop() const { return kind >= NodeKind::for_loop && kind <= NodeKind::do_loop; }
  [[nodiscard]] bool contains(const Node& other) const { return begin <= other.begin && other.end <= end; }
  // Without parentheses and casts round it.
  [[nodiscard]] const Node& bare() const;
  // Of a call: the function's name.
  [[nodiscard]] const Node& callee() const { return children.front().bare(); }
  // The body of a function or a loop; null for a prototype.
  [[nodiscard]] const Node* body() const;
};

// Parents come before their children. What is not evaluated is passed over.
void for_each_node(const Node& root, const std::function<void(const Node&)>& visit);
bool any_node(const Node& root, const std::function<bool(const Node&)>& holds);

// From the output of -ast-dump=json. Throws NotObserved.
std::unique_ptr<const Node> read_syntax_tree(std::string_view json);

// These take a type as Clang spells it.
bool is_pointer(std::string_view type);
std::string_view pointee_of(std::string_view type);
Space space_of(std::string_view type);

}  // namespace clsweep
