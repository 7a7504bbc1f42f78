#include "kernel/spec/expression.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace clsweep {
namespace {

// From the loosest to the tightest. Within a level, no operator follows one that is its prefix.
constexpr std::array<std::array<std::string_view, 4>, 7> operator_levels{
    {{"||"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}};

// Evaluates as it reads. With no scope it only gathers the names.
struct Calculator {
  std::string_view text;
  const Scope* scope;
  std::string_view rest = text;
  std::set<std::string> names;
  bool counts = scope != nullptr;  // Whether the value of what is being read matters.

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("'{}' {}", printable(text), cause));
  }

  bool take(std::string_view token) {
    rest = trimmed(rest);
    if (token.empty() || !rest.starts_with(token))
      return false;
    rest.remove_prefix(token.size());
    return true;
  }

  void need(std::string_view token) {
    if (!take(token))
      fail(fmt::format("lacks a '{}'", token));
  }

  Number literal(std::string word) {
    if (word.starts_with("0x")) {
      std::uint64_t number = 0;
      const auto [end, error] = std::from_chars(word.data() + 2, word.data() + word.size(), number, 16);
      if (error == std::errc{} && end == word.data() + word.size())
        return {static_cast<long double>(number)};
    }
    if (word.ends_with('e') && (rest.starts_with('-') || rest.starts_with('+'))) {
      word += rest.front();
      rest.remove_prefix(1);
      word += next_word();
    }
    word.erase(word.find_last_not_of("ful") + 1);  // C's suffixes.
    if (const auto number = number_from<std::uint64_t>(word))
      return {static_cast<long double>(*number)};
    if (const auto number = number_from<double>(word); number && word.find_first_of(".e") != word.npos)
      return {*number, false};
    fail(fmt::format("has '{}', which is not a number of at most 64 bits", printable(word)));
  }

  std::string next_word() {
    const auto end = std::ranges::find_if(rest, [](char c) { return !is_word_letter(c) && c != '.'; });
    std::string word{rest.begin(), end};
    rest.remove_prefix(word.size());
    return word;
  }

  Number call(const std::string& function) {
    const Number a = binary(0);
    if (function == "sqrt") {
      need(")");
      return {a.whole ? std::floor(std::sqrt(a.value)) : std::sqrt(a.value), a.whole};
    }
    if (function != "min" && function != "max")
      fail(fmt::format("calls {}; the functions are min, max and sqrt", function));
    need(",");
    const Number b = binary(0);
    need(")");
    return {function == "min" ? std::min(a.value, b.value) : std::max(a.value, b.value), a.whole && b.whole};
  }

  Number operand() {
    if (take("-")) {
      const Number number = operand();
      return {-number.value, number.whole};
    }
    if (take("!"))
      return {operand().value == 0 ? 1.0L : 0.0L};
    if (take("(")) {
      const Number number = binary(0);
      need(")");
      return number;
    }
    const std::string word = next_word();
    if (word.empty())
      fail("is not arithmetic: a number or a name is missing");
    if (word.front() == '.' || std::isdigit(static_cast<unsigned char>(word.front())) != 0)
      return literal(lower_case(word));
    if (take("("))
      return within_range(call(word));
    names.insert(word);
    if (scope != nullptr && !scope->contains(word))
      fail(fmt::format("uses {}, which is not a number here", word));
    return scope != nullptr ? scope->at(word) : Number{1};
  }

  [[nodiscard]] Number within_range(Number number) const {
    if (counts && !(std::abs(number.value) < (number.whole ? 0x1p64L : 0x1p1024L)))
      fail(std::isnan(number.value) ? "has no value" : "is too large");
    return number;
  }

  [[nodiscard]] Number apply(std::string_view sign, Number left, Number right) const {
    const long double a = left.value;
    const long double b = right.value;
    const bool whole = left.whole && right.whole;
    if ((sign == "/" || sign == "%") && b == 0 && counts)
      fail("divides by zero");
    const std::map<std::string_view, bool> tests{
        {"||", a != 0 || b != 0}, {"&&", a != 0 && b != 0}, {"==", a == b}, {"!=", a != b},
        {"<=", a <= b},           {">=", a >= b},           {"<", a < b},   {">", a > b}};
    if (tests.contains(sign))
      return {tests.at(sign) ? 1.0L : 0.0L};
    switch (sign.front()) {
      case '+': return {a + b, whole};
      case '-': return {a - b, whole};
      case '*': return {a * b, whole};
      case '/': return {whole ? (a - std::fmod(a, b)) / b : a / b, whole};
      case '%': return {std::fmod(a, b), whole};
      default: return {std::floor(a * std::exp2(sign == "<<" ? b : -b))};
    }
  }

  Number binary(std::size_t level) {
    if (level == operator_levels.size())
      return operand();
    const auto& signs = operator_levels[level];
    for (Number left = binary(level + 1);;) {
      const auto sign = std::ranges::find_if(signs, [&](std::string_view one) { return take(one); });
      if (sign == signs.end())
        return left;
      // As in C, a left side that decides keeps the right one from failing.
      const bool decided = *sign == (left.value == 0 ? "&&" : "||");
      const bool counted = std::exchange(counts, counts && !decided);
      const Number right = binary(level + 1);
      counts = counted;
      left = within_range(apply(*sign, left, right));
    }
  }

  Number result() {
    const Number number = binary(0);
    if (!trimmed(rest).empty())
      fail(fmt::format("is not arithmetic from '{}' on", printable(trimmed(rest))));
    return number;
  }
};

}  // namespace

Expression::Expression(std::string_view text) : text_(trimmed(text)) {
  if (text_.size() > longest_expression)
    throw InputError(fmt::format("an expression may have at most {} characters", longest_expression));
  Calculator calculator{text_, nullptr};
  calculator.result();
  names_ = std::move(calculator.names);
}

Number Expression::evaluate(const Scope& scope) const {
  return Calculator{text_, &scope}.result();
}

std::uint64_t Expression::count(const Scope& scope) const {
  const Number number = evaluate(scope);
  if (number.value < 1 || number.value > 0x1p48L || number.value != std::floor(number.value))
    throw InputError(
        fmt::format("'{}' is {}, not a whole number from 1 to 2^48", printable(text_), describe(number)));
  return static_cast<std::uint64_t>(number.value);
}

std::string describe(Number number) {
  if (!number.whole)
    return fmt::format("{:#}", static_cast<double>(number.value));
  return fmt::format("{}{}", number.value < 0 ? "-" : "", static_cast<std::uint64_t>(std::abs(number.value)));
}

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

}  // namespace clsweep
