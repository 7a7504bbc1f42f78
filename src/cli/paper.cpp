#include "cli/commands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/list.hpp"
#include "render/axis.hpp"

namespace clsweep {
namespace {

Pixels printed_width(const std::string& text) {
  constexpr auto units = std::to_array<std::pair<std::string_view, Pixels>>(
      {{"mm", millimetre}, {"cm", millimetre * 10}, {"in", inch}, {"pt", inch / 72}});
  for (const auto& [suffix, size] : units) {
    const auto number = lower_case(text).ends_with(suffix)
                            ? number_from<double>(trimmed(std::string_view{text}.substr(0, text.size() - 2)))
                            : std::nullopt;
    // On less, type of a legible size leaves no room for the curves.
    if (number && size * *number >= millimetre * 59.99 && size * *number <= millimetre * 1000)
      return size * *number;
  }
  reject_value("width", text, "a length from 60mm to 1000mm, in mm, cm, in or pt");
}

// As the axis writes its ticks: 64K, 256MiB, 90%.
std::optional<double> axis_value(const Axis& axis, std::string_view option, std::string_view text) {
  if (axis.notation == Notation::percent) {
    const auto percent = number_from<double>(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
    return percent ? std::optional{*percent / 100} : std::nullopt;
  }
  const auto number = number_from<double>(text);
  if (number || (axis.notation != Notation::count && axis.notation != Notation::bytes))
    return number;
  const std::vector<Bytes> sizes = parse_sizes(option, text);
  return sizes.size() == 1 ? std::optional{sizes.front().real()} : std::nullopt;
}

void cut_axis(Axis& axis, const Arguments& arguments, std::string_view option) {
  const auto text = arguments.text(option);
  if (!text)
    return;
  const std::size_t dots = text->find("..");
  if (dots == std::string::npos)
    reject_value(option, *text, "a range such as 1..512, ..512 or 8..");
  const auto set = [&](std::optional<double>& end, std::string_view part) {
    if (trimmed(part).empty())
      return;
    end = axis_value(axis, option, trimmed(part));
    if (!end || !can_show(axis, *end))
      reject_value(option, *text,
                   axis.scale == Scale::linear ? "a range of numbers"
                                               : "a range of numbers above zero, on this logarithmic axis");
  };
  set(axis.min, std::string_view{*text}.substr(0, dots));
  set(axis.max, std::string_view{*text}.substr(dots + 2));
  if (axis.min && axis.max && *axis.min >= *axis.max)
    reject_value(option, *text, "a range from the lower end to the higher");
}

// A range such as 1.. asks for all of the data, and on a log scale not for the emptiness before them.
void start_at_the_data(Figure& figure) {
  ChartValues all;
  for (const Panel& panel : figure.panels)
    all.add(std::get<Chart>(panel.content));
  for (Panel& panel : figure.panels)
    if (Axis& x = std::get<Chart>(panel.content).x;
        x.scale != Scale::linear && !x.max && x.min <= std::ranges::min(all.x))
      x.min.reset();
}

}  // namespace

void fit_to_paper(const Arguments& arguments, Figure& figure) {
  if (const auto text = arguments.text("width"))
    figure.printed_width = printed_width(*text);
  if (!arguments.has("x-range") && !arguments.has("y-range"))
    return;
  std::size_t hidden = 0;
  std::size_t all = 0;
  for (Panel& panel : figure.panels) {
    auto* chart = std::get_if<Chart>(&panel.content);
    if (chart == nullptr)
      throw InputError(
          "--x-range and --y-range apply to curves, and this figure has cells or bars; of a heatmap, choose "
          "with --groups and --group-size");
    cut_axis(chart->x, arguments, "x-range");
    cut_axis(chart->y, arguments, "y-range");
    for (const Curve& curve : chart->curves) {
      all += curve.samples.size();
      for (const Sample& sample : curve.samples)
        hidden += is_within(chart->x, sample.x) && is_within(chart->y, sample.y) ? 0U : 1U;
    }
  }
  if (hidden == all)
    throw InputError("no point lies within --x-range and --y-range; widen them");
  start_at_the_data(figure);
  if (hidden == 0)
    return;
  const std::string remark =
      fmt::format("Outside the axes: {} of {}.", with_commas(hidden), counted(all, "point"));
  notice(remark);
  figure.note += " " + remark;
}

}  // namespace clsweep
