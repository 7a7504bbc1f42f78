#include "files/csv_records.hpp"

#include <algorithm>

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

}  // namespace clsweep
