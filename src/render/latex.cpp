#include <fmt/format.h>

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

}  // namespace clsweep
