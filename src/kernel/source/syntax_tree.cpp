#include "kernel/source/syntax_tree.hpp"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

namespace clsweep {
namespace {

constexpr std::size_t deepest_nesting = 1000;  // The analyses recurse.

NodeKind kind_named(const std::string& name) {
  using enum NodeKind;
  static const std::map<std::string, NodeKind> kinds{{"FunctionDecl", function},
                                                     {"ParmVarDecl", parameter},
                                                     {"VarDecl", variable},
                                                     {"RecordDecl", record},
                                                     {"FieldDecl", field},
                                                     {"TypedefDecl", type_alias},
                                                     {"OpenCLKernelAttr", kernel_attribute},
                                                     {"DeviceKernelAttr", kernel_attribute},
                                                     {"PackedAttr", packed_attribute},
                                                     {"MaxFieldAlignmentAttr", packed_attribute},
                                                     {"CompoundStmt", block},
                                                     {"DeclStmt", declarations},
                                                     {"AttributedStmt", attributed},
                                                     {"IfStmt", if_statement},
                                                     {"SwitchStmt", switch_statement},
                                                     {"ForStmt", for_loop},
                                                     {"WhileStmt", while_loop},
                                                     {"DoStmt", do_loop},
                                                     {"ReturnStmt", return_statement},
                                                     {"BreakStmt", break_statement},
                                                     {"ContinueStmt", continue_statement},
                                                     {"GotoStmt", goto_statement},
                                                     {"GCCAsmStmt", assembly},
                                                     {"DeclRefExpr", reference},
                                                     {"IntegerLiteral", integer},
                                                     {"StringLiteral", string},
                                                     {"ParenExpr", parentheses},
                                                     {"ImplicitCastExpr", cast},
                                                     {"CStyleCastExpr", cast},
                                                     {"ArraySubscriptExpr", subscript},
                                                     {"MemberExpr", member},
                                                     {"ExtVectorElementExpr", swizzle},
                                                     {"BinaryOperator", binary},
                                                     {"CompoundAssignOperator", compound_assignment},
                                                     {"ConditionalOperator", conditional},
                                                     {"BinaryConditionalOperator", conditional},
                                                     {"CallExpr", call},
                                                     {"UnaryExprOrTypeTraitExpr", unevaluated},
                                                     {"BlockExpr", closure}};
  const auto found = kinds.find(name);
  return found == kinds.end() ? other : found->second;
}

// So far only a binary operator has a kind.
NodeKind kind_with_operator(NodeKind kind, std::string_view sign) {
  using enum NodeKind;
  if (kind == binary)
    return sign == "=" ? assignment : sign == "&&" || sign == "||" ? conditional : binary;
  if (kind == other)
    return sign == "&"                    ? address_of
           : sign == "*"                  ? dereference
           : sign == "++" || sign == "--" ? increment
                                          : other;
  return kind;
}

// The dump of a library's source has tens of megabytes, so it is read as a stream of events.
class TreeReader final : public nlohmann::json::json_sax_t {
 public:
  Node root;

  bool start_object(std::size_t /*size*/) override {
    if (open_.empty()) {
      open_.push_back({&root});
    } else if (keys().size() == 1 && (keys()[0] == "inner" || keys()[0] == "array_filler")) {
      if (open_.size() > deepest_nesting)
        throw NotObserved("its source is nested over 1,000 deep");
      open_.push_back({&node().children.emplace_back()});
    }
    keys().emplace_back();
    return true;
  }

  bool end_object() override {
    keys().pop_back();
    if (keys().empty())
      open_.pop_back();
    return true;
  }

  bool key(std::string& name) override {
    keys().back() = name;
    if (name == "includedFrom" && keys()[0] == "loc" && keys()[1] != "spellingLoc")
      node().is_in_text = false;
    return true;
  }

  bool string(std::string& value) override {
    const std::string& first = keys().front();
    const std::string& last = keys().back();
    const bool is_own = keys().size() == 1;
    if (is_own && first == "kind")
      node().kind = kind_named(value);
    else if (is_own && first == "id")
      node().id = std::stoull(value, nullptr, 16);
    else if (first == "previousDecl" || first == "referencedMemberDecl" ||
             (first == "referencedDecl" && last == "id"))
      node().refers_to = std::stoull(value, nullptr, 16);
    else if ((is_own && (first == "name" || first == "value")) ||
             (first == "referencedDecl" && last == "name"))
      node().name = value;
    else if (first == "opcode")
      node().kind = kind_with_operator(node().kind, node().name = value);
    else if (first == "castKind" && value == "ArrayToPointerDecay")
      node().kind = NodeKind::decay;
    else if (first == "valueCategory")
      node().is_lvalue = value == "lvalue";
    else if (first == "type" && last == "desugaredQualType")
      node().plain_type = value;
    else if (first == "type" && last == "qualType")
      node().type = value;
    return true;
  }

  // Only Clang's own constants are still macros, so a token stands where its macro does.
  bool number_unsigned(std::uint64_t value) override {
    if (keys().size() < 2 || std::ranges::count(keys(), "spellingLoc") > 0)
      return true;
    if (keys().back() == "offset" && keys()[0] == "loc")
      node().name_at = value;
    else if (keys().back() == "offset")
      (keys()[1] == "begin" ? node().begin : node().end) = value;
    else if (keys().back() == "tokLen" && keys()[1] == "end")
      node().end += value;
    return true;
  }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(std::int64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool binary(binary_t& /*bytes*/) override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  struct Open {
    Node* node;
    std::vector<std::string> keys;  // From the node's own object inwards.
  };
  Node& node() { return *open_.back().node; }
  std::vector<std::string>& keys() { return open_.back().keys; }

  std::vector<Open> open_;
};

void link(Node& node) {
  if (node.plain_type.empty())
    node.plain_type = node.type;
  for (Node& child : node.children) {
    child.parent = &node;
    link(child);
  }
}

}  // namespace

const Node& Node::bare() const {
  return is(NodeKind::parentheses) || is(NodeKind::cast) ? children.back().bare() : *this;
}

const Node* Node::body() const {
  if (is_loop())
    return is(NodeKind::do_loop) ? &children.front() : &children.back();
  const auto found = std::ranges::find(children, NodeKind::block, &Node::kind);
  return found == children.end() ? nullptr : &*found;
}

void for_each_node(const Node& root, const std::function<void(const Node&)>& visit) {
  any_node(root, [&](const Node& node) { return visit(node), false; });
}

bool any_node(const Node& root, const std::function<bool(const Node&)>& holds) {
  return !root.is(NodeKind::unevaluated) &&
         (holds(root) ||
          std::ranges::any_of(root.children, [&](const Node& child) { return any_node(child, holds); }));
}

std::unique_ptr<const Node> read_syntax_tree(std::string_view json) {
  TreeReader reader;
  if (!nlohmann::json::sax_parse(json, &reader))
    throw NotObserved("Clang's syntax tree cannot be read");
  auto root = std::make_unique<Node>(std::move(reader.root));
  link(*root);
  return root;
}

bool is_pointer(std::string_view type) {
  // In `float *[4]` the array is outermost, and in `float (*)[4]` the pointer.
  const std::size_t star = type.rfind('*');
  return star != type.npos && type.find(')', star) <= type.find('[', star);
}

std::string_view pointee_of(std::string_view type) {
  return type.substr(0, type.rfind('*'));
}

Space space_of(std::string_view type) {
  type.remove_prefix(type.rfind('*') + 1);
  for (const auto& [word, space] : {std::pair{"__global", Space::global},
                                    {"__constant", Space::constant},
                                    {"__local", Space::local},
                                    {"__generic", Space::generic}})
    if (type.find(word) != type.npos)
      return space;
  return Space::private_;
}

}  // namespace clsweep
