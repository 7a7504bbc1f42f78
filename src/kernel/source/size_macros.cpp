#include "kernel/source/size_macros.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace clsweep {
namespace {

// A macro first stands for a constant of this name and its dimension. That is as long as what may replace it,
// so nothing else moves in the text.
constexpr std::string_view side_symbol = "clsweep_side_of_groups_";
constexpr std::string_view side_call = "((int)get_local_size({}))";
constexpr std::size_t symbol_length = side_symbol.size() + 1;
static_assert(symbol_length == side_call.size() - 1);

std::optional<std::size_t> dimension_of(const Descriptor& kernel, const TiedMacro& macro) {
  if (macro.value.text() == "group_size" && kernel.range.size() <= 1)
    return 0;
  for (std::size_t i = 0; i < 3; ++i)
    if (macro.value.text() == fmt::format("group_size_{}", "xyz"[i]))
      return i;
  return std::nullopt;
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return text;
}

bool is_in_local_memory(const Node& node) {
  return space_of(node.plain_type) == Space::local && !is_pointer(node.plain_type);
}

bool names_local_memory(const Node& node) {
  return (node.is(NodeKind::reference) && node.plain_type.find("local") != std::string::npos) ||
         std::ranges::any_of(node.children, names_local_memory);
}

// As a difference of two pointers does, which shows the length of a row.
bool makes_a_number_of_a_local_address(const Node& node) {
  const auto has = [](const Node& one, const char* word) {
    return one.plain_type.find(word) != std::string::npos;
  };
  return (node.is(NodeKind::binary) || node.is(NodeKind::cast)) && !has(node, "*") &&
         std::ranges::any_of(node.children, [&](const Node& operand) {
           return has(operand, "*") && !has(operand, "global") && !has(operand, "constant");
         });
}

// Where the symbols stand.
class SymbolUses {
 public:
  explicit SymbolUses(const ParsedSource& source) : text_(source.text()) {
    // The syntax tree has no nodes within a type.
    for (const char* keyword : {"typeof", "decltype", "__auto_type"})
      measures_local_memory_ |= text_.find(keyword) != std::string_view::npos;
    for (const Node& function : source.root().children)
      if (function.is(NodeKind::function) && function.is_in_text && function.body() != nullptr)
        gather(*function.body());
  }

  [[nodiscard]] bool is_value(std::size_t at) const { return values_.contains(at); }

  // An access beyond its end would be seen. `sizeof` would pass the length on unseen.
  [[nodiscard]] bool is_local_length(std::size_t at) const {
    return !measures_local_memory_ && std::ranges::any_of(local_arrays_, [&](const Node* array) {
      return array->name_at < at && at < array->end;
    });
  }

  [[nodiscard]] bool is_required_size(std::size_t at) const {
    for (const std::string_view name : {"reqd_work_group_size", "work_group_size_hint"}) {
      const std::size_t start = text_.rfind(name, at);
      if (start == std::string_view::npos || start == 0 ||
          std::string_view{"(, \n"}.find(text_[start - 1]) == std::string_view::npos)
        continue;
      int depth = 0;
      std::size_t i = text_.find('(', start);
      while (i < at && (depth += int{text_[i] == '('} - int{text_[i] == ')'}) > 0)
        ++i;
      if (i == at)
        return true;
    }
    return false;
  }

 private:
  void gather(const Node& node) {
    if (node.is(NodeKind::unevaluated)) {
      measures_local_memory_ |= names_local_memory(node);
      return;
    }
    measures_local_memory_ |= makes_a_number_of_a_local_address(node);
    if (node.is(NodeKind::reference) && node.name.starts_with(side_symbol))
      values_.insert(node.begin);
    if (node.is(NodeKind::variable) && is_in_local_memory(node))
      local_arrays_.push_back(&node);
    for (const Node& child : node.children)
      gather(child);
  }

  std::string_view text_;
  std::set<std::size_t> values_;
  std::vector<const Node*> local_arrays_;
  bool measures_local_memory_ = false;
};

}  // namespace

bool has_size_macros(const Descriptor& kernel) {
  return kernel.is_from_a_program() && !kernel.tied_macros.empty() &&
         std::ranges::all_of(kernel.tied_macros,
                             [&](const TiedMacro& macro) { return dimension_of(kernel, macro).has_value(); });
}

std::unique_ptr<ParsedSource> with_sizes_for_macros(
    const Descriptor& kernel, Shape shape,
    const std::function<std::unique_ptr<ParsedSource>(const std::string&)>& parse) {
  const std::string constants = fmt::format("enum {{ {0}0 = {1}, {0}1 = {2}, {0}2 = {3} }};\n", side_symbol,
                                            shape.sides[0], shape.sides[1], shape.sides[2]);
  std::string as_numbers = constants;
  std::string as_symbols = constants;
  for (const TiedMacro& macro : kernel.tied_macros) {
    const std::size_t dimension = dimension_of(kernel, macro).value();
    as_numbers += fmt::format("#define {} {}\n", macro.name, shape.sides[dimension]);
    as_symbols += fmt::format("#define {} {}{}\n", macro.name, side_symbol, dimension);
  }
  std::unique_ptr<ParsedSource> source = parse(as_symbols);
  const SymbolUses uses{*source};
  std::string numeric = source->text();
  std::string general = numeric;
  for (std::size_t at = numeric.find('}'); (at = numeric.find(side_symbol, at)) != std::string::npos;) {
    const auto dimension = static_cast<std::size_t>(numeric[at + side_symbol.size()] - '0');
    const std::string number = fmt::format("{:<{}}", shape.sides.at(dimension), symbol_length);
    if (!uses.is_value(at) && !uses.is_local_length(at) && !uses.is_required_size(at))
      throw NotObserved("the macro of its group's size is used where no launch would show it");
    general.replace(at, symbol_length, uses.is_value(at) ? fmt::format(side_call, dimension) : number);
    numeric.replace(at, symbol_length, number);
  }
  // In a condition of the preprocessor the symbol counts as zero.
  if (without_spaces(numeric) != without_spaces(parse(as_numbers)->text()))
    throw NotObserved("the macro of its group's size chooses other code");
  source->overwrite(std::move(general));
  return source;
}

}  // namespace clsweep
