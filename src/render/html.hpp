#pragma once
// Markup has a type of its own, and the only way from text to it is through escaping, so nothing that was
// read from a file can become an element or an attribute of a page.

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <fmt/format.h>

#include "render/figure.hpp"
#include "render/table.hpp"

namespace clsweep {

// A string that was written in the source code.
struct Literal {
  consteval Literal(const char* source) : text(source) {}
  std::string_view text;
};

class Html {
 public:
  Html() = default;
  // Escapes the text; the result is safe between tags and inside a quoted attribute.
  explicit Html(std::string_view text);

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  [[nodiscard]] const std::string& str() const { return markup_; }

  template <class... Values>
  friend Html markup(Literal pattern, const Values&... values);

 private:
  template <class Value>
  static auto escaped(const Value& value) {
    if constexpr (std::is_same_v<Value, Html>)
      return std::string_view{value.markup_};
    else if constexpr (std::is_arithmetic_v<Value> && sizeof(Value) > 1)
      return value;
    else
      return Html{value}.markup_;
  }

  std::string markup_;
};

// Fills a pattern as fmt does: markup("<p>{} at {:.1f}</p>", name, rate). Strings are escaped; Html is not.
template <class... Values>
Html markup(Literal pattern, const Values&... values) {
  Html filled;
  filled.markup_ = fmt::format(fmt::runtime(pattern.text), Html::escaped(values)...);
  return filled;
}

// A part of the report, with an entry in its list of contents.
struct Section {
  std::string title;
  Html body;
};

Html paragraph(std::string_view text);
Html subheading(std::string_view text);
Html bullet_list(const std::vector<std::string>& items);
// Sorted by a click on a heading; right-aligned columns sort as numbers. As in the terminal, a column whose
// cells are all empty is left out.
// The caption says what the columns mean.
Html html_table(const Table& table, std::string_view caption = "");
Html warning_box(std::string_view text);
// The file is inside the link, which works with no script and no network.
Html csv_link(std::string_view label, std::string_view file_name, std::string_view content);
// How it is until the reader clicks on its summary.
enum class Disclosure { closed, open };
Html folded(std::string_view summary, const Html& body, Disclosure fold = Disclosure::closed);

// The whole document, with its style and script inside.
std::string page(std::string_view title, const std::vector<Section>& sections);

// The whole figure, as a file or as a part of a page. Every sample, cell and segment shows its values on
// hover.
Html svg_image(const Figure& figure);

// A <figure> of that image, whose panels stack on a narrow screen.
Html inline_figure(const Figure& figure);

}  // namespace clsweep
