#include <algorithm>
#include <vector>

#include "render/layout.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"
#include "views/figures/sweep_figures.hpp"

using namespace clsweep;
using namespace clsweep;

namespace {

Series doubling_series(std::uint64_t most_groups, std::optional<Flag> flag = std::nullopt) {
  CurveSetting setting{.pin = Gbps{1200}};
  if (flag)
    setting.flags.set(*flag);
  return group_series(list_of(rows_of(doubling_rates(most_groups), setting)), default_threshold).at(0);
}

Panel first_panel(SweepView view, const Series& series) {
  return sweep_figure(view, {&series, 1}).panels.at(0);
}

}  // namespace

TEST_CASE("the knee and the pin bandwidth are marked where they were measured") {
  const auto chart = std::get<Chart>(first_panel(SweepView::threads, doubling_series(4096)).content);
  REQUIRE(chart.marks.size() == 1);
  CHECK(chart.marks[0].x == 32768);
  CHECK(chart.marks[0].y == 1000);
  CHECK(chart.marks[0].label == "90% of peak:\n32,768 work-items");
  CHECK(chart.rules.at(0).at == 1200);
  CHECK(std::get<Chart>(first_panel(SweepView::groups, doubling_series(4096)).content).marks.at(0).x == 128);
  CHECK(std::get<Chart>(first_panel(SweepView::saturation, doubling_series(4096)).content).marks.at(0).y ==
        1);
}

TEST_CASE("a curve cut off on its slope claims no peak") {
  const Panel panel = first_panel(SweepView::groups, doubling_series(64));
  CHECK(panel.subtitle == "still rising at 512.0 GB/s");
  CHECK(std::get<Chart>(panel.content).marks.at(0).label == "90% of best so far:\n64 groups");
}

TEST_CASE("in no view do cached or impossible rows pass for memory bandwidth") {
  Series series = doubling_series(4096, GENERATE(Flag::cached, Flag::above_pin));
  series.work = {.kernel = "sum", .type = "float", .finish = "atomic", .method = "queued", .array = GiB};
  series.peak_time = Seconds{1e-3};
  for (const SweepView view : values_of<SweepView>()) {
    CAPTURE(name(view));
    std::vector shown{series};
    if (view == SweepView::stride)
      shown.emplace_back(series).work.stride = Stride{2};
    if (view == SweepView::offset)
      shown.emplace_back(series).work.offset = Elements{1};
    const Figure figure = sweep_figure(view, shown);
    CHECK(figure.note.find("not memory bandwidth") != std::string::npos);
    if (const auto* map = std::get_if<Heatmap>(&figure.panels.at(0).content)) {
      CHECK(std::ranges::all_of(map->cells,
                                [](const HeatCell& cell) { return cell.doubtful && !cell.marked; }));
      continue;
    }
    const auto& chart = std::get<Chart>(figure.panels.at(0).content);
    CHECK(chart.marks.empty());
    CHECK(chart.curves.at(0).samples.at(0).doubtful);
    for (const CurveRun& run : runs_of(chart.curves.at(0)))
      CHECK(run.line == Line::dotted);
  }
  const std::string text = terminal_curves({&series, 1}, 80, Ink::plain);
  CHECK(text.find("? not memory bandwidth") != std::string::npos);
  CHECK(text.find('@') == std::string::npos);
}

TEST_CASE("the terminal curve fits its width, and has escapes only when coloured") {
  Series series = doubling_series(4096);
  series.work.kernel = "add\x1b[2J" + std::string(200, 'a');
  for (const std::size_t columns : {40U, 80U, 100U}) {
    const std::string text = terminal_curves({&series, 1}, columns, Ink::plain);
    CHECK(text.find('\x1b') == std::string::npos);
    CHECK(std::ranges::count(text, '@') == 2);  // The knee, and its key.
    for (std::size_t start = 0; start < text.size(); start = text.find('\n', start) + 1)
      CHECK(text.find('\n', start) - start <= columns);
  }
  CHECK(terminal_curves({&series, 1}, 80, Ink::coloured).find("\x1b[36mo\x1b[0m") != std::string::npos);
}

TEST_CASE("a noisy curve is named in the terminal, not drawn") {
  Series series = doubling_series(4096);
  series.found.noise.scatter = 0.1;
  CHECK(terminal_curves({&series, 1}, 80, Ink::plain).starts_with("Too noisy to draw"));
}

TEST_CASE("of a scan over array sizes only the largest gets a panel unasked") {
  std::vector<Series> scan(3, doubling_series(4096));
  scan[0].work.array = MiB;
  scan[1].work.array = MiB * 8;
  const auto curves = main_curves(scan);
  REQUIRE(curves.size() == 1);
  CHECK(curves[0].work.array == GiB);
  CHECK(
      std::get<Chart>(sweep_figure(SweepView::size, scan).panels.at(0).content).curves.at(0).samples.size() ==
      3);
}
