#pragma once
// The arithmetic of descriptors: C's operators on whole and real numbers, with min, max and sqrt.

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace clsweep {

inline constexpr std::size_t longest_expression = 500;  // Characters. It bounds the depth too.

// A long double holds every 64-bit integer exactly.
struct Number {
  long double value = 0;
  bool whole = true;  // As in C, a quotient of whole numbers is rounded towards zero.
};

using Scope = std::map<std::string, Number, std::less<>>;

// Failures are InputErrors that quote the text.
class Expression {
 public:
  explicit Expression(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::set<std::string>& names() const { return names_; }
  [[nodiscard]] Number evaluate(const Scope& scope) const;
  // A whole number from 1 to 2^48.
  [[nodiscard]] std::uint64_t count(const Scope& scope) const;

 private:
  std::string text_;
  std::set<std::string> names_;
};

// As OpenCL C reads it back.
std::string describe(Number number);

bool is_word_letter(char letter);

}  // namespace clsweep
