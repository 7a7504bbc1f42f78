#pragma once
// Tables and paragraphs for the terminal. Control characters in any text become spaces.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace clsweep {

inline constexpr std::size_t page_columns = 100;

enum class Align { left, right };

struct Heading {
  std::string title;  // A line feed in it starts a second line.
  Align align = Align::right;
};

struct Table {
  std::vector<Heading> headings;
  std::vector<std::vector<std::string>> rows;  // A short row ends in empty cells.
};

// Aligned columns under a rule. A column whose cells are all empty is left out.
std::string table_text(const Table& table);

// Broken at spaces to fit the page, with a line end. `lead` opens the first line, and as many spaces the
// rest.
std::string wrapped(std::string_view text, std::string_view lead = "");

// Each wrapped behind "! ".
std::string warnings_text(const std::vector<std::string>& warnings);

// The start of a long text, such as a build log.
std::string clipped(std::string_view text);

// Text that renders as itself, on one line: no emphasis, link, mention, element or cell border.
std::string markdown_text(std::string_view text);

std::string markdown_table(const Table& table);

// A tabular that needs no package. Text stays text.
std::string latex_table(const Table& table);

}  // namespace clsweep
