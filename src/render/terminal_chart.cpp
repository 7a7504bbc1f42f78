#include "render/terminal_chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/text.hpp"
#include "render/axis.hpp"

namespace clsweep {
namespace {

constexpr std::size_t terminal_rows = 17;
constexpr std::size_t terminal_gutter = 8;  // A tick's label and the axis.
constexpr double character_pixels = 7;

struct Glyph {
  char letter = ' ';
  std::optional<std::size_t> curve;
};

Glyph curve_glyph(std::size_t curve) {
  constexpr std::string_view letters = "ox*#%&=svz";
  return {letters[curve % letters.size()], curve};
}

std::string painted(Glyph glyph, Ink colouring) {
  constexpr std::array codes{36, 33, 32, 35, 34, 31};
  if (colouring == Ink::plain || !glyph.curve)
    return {glyph.letter};
  return fmt::format("\x1b[{}m{}\x1b[0m", codes[*glyph.curve % codes.size()], glyph.letter);
}

// Rows count from the bottom.
struct CharacterGrid {
  FittedAxis x;
  FittedAxis y;
  std::vector<std::vector<Glyph>> rows;

  [[nodiscard]] std::size_t width() const { return rows.front().size(); }
  static std::size_t index_at(double share, std::size_t count) {
    return static_cast<std::size_t>(
        std::lround(std::clamp(share, 0.0, 1.0) * static_cast<double>(count - 1)));
  }
  Glyph& at(double across, double up) { return rows[index_at(up, rows.size())][index_at(across, width())]; }
  Glyph& at_value(double x_value, double y_value) { return at(x.share_at(x_value), y.share_at(y_value)); }

  void join(const Sample& from, const Sample& to, std::size_t curve) {
    const double left = x.share_at(from.x);
    const double right = x.share_at(to.x);
    const std::size_t steps = index_at(std::abs(right - left), width());
    for (std::size_t step = 1; step < steps; ++step) {
      const double share = static_cast<double>(step) / static_cast<double>(steps);
      at(std::lerp(left, right, share), std::lerp(y.share_at(from.y), y.share_at(to.y), share)) = {'.',
                                                                                                   curve};
    }
  }
};

CharacterGrid character_grid(const Chart& chart, std::size_t width) {
  ChartValues values;
  values.add(chart);
  const auto& [xs, ys] = values;
  // Rows are too few to spend on a margin.
  Axis y = chart.y;
  if (!ys.empty())
    y.max = std::ranges::max(ys);
  CharacterGrid grid{
      fit_axis(chart.x, xs, Orientation::horizontal, static_cast<double>(width) * character_pixels * 0.8),
      fit_axis(y, ys, Orientation::vertical, terminal_rows * 11.0),
      {terminal_rows, std::vector<Glyph>(width)}};
  for (const Rule& rule : chart.rules) {
    if (rule.orientation != Orientation::horizontal)
      continue;
    std::vector<Glyph>& row = grid.rows[CharacterGrid::index_at(grid.y.share_at(rule.at), terminal_rows)];
    const std::string line = fmt::format("{:-<{}}", "- " + rule.label + " ", width);
    for (std::size_t i = 0; i < width; ++i)
      row[i] = {line[i]};
  }
  for (std::size_t i = 0; i < chart.curves.size(); ++i)
    for (std::size_t to = 1; to < chart.curves[i].samples.size(); ++to)
      grid.join(chart.curves[i].samples[to - 1], chart.curves[i].samples[to], i);
  for (std::size_t i = 0; i < chart.curves.size(); ++i)
    for (const Sample& sample : chart.curves[i].samples)
      grid.at_value(sample.x, sample.y) = sample.doubtful ? Glyph{'?', i} : curve_glyph(i);
  for (const Mark& mark : chart.marks)
    grid.at_value(mark.x, mark.y).letter = '@';
  return grid;
}

std::string terminal_x_axis(const CharacterGrid& grid) {
  std::string line = std::string(terminal_gutter - 1, ' ') + "+" + std::string(grid.width(), '-');
  std::string labels;
  for (const Tick& tick : grid.x.ticks) {
    const std::size_t column =
        terminal_gutter + CharacterGrid::index_at(grid.x.share_at(tick.value), grid.width());
    const std::size_t start = std::min(column - tick.label.size() / 2, line.size() - tick.label.size());
    if (start <= labels.size())
      continue;
    line[column] = '+';
    labels.append(start - labels.size(), ' ').append(tick.label);
  }
  return fmt::format("{}\n{}\n{:>{}}\n", line, labels, grid.x.label, line.size());
}

}  // namespace

std::string terminal_chart(const Chart& chart, std::size_t columns, Ink colouring) {
  columns = std::max<std::size_t>(columns, 40);
  const CharacterGrid grid = character_grid(chart, columns - terminal_gutter);
  std::vector<std::string> labels(terminal_rows);
  for (const Tick& tick : grid.y.ticks)
    labels[CharacterGrid::index_at(grid.y.share_at(tick.value), terminal_rows)] = tick.label;

  std::string text = chart.y.label + "\n";
  for (std::size_t row = terminal_rows; row-- > 0;) {
    text +=
        fmt::format("{0:>{1}.{1}} {2}", labels[row], terminal_gutter - 2, labels[row].empty() ? '|' : '+');
    for (const Glyph glyph : grid.rows[row])
      text += painted(glyph, colouring);
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  text += terminal_x_axis(grid);
  for (std::size_t i = 0; i < chart.curves.size(); ++i)
    text += fmt::format("  {} {:.{}}\n", painted(curve_glyph(i), colouring), printable(chart.curves[i].name),
                        columns - 4);
  return text;
}

}  // namespace clsweep
