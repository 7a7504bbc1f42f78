#include "files/csv_records.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"
#include "files/import.hpp"

namespace clsweep {
namespace {

// A spreadsheet's own limit; it keeps a line of nothing but separators from taking gigabytes.
constexpr std::size_t max_record_cells = 16'384;

std::string_view without_padding(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  const auto blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && (blank(text.front()) || text.starts_with(no_break_space)))
    text.remove_prefix(blank(text.front()) ? 1 : no_break_space.size());
  while (!text.empty() && (blank(text.back()) || text.ends_with(no_break_space)))
    text.remove_suffix(blank(text.back()) ? 1 : no_break_space.size());
  return text;
}

std::size_t closing_quote(std::string_view text) {
  std::size_t quote = text.find('"', 1);
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\""))
    quote = text.find('"', quote + 2);
  return quote;
}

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

void CsvRecords::skip_padding() {
  while (!rest_.empty() && (rest_.front() != separator_ || separator_ == ' ') &&
         (rest_.front() == ' ' || rest_.front() == '\t'))
    rest_.remove_prefix(1);
}

void CsvRecords::read_cell() {
  const auto to_cell_end = [this] {
    std::size_t size = 0;
    while (size < rest_.size() && rest_[size] != separator_ && rest_[size] != '\n' && rest_[size] != '\r' &&
           (separator_ != ' ' || rest_[size] != '\t'))
      ++size;
    const std::string_view text = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return without_padding(text);
  };
  skip_padding();
  CsvCell cell{.quoted = rest_.starts_with('"')};
  if (!cell.quoted) {
    cell.text = to_cell_end();
  } else if (const std::size_t quote = closing_quote(rest_); quote == std::string_view::npos) {
    end_ = RecordEnd::open_quote;
    rest_.remove_prefix(rest_.size());
  } else {
    cell.text = without_padding(rest_.substr(1, quote - 1));
    next_line_ += static_cast<std::size_t>(std::ranges::count(cell.text, '\n'));
    rest_.remove_prefix(quote + 1);
    if (!to_cell_end().empty())
      end_ = RecordEnd::stray_quote;
  }
  if (cells_.size() < max_record_cells)
    cells_.push_back(cell);
}

bool CsvRecords::skip_separator() {
  if (separator_ == ' ') {
    skip_padding();
    return !rest_.empty() && rest_.front() != '\n' && rest_.front() != '\r';
  }
  const bool found = rest_.starts_with(separator_);
  rest_.remove_prefix(found ? 1 : 0);
  return found;
}

bool CsvRecords::next() {
  // A byte-order mark may open any line, in files joined by `cat`.
  rest_ = without_byte_order_mark(rest_);
  if (rest_.empty())
    return false;
  start_ = rest_;
  line_ = next_line_++;
  end_ = RecordEnd::line_end;
  cells_.clear();
  for (read_cell(); skip_separator();)
    read_cell();
  if (!rest_.empty())
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  else if (end_ == RecordEnd::line_end)
    end_ = RecordEnd::file_end;
  return true;
}

std::vector<std::string> CsvRecords::names() const {
  std::vector<std::string> names =
      texts_of(cells_, [](const CsvCell& cell) { return column_name_of(cell.text); });
  if (separator_ == ' ' && cells_.front().text == "#")
    names.erase(names.begin());
  while (!names.empty() && names.back().empty())
    names.pop_back();
  return names;
}

void CsvRecords::split_at(char separator) {
  separator_ = separator;
  rest_ = start_;
  next_line_ = line_;
  next();
}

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
