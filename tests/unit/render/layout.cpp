#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "render/gnuplot.hpp"
#include "render/html.hpp"
#include "render/layout.hpp"
#include "support/catch.hpp"

using namespace clsweep;
using namespace clsweep;

namespace {

Box caption_extent(const Caption& caption) {
  const double width = text_width(caption.text, caption.font);
  if (caption.orientation == Orientation::vertical)
    return {caption.at.x - caption.font / 2, caption.at.y - width / 2, caption.at.x + caption.font / 2,
            caption.at.y + width / 2};
  const double left = caption.at.x - width * static_cast<int>(caption.anchor) / 2;
  return {left, caption.at.y - caption.font / 2, left + width, caption.at.y + caption.font / 2};
}

std::string tick_labels(const FittedAxis& axis) {
  std::string labels;
  for (const Tick& tick : axis.ticks)
    labels += tick.label + "|";
  return labels;
}

double grey_level(Colour colour) {
  return 0.299 * (colour.rgb >> 16U) + 0.587 * ((colour.rgb >> 8U) & 255U) + 0.114 * (colour.rgb & 255U);
}

}  // namespace

TEST_CASE("ticks are round numbers in the axis's notation") {
  CHECK(tick_labels(fit_axis({.min = 0}, {3352}, Orientation::vertical, 120)) == "0|1000|2000|3000|");
  CHECK(tick_labels(fit_axis({"", Scale::log2, Notation::count}, {256, 4096}, Orientation::horizontal,
                             280)) == "256|512|1K|2K|4K|");
  CHECK(tick_labels(fit_axis({"", Scale::linear, Notation::count}, {1, 3}, Orientation::horizontal, 600)) ==
        "1|2|3|");
  CHECK(tick_text(0x1p26, Notation::bytes) == "64 MiB");
  CHECK(tick_text(0.02, Notation::seconds) == "20 ms");
  CHECK(tick_text(0.9, Notation::percent) == "90%");
  CHECK(tick_text(135168, Notation::count) == "135168");
}

TEST_CASE("the names of columns keep apart") {
  const FittedAxis axis =
      fit_categories({"", {"16", "32", "64", "128", "256", "512", "1K"}}, Orientation::horizontal, 140);
  for (std::size_t i = 1; i < axis.ticks.size(); ++i) {
    const Tick& left = axis.ticks[i - 1];
    const Tick& right = axis.ticks[i];
    CHECK((axis.share_at(right.value) - axis.share_at(left.value)) * 140 >=
          text_width(left.label + "  " + right.label, small_font) / 2 + 3);
  }
  CHECK(axis.ticks.size() > 2);
}

TEST_CASE("no line of the grid strikes through a label") {
  Chart chart{.curves = {{"", {{0, 0}, {10, 10}}, {}}}};
  chart.marks = {{5, 5, "a label that is wider\nand taller than\na cell of the grid"}};
  const PanelLayout panel = lay_out({.panels = {{"", "", chart}}}).at(0);
  REQUIRE(panel.grid.size() > panel.x.ticks.size() + panel.y.ticks.size());
  for (const Caption& caption : panel.captions)
    for (const Stroke& line : panel.grid)
      CHECK_FALSE(caption_extent(caption).meets({line.from.x, line.from.y, line.to.x, line.to.y}));
}

TEST_CASE("an axis holds its values and names some, whatever their range") {
  std::mt19937_64 random{1};
  std::uniform_real_distribution<double> exponent{-3, 12};
  for (int trial = 0; trial < 600; ++trial) {
    const double low = std::pow(10.0, exponent(random));
    const double high = trial % 10 == 0 ? low : low * (1 + std::pow(10.0, exponent(random)));
    const FittedAxis axis =
        fit_axis({"", static_cast<Scale>(trial % 3)}, {low, high}, Orientation::horizontal, 280);
    CAPTURE(trial, low, high);
    CHECK(axis.share_at(low) > 0);
    CHECK(axis.share_at(high) < 1);
    CHECK_FALSE(axis.ticks.empty());
  }
}

TEST_CASE("labels stay in their panel and clear of each other, however crowded the marks") {
  std::mt19937_64 random{2};
  std::uniform_real_distribution<double> place{1, 100};
  for (int trial = 0; trial < 12; ++trial) {
    Chart chart{{"x"}, {"y"}, {{"curve", {{1, 1}, {100, 100}}, {}}}, {}, {}};
    for (int i = 0; i <= trial; ++i) {
      chart.marks.push_back({place(random), place(random), "a mark with\ntwo lines"});
      chart.rules.push_back({static_cast<Orientation>(i % 2), place(random), "a rule"});
    }
    const PanelLayout layout = lay_out({.panels = {{std::string(200, 'W'), "subtitle", chart}}}).at(0);
    CHECK(std::ranges::count(layout.captions, "two lines", &Caption::text) >= std::min(trial + 1, 4));
    for (std::size_t i = 0; i < layout.captions.size(); ++i) {
      const Box box = caption_extent(layout.captions[i]);
      CHECK((box.left >= 0 && box.top >= 0 && box.right <= layout.width && box.bottom <= layout.height));
      for (std::size_t j = 0; j < i; ++j)
        CHECK_FALSE(box.meets(caption_extent(layout.captions[j])));
    }
  }
}

TEST_CASE("values that an axis cannot show are left out of both drawings") {
  const double infinity = std::numeric_limits<double>::infinity();
  const Chart chart{
      {"x", Scale::log10},
      {"y"},
      {{"c", {{0, 1}, {1, 2, Range{-infinity, infinity}}, {2, infinity}, {3, std::nan("")}, {4, 3}}, {}}},
      {{Orientation::vertical, -1, "never"}},
      {{0, 1, "never"}}};
  const Figure figure{.panels = {{"", "", chart}}};
  CHECK(lay_out(figure).at(0).curves.at(0).samples.size() == 2);
  for (const std::string& text :
       {gnuplot_script(figure, ImageFormat::svg, std::nullopt), inline_figure(figure).str()})
    for (const char* word : {"inf", "nan", "never"})
      CHECK(text.find(word) == std::string::npos);
}

TEST_CASE("text wraps between characters, never inside one") {
  CHECK(wrap_text("one two\nthree", 10, 1000, 5) == std::vector<std::string>{"one two", "three"});
  CHECK(wrap_text("one two three", 10, 45, 5) == std::vector<std::string>{"one two", "three"});
  CHECK(wrap_text("計算機計算機計算機", 10, 35, 2) == std::vector<std::string>{"計算機", "計算…"});
}

TEST_CASE("group sizes keep their order in grey print") {
  for (std::size_t i = 1; i < 5; ++i) {
    CHECK(grey_level(ordered_style(i, 5).colour) < grey_level(ordered_style(i - 1, 5).colour) - 20);
    CHECK(ordered_style(i, 5).marker != ordered_style(i - 1, 5).marker);
  }
}

TEST_CASE("only text is escaped on its way into markup") {
  CHECK(markup("<a title=\"{}\">{}{:.1f}</a>", "\"'<&>", markup("<br>"), 2.0).str() ==
        "<a title=\"&quot;&#39;&lt;&amp;&gt;\"><br>2.0</a>");
  CHECK(page("{style}", {}).find("<h1>{style}</h1>") != std::string::npos);
}
