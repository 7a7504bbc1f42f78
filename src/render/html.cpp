#include "render/html.hpp"

#include <algorithm>

#include "base/embedded.hpp"

namespace clsweep {

Html::Html(std::string_view text) {
  for (const char letter : printable_lines(text)) {
    switch (letter) {
      case '&': markup_ += "&amp;"; break;
      case '<': markup_ += "&lt;"; break;
      case '>': markup_ += "&gt;"; break;
      case '"': markup_ += "&quot;"; break;
      case '\'': markup_ += "&#39;"; break;
      default: markup_ += letter;
    }
  }
}

Html paragraph(std::string_view text) {
  return markup("<p>{}</p>\n", text);
}

Html subheading(std::string_view text) {
  return markup("<h3>{}</h3>\n", text);
}

Html bullet_list(const std::vector<std::string>& items) {
  Html list;
  for (const std::string& item : items)
    list += markup("<li>{}</li>\n", item);
  return items.empty() ? list : markup("<ul>\n{}</ul>\n", list);
}

Html folded(std::string_view summary, const Html& body) {
  return markup("<details><summary>{}</summary>\n{}</details>\n", summary, body);
}

std::string page(std::string_view title, const std::vector<Section>& sections) {
  Html contents;
  Html body;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    contents += markup(R"(<a href="#part{}">{}</a> )", i + 1, sections[i].title);
    body += markup("<section id=\"part{}\">\n<h2>{}</h2>\n{}</section>\n", i + 1, sections[i].title,
                   sections[i].body);
  }
  const EmbeddedFiles files = page_files();
  return fmt::format(fmt::runtime(files.at("report.html")), fmt::arg("title", Html{title}.str()),
                     fmt::arg("style", files.at("report.css")), fmt::arg("script", files.at("report.js")),
                     fmt::arg("contents", contents.str()), fmt::arg("sections", body.str()),
                     fmt::arg("version", Html{version()}.str()));
}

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

}  // namespace clsweep
