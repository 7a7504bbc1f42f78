// Devices on one pair of axes.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "views/figures/sweep_views.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_marked_devices = 8;
constexpr std::size_t most_pin_rules = 2;
constexpr double knees_shown = 4;  // How far past the last knee the axis runs.

// A CPU's wide variant is wider than a GPU's, and GPUs differ in the depth of their deep one. They share a
// panel, whose subtitle says so.
std::vector<std::vector<Peers>> panels_of(SeriesSpan series) {
  std::vector<std::vector<Peers>> panels;
  for (Peers& peers : peers_of(list_of(series))) {
    const auto is_counterpart = [&](const Peers& other) {
      const WorkKey& work = peers.work;
      return std::tie(work.kernel, work.type, work.hints) ==
                 std::tie(other.work.kernel, other.work.type, other.work.hints) &&
             peers.members.front()->found.is_only_a_rise() == other.members.front()->found.is_only_a_rise() &&
             work.width > Width{1} && other.work.width > Width{1} &&
             std::ranges::find_first_of(peers.members, other.members, {}, &Series::source, &Series::source) ==
                 peers.members.end();
    };
    const auto home = std::ranges::find_if(
        panels, [&](const auto& panel) { return std::ranges::all_of(panel, is_counterpart); });
    (home == panels.end() ? panels.emplace_back() : *home).push_back(std::move(peers));
  }
  return panels;
}

// Nothing if the curves end about there anyway. A knee that noise hides counts only where all are hidden.
std::optional<double> end_of_rise(SeriesSpan series, LaunchCount abscissa) {
  double end = 0;
  double last = 0;
  const bool any_knee = std::ranges::any_of(series, [](const Series& one) { return one.found.has_knee(); });
  for (const Series& one : series) {
    if (!any_knee || one.found.has_knee() || one.found.noise.is_slight())
      end = std::max(end, knees_shown * abscissa_of(one.found.knee.along(abscissa).value(), abscissa));
    for (const Measured& point : one.points)
      last = std::max(last, abscissa_of(point, abscissa));
  }
  return last > 2 * end ? std::optional{end} : std::nullopt;
}

void declutter(Chart& chart, std::size_t devices) {
  if (devices > most_marked_devices)
    chart.marks.clear();
  if (devices > most_banded_devices)
    for (Curve& curve : chart.curves)
      for (Sample& sample : curve.samples)
        sample.band.reset();
}

}  // namespace

Figure devices_view(SeriesSpan series, const ViewOptions& options, Ordinate ordinate) {
  const Labels labels{series};
  const std::vector<DeviceKey> devices = devices_of(series);
  const bool by_groups =
      options.abscissa == LaunchCount::workgroups && std::ranges::all_of(series, [](const Series& one) {
        return has_curves_by_size(one) && one.found.knee.fewest_groups;
      });
  const LaunchCount abscissa = by_groups ? LaunchCount::workgroups : LaunchCount::work_items;
  const bool in_shares = ordinate == Ordinate::share_of_peak;
  const Share threshold = series.front().found.threshold;
  const std::string_view unit = count_text(abscissa);
  Chart empty{count_axis(abscissa),
              in_shares ? share_axis() : bandwidth_axis(options.bandwidth_scale.value_or(Scale::linear))};
  // Noisy curves cross the line all along, and leave no room for its label.
  const bool noisy =
      std::ranges::any_of(series, [](const Series& one) { return !one.found.noise.is_slight(); });
  if (in_shares) {
    empty.rules = {threshold_rule(threshold)};
    if (noisy)
      empty.rules.front().label.clear();
    empty.y.max = 1.19;  // The curves crowd below 100%, so labels need the room above.
  }
  if (options.extent == Extent::rise)
    empty.x.max = end_of_rise(series, abscissa);

  Figure figure{.title = in_shares ? "How few threads saturate the memory"
                                   : fmt::format("Memory bandwidth by {}", unit)};
  std::size_t drawn = 0;
  bool any_pin = false;
  std::set<std::string> of_other_variant;  // Too many names for a subtitle.
  for (const std::vector<Peers>& peer_sets : panels_of(series)) {
    Chart chart = empty;
    // These keep the legend in the order of the devices.
    for (std::size_t i = 0; i < devices.size() && devices.size() > 1; ++i)
      chart.curves.push_back({labels.device(devices[i]), {}, category_style(i)});
    std::vector<std::string> others;
    for (const Peers& peers : peer_sets) {
      for (const Series* one : peers.members) {
        const Style style = category_style(
            static_cast<std::size_t>(std::ranges::lower_bound(devices, one->source) - devices.begin()));
        add_envelope(chart, *one, labels.device(one->source), style, abscissa, ordinate,
                     one->found.verdict == Verdict::still_rising ? " or more" : knee_suffix(*one, abscissa));
        ++drawn;
        for (Rule rule :
             in_shares || devices.size() > most_pin_rules ? std::vector<Rule>{} : pin_rules(*one)) {
          rule.colour = style.colour;
          chart.rules.push_back(rule);
          any_pin = true;
        }
      }
      if (&peers == &peer_sets.front())
        continue;
      const std::string names = labels.devices(peers.members);
      const std::size_t count = peers.members.size();
      others.push_back(fmt::format("{} on {}", Labels{{}, {}}.variant(peers.work),
                                   count == 1 ? names : counted(count, "device")));
      if (count > 1)
        of_other_variant.insert(
            fmt::format(" The variant of {} is {}.", names, Labels{{}, {}}.variant(peers.work)));
    }
    declutter(chart, devices.size());
    figure.panels.push_back({work_text(peer_sets.front().work),
                             others.empty() ? "" : "but " + join(others, "; "), std::move(chart)});
  }
  arrange_overlay(figure);

  figure.note = fmt::format(
      "Each curve is a device's best launch at each count, over the sizes of group, cliffs aside{}.",
      in_shares ? ", as a share of its own peak" : "");
  if (devices.size() <= most_marked_devices)
    figure.note += fmt::format(" A ring marks the fewest {} that reach {} of that curve's peak.", unit,
                               percent_text(threshold));
  for (const std::string& sentence : of_other_variant)
    figure.note += sentence;
  if (in_shares && noisy)
    figure.note += fmt::format(" The dashed line is at {}.", percent_text(threshold));
  if (any_pin)
    figure.note += " The pin bandwidth is the most that the memory's wiring can carry.";
  if (empty.x.max)
    figure.note += fmt::format(" Launches of over {} {} are not shown.",
                               with_commas(static_cast<std::uint64_t>(*empty.x.max)), unit);
  if (drawn < series.size())
    figure.note += fmt::format(
        " Of a device's runs of one variant, only that on the largest arrays is drawn; {} left out.",
        series.size() - drawn == 1 ? "one is" : fmt::format("{} are", series.size() - drawn));
  if (!by_groups || !empty.x.max || *empty.x.max >= 1024)
    figure.note += " K is 1024.";
  return figure;
}

}  // namespace clsweep
