#include "present/html_table.hpp"

#include <algorithm>

namespace clsweep::present {

Html html_table(const Table& table) {
  constexpr std::size_t longest_unbroken = 48;
  Html head;
  std::vector<Html> rows(table.rows.size());
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    const auto cell_of = [&](const std::vector<std::string>& row) {
      return column < row.size() ? std::string_view{row[column]} : std::string_view{};
    };
    std::size_t longest = 0;
    for (const auto& row : table.rows)
      longest = std::max(longest, cell_of(row).size());
    if (longest == 0)
      continue;
    const Heading& heading = table.headings[column];
    const Html kind = heading.align == Align::right ? markup(R"( class="number")")
                      : longest > longest_unbroken  ? markup(R"( class="prose")")
                                                    : Html{};
    head += markup(R"(<th scope="col"{}><button>{}</button></th>)", kind, heading.title);
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] += markup("<td{}>{}</td>", kind, cell_of(table.rows[row]));
  }
  Html body;
  for (const Html& row : rows)
    body += markup("<tr>{}</tr>\n", row);
  return rows.empty() ? Html{}
                      : markup(
                            "<div "
                            "class=\"scroll\"><table>\n<thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody></"
                            "table></div>\n",
                            head, body);
}

}  // namespace clsweep::present
