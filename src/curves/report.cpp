#include "curves/report.hpp"
#include "curves/limit_summary.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "curves/findings.hpp"
#include "curves/fleet_views.hpp"
#include "curves/summary.hpp"
#include "curves/sweep_views.hpp"
#include "render/html.hpp"

namespace clsweep {
namespace {

Html warning_box(std::string_view text) {
  return markup("<p class=\"warning\">{}</p>\n", text);
}

Html headline_card(const Highlights& best) {
  const auto& [family, fastest, leanest, from_search, doubt] = best;
  const Labels labels{family};
  const Series& series = *fastest.series;
  const Gbps peak = fastest.point.bandwidth;
  const std::string work = labels.work(series.work);
  if (is_not_memory(fastest.point.flags))
    return markup(
        R"(<div class="card doubtful">{}<strong>Not memory bandwidth</strong>{} GB/s, flagged {}</div>)",
        work, gbps_text(peak), describe(fastest.point.flags));
  Html lines;
  if (series.pin)
    lines += markup("<span>{} of the pin bandwidth</span>", percent_text(Share{peak / *series.pin}));
  const auto verdict = series.found.verdict;
  if (!from_search && verdict == Verdict::still_rising)
    lines += markup("<span>Still rising where the grid ends</span>");
  else if (doubt)
    lines += markup("<span>{}</span>", doubtful_need_text(*doubt, series.found.threshold));
  else if (from_search || verdict)
    lines += markup("<span>{} of it from {}{}</span>", percent_text(Share{leanest.point.bandwidth / peak}),
                    launch_text(leanest.point.launch),
                    leanest.series == &series ? "" : ", as " + labels.work(leanest.series->work));
  return markup(R"(<div class="card">{}<strong>{} GB/s</strong>{}</div>)", work, gbps_text(peak), lines);
}

Html device_verdict(const DeviceSummary& summary) {
  Html html;
  const std::vector<Highlights>& families = summary.device.families;
  constexpr std::size_t most_cards = 4;  // More would be no headline.
  if (families.size() <= most_cards) {
    Html cards;
    for (const Highlights& family : families)
      cards += headline_card(family);
    html += markup("<div class=\"cards\">{}</div>\n", cards);
  }
  for (const std::string& caution : summary.cautions)
    html += warning_box(caution);
  html += bullet_list(summary.findings);
  html += html_table(summary.table);
  html += html_table(array_sizes_table(summary.device));
  Html shape = bullet_list(shape_sentences(summary.series));
  shape += html_table(sizes_table(summary.series));
  if (!shape.str().empty())
    html += folded("Knees by group size, cliffs and Little's law", shape);
  return html;
}

Html view_if_suited(SweepView view, SeriesSpan series) {
  const std::vector<Series> suited = suited_to(view, series);
  if (suited.empty())
    return {};
  if (!within_limits(view, suited))
    return paragraph(
        fmt::format("There is too much for one figure of the kind '{0}'. Draw a part of it with "
                    "'clsweep plot --kind {0}' and --device, --kernel or --variant.",
                    name(view)));
  return inline_figure(sweep_figure(view, suited));
}

Html sweep_figures(SeriesSpan series) {
  std::vector<Series> scanned;
  for (const SeriesSpan family : families_of(series)) {
    // The series of one variant are neighbours.
    const auto same_variant = [](const auto& a, const auto& b) {
      return without_array(a.work) == without_array(b.work);
    };
    for (std::size_t i = 0; i < family.size(); ++i)
      if ((i > 0 && same_variant(family[i - 1], family[i])) ||
          (i + 1 < family.size() && same_variant(family[i], family[i + 1])))
        scanned.push_back(family[i]);
  }
  const std::vector<Series> curves = main_curves(series);
  Html html;
  for (const SweepView view :
       {SweepView::groups, SweepView::threads, SweepView::saturation, SweepView::heatmap})
    html += view_if_suited(view, curves);
  html += view_if_suited(SweepView::size, scanned);
  html += view_if_suited(SweepView::search, searched_series(series));
  return html;
}

// Of a large model, a typical device and a few with problems stand for the rest.
std::vector<Member> representatives_of(const Model& model) {
  constexpr std::size_t side_by_side = 4;
  std::vector<Member> members = model.members;
  if (members.size() > side_by_side) {
    const Gbps median = model.spread ? model.spread->median : Gbps{};
    std::ranges::stable_sort(members, {}, [&](const Member& member) {
      return std::pair{!member.problems.empty(), std::abs((member.peak.value_or(Gbps{}) - median).value)};
    });
    members.erase(std::remove_if(members.begin() + 1, members.end(),
                                 [](const Member& member) { return member.problems.empty(); }),
                  members.end());
    // The farthest from the median come last.
    if (members.size() > side_by_side)
      members.erase(members.begin() + 1, members.end() - (side_by_side - 1));
  }
  return members;
}

// The rows of the devices whose curves and points the page holds.
RowList shown_in_full(const Results& results, const Fleet& fleet) {
  constexpr std::size_t most_devices = 12;
  std::set<DeviceKey> devices;
  for (const Model& model : fleet.models)
    for (const Member& member : representatives_of(model))
      if (devices.size() < most_devices)
        devices.insert(member.source);
  RowList shown = list_of(results.rows);
  std::erase_if(shown, [&](const Row* row) { return !devices.contains(row->source()); });
  return shown;
}

Html fleet_verdict(const Results& results, const Fleet& fleet, std::size_t shown) {
  Html html;
  for (const std::string& error : unreadable_in(results))
    html += warning_box("Left out: " + error);
  if (is_fleet(results)) {
    html += bullet_list(fleet_sentences(fleet));
    html += html_table(fleet_problems_table(fleet));
  }
  std::size_t devices = 0;
  for (const Model& model : fleet.models)
    devices += model.members.size();
  if (shown < devices)
    html += paragraph(fmt::format(
        "The curves and points below are those of {} of the {}: of a large model, one typical device and "
        "the worst of those with a problem. For another, make a report of its file alone.",
        shown, counted(devices, "device")));
  return html;
}

Section verdict_section(const Results& results, const Fleet& fleet, const Findings& shown) {
  Html verdict;
  for (const std::string& warning : unfinished_warnings(results))
    verdict += warning_box(warning);
  verdict += fleet_verdict(results, fleet, shown.devices.size());
  const bool many_alike = is_fleet(results);
  for (const DeviceSummary& summary : summarize(shown)) {
    const Html details = device_verdict(summary);
    verdict +=
        many_alike ? folded(summary.title, details) : markup("{}{}", subheading(summary.title), details);
  }
  if (const auto curves = main_curves(shown.series); !many_alike && devices_of(curves).size() > 1) {
    verdict += subheading("The devices compared");
    verdict += bullet_list(pair_sentences(curves));
    verdict += html_table(needs_table(curves));
  }
  return {"Verdict", verdict};
}

std::string report_title(const Results& results) {
  std::set<std::string> models;
  for (const Input& file : results.files)
    for (const auto& [stated, origin] : file.origins)
      models.insert(origin->source.device);
  const bool one_study = results.rows.empty() && results.studies.size() == 1;
  return fmt::format("{} {}", one_study ? results.studies.front()->subject : "Memory bandwidth of",
                     listed({models.begin(), models.end()}));
}

}  // namespace

std::string report_page(const Results& results, const ReportOptions& options) {
  const Fleet fleet = fleet_of(results, options.tolerance);
  const RowList rows = shown_in_full(results, fleet);
  const Findings shown{rows, options.threshold};
  std::vector<Section> sections;
  if (!results.rows.empty() || !unfinished_warnings(results).empty())
    sections.push_back(verdict_section(results, fleet, shown));
  if (is_fleet(results))
    sections.push_back(fleet_section(fleet));
  if (!shown.series.empty())
    sections.push_back({"Figures", sweep_figures(shown.series)});
  for (const Study* study : results.studies)
    sections.push_back(study->section(results.files, main_curves(shown.series)));
  if (!shown.series.empty())
    sections.push_back(points_section(rows));
  if (!results.rows.empty())
    sections.push_back(problems_section(results.rows));
  sections.push_back(repeat_section(results));
  return page(options.title.value_or(report_title(results)), sections);
}

}  // namespace clsweep
