// Tables in Markdown and LaTeX.

#include <algorithm>

#include <fmt/format.h>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "render/table.hpp"

namespace clsweep {
namespace {

std::string latex_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '\\': escaped += "\\textbackslash{}"; break;
      case '~': escaped += "\\textasciitilde{}"; break;
      case '^': escaped += "\\textasciicircum{}"; break;
      case '<': escaped += "\\textless{}"; break;
      case '>': escaped += "\\textgreater{}"; break;
      case '|': escaped += "\\textbar{}"; break;
      // At the start of a row these two would belong to the \\ before them.
      case '[':
      case '*':
      case '`': escaped += fmt::format("{{{}}}", letter); break;
      case '-': escaped += escaped.ends_with('-') ? "{}-" : "-"; break;
      default:
        if (std::string_view{"&%$#_{}"}.find(letter) != std::string_view::npos)
          escaped += '\\';
        escaped += letter;
    }
  }
  return escaped;
}

// On one line, the headings alone would be wider than a page.
std::string latex_heading(const Heading& heading) {
  return fmt::format("\\shortstack[{}]{{{}\\strut}}", heading.align == Align::left ? 'l' : 'r',
                     join(texts_of(split(heading.title, "\n"), latex_text), "\\\\"));
}

std::string latex_row(const std::vector<std::string>& cells) {
  return join(cells, " & ") + " \\\\\n";
}

}  // namespace

std::string latex_table(const Table& table) {
  std::string alignments;
  for (const Heading& heading : table.headings)
    alignments += heading.align == Align::left ? 'l' : 'r';
  std::string text = fmt::format("\\begin{{tabular}}{{{}}}\n\\hline\n{}\\hline\n", alignments,
                                 latex_row(texts_of(table.headings, latex_heading)));
  for (const auto& row : table.rows)
    text += latex_row(texts_of(cell_texts(row), latex_text));
  return text + "\\hline\n\\end{tabular}\n";
}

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
  const auto line = [](const std::vector<std::string>& cells) {
    return "| " + join(texts_of(cells, markdown_text), " | ") + " |\n";
  };
  std::string text = line(vector_of(table.headings, &Heading::title)) + "|";
  for (const Heading& heading : table.headings)
    text += heading.align == Align::left ? "---|" : "--:|";
  text += "\n";
  for (const auto& row : table.rows)
    text += line(cell_texts(row));
  return text;
}

}  // namespace clsweep
