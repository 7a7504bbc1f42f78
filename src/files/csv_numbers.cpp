#include "files/csv_numbers.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"

namespace clsweep {
namespace {

// The digits of 1,234,567; nothing if the marks are not where thousands put them.
std::optional<std::string> without_thousands(std::string_view text, std::string_view other_mark) {
  const std::array<std::string_view, 6> marks{other_mark, " ", "'", "\u00A0", "\u202F", "\u2019"};
  for (const std::string_view mark : marks) {
    const std::size_t first = text.find(mark);
    if (first == std::string_view::npos)
      continue;
    if (first == 0 || first > 3 || text.front() == '0')
      return std::nullopt;
    std::string digits{text.substr(0, first)};
    for (text.remove_prefix(first); !text.empty(); text.remove_prefix(mark.size() + 3)) {
      if (!text.starts_with(mark) || text.size() < mark.size() + 3)
        return std::nullopt;
      digits += text.substr(mark.size(), 3);
    }
    return digits.find_first_not_of("0123456789") == std::string::npos ? std::optional{digits} : std::nullopt;
  }
  return std::string{text};
}

std::optional<double> number_with_mark(std::string_view text, char decimal_mark) {
  const std::size_t mark = text.find(decimal_mark);
  auto digits = without_thousands(text.substr(0, mark), decimal_mark == '.' ? "," : ".");
  if (!digits)
    return std::nullopt;
  if (mark != std::string_view::npos)
    digits->append(".").append(text.substr(mark + 1));
  return number_from<double>(*digits);
}

}  // namespace

NumberReadings read_both_ways(std::string_view cell) {
  // An apostrophe is how a spreadsheet marks a number that is stored as text.
  if (cell.starts_with('+') || cell.starts_with('\''))
    cell.remove_prefix(1);
  if (const auto number = number_from<double>(cell)) {
    const std::size_t point = cell.find('.');
    if (point == std::string_view::npos)
      return {number, number};
    return {number, cell.size() - point == 4 ? number_with_mark(cell, ',') : std::nullopt};
  }
  return {number_with_mark(cell, '.'), number_with_mark(cell, ',')};
}

bool is_blank_cell(std::string_view cell) {
  constexpr auto blanks =
      std::to_array<std::string_view>({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"});
  return std::ranges::any_of(blanks,
                             [&](std::string_view blank) { return equal_ignoring_case(cell, blank); });
}

}  // namespace clsweep
