#pragma once
// Tables and paragraphs for the terminal. Control characters in any text become spaces.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/text.hpp"

namespace clsweep {

inline constexpr std::size_t page_columns = 100;

enum class Align { left, right };

struct Heading {
  std::string title;  // A line feed in it starts a second line.
  Align align = Align::right;
};

// "2 to 8", "2 or more", "8 or fewer". At least one end is known.
struct CountRange {
  std::optional<std::uint64_t> from;
  std::optional<std::uint64_t> to;
};

// For people: 131,072, 92%, 1 KiB, 5 ms. For programs: 131072, 0.92, 1024, 0.005.
enum class Digits { grouped, plain };

// Text, or a number whose type says how it is written. What is absent is empty.
class TableCell {
 public:
  TableCell() = default;
  TableCell(std::string text) : value_(std::move(text)) {}
  TableCell(std::string_view text) : value_(std::string{text}) {}
  TableCell(const char* text) : value_(std::string{text}) {}
  TableCell(std::uint64_t count) : value_(CountRange{count, count}) {}
  template <class Tag>
  TableCell(Quantity<Tag, std::uint64_t> count) : TableCell(count.value) {}
  TableCell(CountRange range) : value_(range) {}
  TableCell(Bytes size) : value_(size) {}
  TableCell(Gbps rate) : value_(rate) {}
  TableCell(Share share) : value_(share) {}
  TableCell(Seconds time) : value_(time) {}
  template <class Value>
  TableCell(const std::optional<Value>& value) : TableCell(value ? TableCell{*value} : TableCell{}) {}

  [[nodiscard]] std::string text(Digits digits = Digits::grouped) const;

 private:
  std::variant<std::string, CountRange, Bytes, Gbps, Share, Seconds> value_;
};

using TableRow = std::vector<TableCell>;

std::vector<std::string> cell_texts(const TableRow& row, Digits digits = Digits::grouped);

// A cell with its column's heading.
struct TitledCell {
  std::string title;
  TableCell cell;
  Align align = Align::right;
};
using TitledRow = std::vector<TitledCell>;

struct Table {
  std::vector<Heading> headings;
  std::vector<TableRow> rows;  // A short row ends in empty cells.

  // The longest row gives the headings.
  void add(const TitledRow& row);
};

// Aligned columns under a rule. A column whose cells are all empty is left out.
std::string table_text(const Table& table);

// Under its title; empty if it has no rows.
std::string titled_table(std::string_view title, const Table& table);

// Those that are not empty, with a blank line between them.
std::string paragraphs_text(std::vector<std::string> parts);

// Broken at spaces to fit the page, with a line end. `lead` opens the first line, and as many spaces the
// rest.
std::string wrapped(std::string_view text, std::string_view lead = "");

// Each wrapped behind "- ", and behind "! ".
std::string bullets_text(const std::vector<std::string>& sentences);
std::string warnings_text(const std::vector<std::string>& warnings);

// The start of a long text, such as a build log.
std::string clipped(std::string_view text);

// Text that renders as itself, on one line: no emphasis, link, mention, element or cell border.
std::string markdown_text(std::string_view text);

std::string markdown_table(const Table& table);

// A tabular that needs no package. Text stays text.
std::string latex_table(const Table& table);

}  // namespace clsweep
