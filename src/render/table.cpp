#include "render/table.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/lists.hpp"

namespace clsweep {
namespace {

// One long cell overflows its own line, and does not widen every other.
constexpr std::size_t widest_column = 120;

std::size_t letters_in(std::string_view text) {
  const auto starts_letter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_letter));
}

// Headings of fewer lines than the tallest sit at the bottom.
std::vector<std::vector<std::string>> heading_lines(const std::vector<Heading>& headings) {
  std::vector<std::vector<std::string>> lines;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const std::vector<std::string> parts = split(headings[column].title, "\n");
    while (lines.size() < parts.size())
      lines.emplace(lines.begin(), headings.size());
    for (std::size_t i = 0; i < parts.size(); ++i)
      lines[lines.size() - parts.size() + i][column] = parts[i];
  }
  return lines;
}

std::string each_wrapped(const std::vector<std::string>& texts, std::string_view lead) {
  return join(texts_of(texts, [&](const std::string& text) { return wrapped(text, lead); }), "");
}

struct CellWriter {
  Digits digits;

  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(Bytes size) const {
    return digits == Digits::plain ? std::to_string(size.value) : describe(size);
  }
  std::string operator()(Gbps rate) const { return gbps_text(rate); }
  std::string operator()(Share share) const {
    return digits == Digits::plain ? fmt::format("{:.4g}", share.value) : percent_text(share);
  }
  std::string operator()(Seconds time) const {
    return digits == Digits::plain ? fmt::format("{:.4g}", time.count()) : describe(time);
  }
  std::string operator()(const CountRange& range) const {
    const auto count = [&](std::optional<std::uint64_t> end) {
      return digits == Digits::grouped ? with_commas(end.value()) : std::to_string(end.value());
    };
    if (!range.from && digits == Digits::plain)
      return count(range.to);
    if (!range.from || !range.to)
      return range.from ? count(range.from) + " or more" : count(range.to) + " or fewer";
    return range.from == range.to ? count(range.to) : count(range.from) + " to " + count(range.to);
  }
};

}  // namespace

std::string TableCell::text(Digits digits) const {
  return std::visit(CellWriter{digits}, value_);
}

std::vector<std::string> cell_texts(const TableRow& row, Digits digits) {
  return texts_of(row, [&](const TableCell& cell) { return cell.text(digits); });
}

void Table::add(const TitledRow& row) {
  for (std::size_t i = headings.size(); i < row.size(); ++i)
    headings.push_back({row[i].title, row[i].align});
  rows.push_back(vector_of(row, &TitledCell::cell));
}

std::string table_text(const Table& table) {
  std::vector<std::size_t> widths(table.headings.size());
  const auto widen = [&](const std::vector<std::string>& cells, bool only_used) {
    for (std::size_t i = 0; i < std::min(cells.size(), widths.size()); ++i)
      if (!only_used || widths[i] > 0)
        widths[i] = std::clamp(letters_in(cells[i]), widths[i], widest_column);
  };
  for (const auto& row : table.rows)
    widen(cell_texts(row), false);
  auto head = heading_lines(table.headings);
  for (const auto& line : head)
    widen(line, true);
  auto& rule = head.emplace_back();
  for (const std::size_t width : widths)
    rule.emplace_back(width, '-');

  std::string text;
  const auto write = [&](const std::vector<std::string>& cells) {
    std::string line;
    for (std::size_t i = 0; i < std::min(cells.size(), widths.size()); ++i) {
      if (widths[i] == 0)
        continue;
      const std::string cell = printable(cells[i]);
      const std::string padding(widths[i] - std::min(widths[i], letters_in(cell)), ' ');
      line.append(table.headings[i].align == Align::left ? cell + padding : padding + cell).append("  ");
    }
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty())
      text.append(line).append("\n");
  };
  std::ranges::for_each(head, write);
  for (const TableRow& row : table.rows)
    write(cell_texts(row));
  return text;
}

std::string titled_table(std::string_view title, const Table& table) {
  return table.rows.empty() ? "" : wrapped(title) + table_text(table);
}

std::string paragraphs_text(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, "\n");
}

std::string wrapped(std::string_view text, std::string_view lead) {
  std::string lines{lead};
  const std::size_t indent = letters_in(lead);
  std::size_t column = indent;
  for (const std::string& word : split(printable(text), " ")) {
    if (word.empty())
      continue;
    if (column > indent && column + 1 + letters_in(word) > page_columns) {
      lines.append("\n").append(indent, ' ');
      column = indent;
    }
    const std::string_view gap = column > indent ? " " : "";
    lines.append(gap).append(word);
    column += gap.size() + letters_in(word);
  }
  return lines + "\n";
}

std::string bullets_text(const std::vector<std::string>& sentences) {
  return each_wrapped(sentences, "- ");
}

std::string warnings_text(const std::vector<std::string>& warnings) {
  return each_wrapped(warnings, "! ");
}

std::string clipped(std::string_view text) {
  std::size_t end = 2 * page_columns;
  if (text.size() <= end)
    return std::string{text};
  while (end > 0 && letters_in(text.substr(end, 1)) == 0)
    --end;
  return fmt::format("{}...", text.substr(0, end));
}

}  // namespace clsweep
