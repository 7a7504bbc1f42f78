#pragma once
// Tables and paragraphs for the terminal. Control characters in any text become spaces.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace clsweep::present {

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

// The start of a long text, such as a build log.
std::string clipped(std::string_view text);

// "a, b and c"; of a long list, "a, b, c and 7 more".
std::string listed(std::vector<std::string> items);

// Four significant digits or one decimal, whichever is more: 3085.5, 45.12, 0.003125.
std::string gbps_text(Gbps bandwidth);
std::string percent_text(Share share);                            // 92%, 4.5%
std::string counted(std::uint64_t count, std::string_view noun);  // 1 point, 1,024 points

}  // namespace clsweep::present
