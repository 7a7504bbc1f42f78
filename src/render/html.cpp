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

Html folded(std::string_view summary, const Html& body, Disclosure fold) {
  return markup("<details{}><summary>{}</summary>\n{}</details>\n", fold == Disclosure::open ? " open" : "",
                summary, body);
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

Html warning_box(std::string_view text) {
  return markup("<p class=\"warning\">{}</p>\n", text);
}

Html csv_link(std::string_view label, std::string_view file_name, std::string_view content) {
  std::string encoded;
  for (const char letter : content) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte > ' ' && byte < 0x7F && letter != '%' && letter != '#')
      encoded += letter;
    else
      encoded += fmt::format("%{:02X}", byte);
  }
  return markup("<p class=\"tools\"><a download=\"{}\" href=\"data:text/csv;charset=utf-8,{}\">{}</a></p>\n",
                file_name, encoded, label);
}

Html html_table(const Table& table, std::string_view caption) {
  constexpr std::size_t longest_unbroken = 48;
  Html head;
  std::vector<Html> rows(table.rows.size());
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    const auto cell_of = [&](const TableRow& row) { return column < row.size() ? row[column].text() : ""; };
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
  if (rows.empty())
    return {};
  return markup(
      "<div class=\"table\">{}<div class=\"scroll\" tabindex=\"0\"><table>\n<thead><tr>{}</tr></thead>\n"
      "<tbody>\n{}</tbody></table></div></div>\n",
      caption.empty() ? Html{} : markup("<p class=\"caption\">{}</p>", caption), head, body);
}

}  // namespace clsweep
