#include "present/report.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analyze/highlights.hpp"
#include "present/contrast_summary.hpp"
#include "present/fleet_figure.hpp"
#include "present/fleet_summary.hpp"
#include "present/html_table.hpp"
#include "present/memory_view.hpp"
#include "present/offload_section.hpp"
#include "present/report_tables.hpp"
#include "present/summary.hpp"
#include "present/svg.hpp"
#include "present/sweep_views.hpp"

namespace clsweep::present {
namespace {

Html warning_box(std::string_view text) {
  return markup("<p class=\"warning\">{}</p>\n", text);
}

Html headline_card(SeriesSpan family, Share threshold) {
  const auto [fastest, leanest, from_search] = analyze::highlights_of(family, threshold);
  const analyze::Series& series = *fastest.series;
  const Gbps peak = fastest.point.bandwidth;
  const std::string work = Labels{family}.work(series.work);
  if (is_not_memory(fastest.point.flags))
    return markup(
        R"(<div class="card doubtful">{}<strong>Not memory bandwidth</strong>{} GB/s, flagged {}</div>)",
        work, gbps_text(peak), describe(fastest.point.flags));
  Html lines;
  if (series.pin)
    lines += markup("<span>{} of the pin bandwidth</span>", percent_text(Share{peak / *series.pin}));
  const auto verdict = analyze::saturation_of(series, threshold).verdict;
  if (!from_search && verdict == analyze::Verdict::still_rising)
    lines += markup("<span>Still rising where the grid ends</span>");
  else if (from_search || verdict)
    lines += markup("<span>{} of it from {}</span>", percent_text(Share{leanest.point.bandwidth / peak}),
                    launch_text(leanest.point.launch));
  return markup(R"(<div class="card">{}<strong>{} GB/s</strong>{}</div>)", work, gbps_text(peak), lines);
}

Html device_verdict(const DeviceSummary& summary, SeriesSpan all, Share threshold) {
  Html html;
  const auto own = analyze::series_of(all, summary.source);
  const auto families = analyze::families_of(own);
  constexpr std::size_t most_cards = 4;  // More would be no headline.
  if (families.size() <= most_cards) {
    Html cards;
    for (const SeriesSpan family : families)
      cards += headline_card(family, threshold);
    html += markup("<div class=\"cards\">{}</div>\n", cards);
  }
  for (const std::string& caution : summary.cautions)
    html += warning_box(caution);
  html += bullet_list(summary.findings);
  html += html_table(summary.table);
  Html shape = bullet_list(shape_sentences(summary.series, threshold));
  shape += html_table(sizes_table(summary.series, threshold));
  if (!shape.str().empty())
    html += folded("Knees by group size, cliffs and Little's law", shape);
  return html;
}

Html unfinished_warning(const Results& results) {
  std::vector<std::string> files;
  for (const ResultOrigin& origin : results.origins)
    if (!origin.unfinished.empty())
      files.push_back(origin.file);
  return files.empty() ? Html{}
                       : warning_box(fmt::format("The run did not finish, so points are missing from {}. "
                                                 "The same command with --resume measures them.",
                                                 listed(files)));
}

Html view_if_suited(SweepView view, SeriesSpan series, Share threshold) {
  const std::vector<analyze::Series> suited = suited_to(view, series);
  if (suited.empty())
    return {};
  if (!within_limits(view, suited))
    return paragraph(
        fmt::format("There is too much for one figure of the kind '{0}'. Draw a part of it with "
                    "'clsweep plot --kind {0}' and --device, --kernel or --variant.",
                    name(view)));
  return inline_figure(sweep_figure(view, suited, {threshold}));
}

Html sweep_figures(SeriesSpan series, Share threshold) {
  std::vector<analyze::Series> scanned;
  for (const SeriesSpan family : analyze::families_of(series)) {
    // The series of one variant are neighbours.
    const auto same_variant = [](const auto& a, const auto& b) {
      return without_array(a.work) == without_array(b.work);
    };
    for (std::size_t i = 0; i < family.size(); ++i)
      if ((i > 0 && same_variant(family[i - 1], family[i])) ||
          (i + 1 < family.size() && same_variant(family[i], family[i + 1])))
        scanned.push_back(family[i]);
  }
  const std::vector<analyze::Series> curves = main_curves(series);
  Html html;
  for (const SweepView view :
       {SweepView::groups, SweepView::threads, SweepView::saturation, SweepView::heatmap})
    html += view_if_suited(view, curves, threshold);
  html += view_if_suited(SweepView::size, scanned, threshold);
  html += view_if_suited(SweepView::search, searched_series(series), threshold);
  return html;
}

// Of a large model, a typical device and a few with problems stand for the rest.
std::vector<DeviceKey> representatives_of(const analyze::Model& model) {
  constexpr std::size_t side_by_side = 4;
  std::vector<analyze::Member> members = model.members;
  if (members.size() > side_by_side) {
    const Gbps median = model.spread ? model.spread->median : Gbps{};
    std::ranges::stable_sort(members, {}, [&](const analyze::Member& member) {
      return std::pair{!member.problems.empty(), std::abs((member.peak.value_or(Gbps{}) - median).value)};
    });
    members.erase(std::remove_if(members.begin() + 1, members.end(),
                                 [](const analyze::Member& member) { return member.problems.empty(); }),
                  members.end());
    // The farthest from the median come last.
    if (members.size() > side_by_side)
      members.erase(members.begin() + 1, members.end() - (side_by_side - 1));
  }
  std::vector<DeviceKey> chosen;
  std::ranges::transform(members, std::back_inserter(chosen), &analyze::Member::source);
  return chosen;
}

// The devices whose curves and points the page holds.
struct ShownInFull {
  std::set<DeviceKey> devices;
  std::vector<Row> rows;
  std::vector<analyze::Series> series;
};

ShownInFull shown_in_full(const Results& results, const analyze::Fleet& fleet) {
  constexpr std::size_t most_devices = 12;
  ShownInFull shown;
  for (const analyze::Model& model : fleet.models)
    for (const DeviceKey& device : representatives_of(model))
      if (shown.devices.size() < most_devices)
        shown.devices.insert(device);
  std::ranges::copy_if(results.rows, std::back_inserter(shown.rows),
                       [&](const Row& row) { return shown.devices.contains(row.source); });
  shown.series = analyze::group_series(shown.rows);
  return shown;
}

Html fleet_verdict(const Results& results, const analyze::Fleet& fleet, std::size_t shown) {
  Html html;
  for (const std::string& error : results.unreadable)
    html += warning_box("Left out: " + error);
  if (is_fleet(results)) {
    html += bullet_list(fleet_sentences(fleet));
    html += html_table(fleet_problems_table(fleet));
  }
  std::size_t devices = 0;
  for (const analyze::Model& model : fleet.models)
    devices += model.members.size();
  if (shown < devices)
    html += paragraph(fmt::format(
        "The curves and points below are those of {} of the {}: of a large model, one typical device and "
        "the worst of those with a problem. For another, make a report of its file alone.",
        shown, counted(devices, "device")));
  return html;
}

Section verdict_section(const Results& results, const analyze::Fleet& fleet, const ShownInFull& shown,
                        Share threshold) {
  Html verdict = unfinished_warning(results);
  verdict += fleet_verdict(results, fleet, shown.devices.size());
  const bool many_alike = is_fleet(results);
  for (const DeviceSummary& summary : summarize(shown.rows, threshold)) {
    const Html details = device_verdict(summary, shown.series, threshold);
    verdict +=
        many_alike ? folded(summary.title, details) : markup("{}{}", subheading(summary.title), details);
  }
  if (const auto curves = main_curves(shown.series); !many_alike && analyze::devices_of(curves).size() > 1) {
    verdict += subheading("The devices compared");
    verdict += bullet_list(duel_sentences(curves));
    verdict += html_table(needs_table(curves));
  }
  return {"Verdict", verdict};
}

std::string report_title(const Results& results) {
  std::set<std::string> models;
  for (const Row& row : results.rows)
    models.insert(row.source.device);
  for (const ResultOrigin& origin : results.origins)
    for (const Row& row : origin.setting)
      models.insert(row.source.device);
  const bool offload_alone = results.rows.empty() && results.memory.empty();
  return (offload_alone ? "Offloading to " : "Memory bandwidth of ") + listed({models.begin(), models.end()});
}

}  // namespace

std::string report_page(const Results& results, const ReportOptions& options) {
  const analyze::Fleet fleet = fleet_of(results, options.tolerance);
  const ShownInFull shown = shown_in_full(results, fleet);
  std::vector<Section> sections;
  if (!results.rows.empty())
    sections.push_back(verdict_section(results, fleet, shown, options.threshold));
  if (is_fleet(results))
    sections.push_back(fleet_section(fleet));
  if (!shown.series.empty())
    sections.push_back({"Figures", sweep_figures(shown.series, options.threshold)});
  if (!results.memory.empty())
    sections.push_back(memory_section(analyze::memory_curves(results.memory), main_curves(shown.series)));
  if (!results.offload.empty())
    sections.push_back(offload_section(results.offload));
  if (!shown.series.empty())
    sections.push_back(points_section(shown.rows));
  if (!results.rows.empty())
    sections.push_back(problems_section(results.rows));
  sections.push_back(repeat_section(results));
  return page(options.title.value_or(report_title(results)), sections);
}

}  // namespace clsweep::present
