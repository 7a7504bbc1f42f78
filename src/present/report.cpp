#include "present/report.hpp"

#include <algorithm>
#include <set>

#include "analyze/highlights.hpp"
#include "present/html_table.hpp"
#include "present/report_tables.hpp"
#include "present/summary.hpp"
#include "present/svg.hpp"
#include "present/sweep_views.hpp"

namespace clsweep::present {
namespace {

constexpr std::size_t most_devices_in_full = 8;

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
  Html html = subheading(summary.title);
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
  return html;
}

Html unfinished_warning(const Results& results) {
  std::vector<std::string> files;
  for (const ResultOrigin& origin : results.origins)
    if (!origin.finished)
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
  std::vector<analyze::Series> searched;
  std::vector<analyze::Series> scanned;
  for (const SeriesSpan family : analyze::families_of(series)) {
    if (analyze::is_search(family))
      searched.insert(searched.end(), family.begin(), family.end());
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
  html += view_if_suited(SweepView::search, searched, threshold);
  return html;
}

std::vector<Section> sweep_sections(const Results& results, Share threshold) {
  std::set<DeviceKey> devices;
  for (const Row& row : results.rows)
    devices.insert(row.source);
  const std::set<DeviceKey> shown(
      devices.begin(),
      std::next(devices.begin(), static_cast<long>(std::min(devices.size(), most_devices_in_full))));
  std::vector<Row> rows;
  std::ranges::copy_if(results.rows, std::back_inserter(rows),
                       [&](const Row& row) { return shown.contains(row.source); });
  const std::vector<analyze::Series> series = analyze::group_series(rows);

  Html verdict = unfinished_warning(results);
  for (const DeviceSummary& summary : summarize(rows, threshold))
    verdict += device_verdict(summary, series, threshold);
  std::vector<Section> sections{{"Verdict", verdict}};
  if (!series.empty()) {
    sections.push_back({"Figures", sweep_figures(series, threshold)});
    sections.push_back(points_section(rows));
  }
  sections.push_back(problems_section(results.rows));
  return sections;
}

std::string report_title(const Results& results) {
  std::set<std::string> models;
  for (const Row& row : results.rows)
    models.insert(row.source.device);
  return "Memory bandwidth of " + listed({models.begin(), models.end()});
}

}  // namespace

std::string report_page(const Results& results, Share threshold, const std::optional<std::string>& title) {
  std::vector<Section> sections = sweep_sections(results, threshold);
  sections.push_back(repeat_section(results));
  return page(title.value_or(report_title(results)), sections);
}

}  // namespace clsweep::present
