#include <algorithm>

#include "base/text.hpp"
#include "render/table.hpp"

namespace clsweep {

std::string markdown_text(std::string_view text) {
  const std::string plain = printable(text);
  std::string escaped;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const std::string_view rest = std::string_view{plain}.substr(i);
    const bool starts_link =
        rest.starts_with("://") ||
        (rest.starts_with('.') &&
         lower_case(escaped.substr(escaped.size() - std::min<std::size_t>(3, escaped.size()))) == "www");
    if (plain[i] == '<' || plain[i] == '>' || plain[i] == '&') {
      escaped += plain[i] == '&' ? "&amp;" : (plain[i] == '<' ? "&lt;" : "&gt;");
      continue;
    }
    if (starts_link || std::string_view{"\\`*_[]|~#!$@"}.find(plain[i]) != std::string_view::npos)
      escaped += '\\';
    escaped += plain[i];
    // Forges find mentions after they have undone escapes; an invisible word joiner hides one.
    if (plain[i] == '@')
      escaped += "&#8288;";
  }
  return escaped;
}

std::string markdown_table(const Table& table) {
  std::string titles = "|";
  std::string rule = "|";
  for (const Heading& heading : table.headings) {
    titles.append(" ").append(markdown_text(heading.title)).append(" |");
    rule += heading.align == Align::left ? "---|" : "--:|";
  }
  std::string text = titles + "\n" + rule + "\n";
  for (const auto& row : table.rows) {
    text += "|";
    for (const std::string& cell : cell_texts(row))
      text.append(" ").append(markdown_text(cell)).append(" |");
    text += "\n";
  }
  return text;
}

}  // namespace clsweep
