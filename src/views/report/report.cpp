#include "views/report/report.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "analysis/findings/findings.hpp"
#include "views/figures/fleet_views.hpp"
#include "views/figures/sweep_views.hpp"
#include "views/text/headline.hpp"
#include "views/text/patterns.hpp"
#include "views/text/standings.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

constexpr std::string_view table_caption =
    "Each variant against its own peak. The pin bandwidth is the most that the memory's wiring can "
    "carry. The next columns give the smallest launches that come close to the row's own peak, and the size "
    "of those workgroups; a range means that the figures scatter. Saturated: larger launches gain nothing "
    "more. "
    "Full of work-items: the device holds no more threads, so its memory may have more to give. Rise only: "
    "measured with few groups alone, and held against its kernel's peak.";

// For a reader who has never run clsweep.
Html terms_paragraph(SeriesSpan series) {
  std::string text =
      "Memory bandwidth is how many gigabytes a second (GB/s) a device moves to and from its memory. It was "
      "measured with small programs, called kernels. A launch runs a kernel in many threads (work-items), "
      "which start in equal batches (workgroups): '80 groups of 1024' are 80 batches of 1,024 threads. The "
      "peak is the best figure of any launch. The theoretical limit, or pin bandwidth, is the most that the "
      "memory's wiring can carry. A compute unit is one of the device's processors.";
  const auto any = [&](auto holds) {
    return std::ranges::any_of(series, [&](const Series& one) { return holds(one.work); });
  };
  if (any([](const WorkKey& work) { return work.kernel == "add" && !work.own.form; }))
    text += " The kernel 'add' adds two arrays into a third.";
  if (any([](const WorkKey& work) { return work.kernel == "sum" && !work.own.form; }))
    text += " The kernel 'sum' totals one array.";
  if (any([](const WorkKey& work) { return work.width > Width{1} || work.unroll > Unroll{1}; }))
    text +=
        " In a variant such as 'float4 x2', a thread loads 4 numbers at once and has 2 such loads under way.";
  if (any([](const WorkKey& work) { return work.hints.find("ptx-") != std::string::npos; }))
    text += " Words such as 'ptx-stream' are hints to the device's cache.";
  if (std::ranges::any_of(series,
                          [&](const Series& one) { return one.work.layout != series.front().work.layout; }))
    text += " A layout, such as 'strided' or 'blocked', is a way to share an array among the threads.";
  return markup("<p class=\"caption\">{}</p>\n", text);
}

Html headline_card(const Headline& headline) {
  const auto [subject, figure, detail, lines] = headline_words(headline);
  if (is_not_memory(headline.fastest.point.flags))
    return markup(R"(<div class="card doubtful"><strong>Not memory bandwidth</strong>{} {}, {}</div>)",
                  subject, figure, detail);
  Html rest;
  for (const std::string& line : lines)
    rest += markup("<span>{}</span>", line);
  return markup(R"(<div class="card">{} <strong>{}</strong> <small>{}</small>{}</div>)", subject, figure,
                detail, rest);
}

Html pattern_costs(std::span<const DeviceSummary> devices) {
  return markup("{}{}",
                html_table(patterns_table(devices), patterns_caption(devices.front().device.threshold)),
                bullet_list(pattern_sentences(devices)));
}

// Beside a comparison, the terms and cautions have been given.
enum class Setting { alone, in_fleet, after_comparison };

Html device_verdict(const DeviceSummary& summary, Setting setting) {
  Html cards;
  for (const Headline& headline : summary.device.headlines)
    cards += headline_card(headline);
  Html html = cards.str().empty() ? Html{} : markup("<div class=\"cards\">{}</div>\n", cards);
  if (setting != Setting::after_comparison)
    for (const std::string& caution : summary.cautions)
      html += warning_box(caution);
  if (setting == Setting::alone)
    html += terms_paragraph(summary.device.series);
  if (setting != Setting::after_comparison)
    html += pattern_costs({&summary, 1});
  html += bullet_list(summary.findings);
  html += html_table(series_table(summary), table_caption);
  html += html_table(array_sizes_table(summary.device), "The best launch at each size of the arrays.");
  for (const std::string& caution : summary.scan_cautions)
    html += warning_box(caution);
  Html shape = bullet_list(shape_sentences(summary));
  shape += html_table(sizes_table(summary),
                      "The fewest workgroups of each size that come close to the peak. In brackets, the "
                      "share of the peak that a size gives at best, if it falls short.");
  if (!shape.str().empty())
    html += folded("Where each curve levels off, by size of group", shape);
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

Html sweep_figures(const Findings& shown) {
  constexpr std::size_t fewest_in_a_scan = 3;  // Two are more likely unrelated runs than a scan.
  std::vector<Series> scanned;
  for (const SeriesSpan family : families_of(shown.series))
    for (const auto& [variant, sizes] : by_work(of_kind(family, SeriesKind::sweep), without_array))
      if (sizes.size() >= fewest_in_a_scan)
        append_to(scanned, copies_of(sizes));
  const std::vector<Series> curves = main_curves(shown.drawn);
  Html html;
  for (const SweepView view : {SweepView::stride, SweepView::offset})
    if (has_steps_along(view, shown.series))
      html += view_if_suited(view, shown.series);
  for (const SweepView view :
       {SweepView::groups, SweepView::threads, SweepView::saturation, SweepView::heatmap})
    html += view_if_suited(view, view == SweepView::saturation ? proven_series(curves) : curves);
  html += view_if_suited(SweepView::size, scanned);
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
  return those_of(list_of(results.rows), [&](const Row& row) { return devices.contains(row.source()); });
}

Html fleet_verdict(const Results& results, const Fleet& fleet, std::size_t shown) {
  Html html;
  if (is_fleet(results)) {
    html += bullet_list(fleet_sentences(fleet));
    html += html_table(fleet_problems_table(fleet));
  }
  if (shown < fleet.devices)
    html += paragraph(fmt::format(
        "The curves and points below are those of {} of the {}: of a large model, one typical device and "
        "the worst of those with a problem. For another, make a report of its file alone.",
        shown, counted(fleet.devices, "device")));
  return html;
}

Section comparison_section(const Findings& shown, std::span<const DeviceSummary> summaries) {
  const Labels labels{vector_of(shown.devices, &DeviceFindings::source), {}};
  const Standings standings = standings_of(shown.series);
  Html body = html_table(headline_table(shown.devices), headline_caption(shown.threshold));
  body += bullet_list(standings_sentences(standings, labels));
  for (const DeviceSummary& summary : summaries) {
    std::vector<std::string> cautions = summary.cautions;
    for (const Headline& headline : summary.device.headlines)
      append_to(cautions, condition_sentences(headline));
    for (const std::string& caution : cautions)
      body += warning_box(fmt::format("{}: {}", summary.name, caution));
  }
  body += html_table(equal_groups_table(standings, labels), equal_groups_caption);
  body += bullet_list(lead_sentences(standings, labels));
  body += pattern_costs(summaries);
  body += terms_paragraph(shown.series);
  body += view_if_suited(SweepView::devices, main_curves(shown.series));
  body += html_table(standings_table(summaries), table_caption);
  return {"Comparison", body};
}

Section search_section(const Results& results, std::span<const DeviceSummary> summaries,
                       SeriesSpan searched) {
  Html body = paragraph(
      "A search tried many variants of each kernel in many launches. Words such as 'ptx-evict-last' in a "
      "variant are hints to the device's cache. The pin bandwidth is the most that the memory's wiring can "
      "carry.");
  for (const auto& [title, table] : winner_tables(summaries))
    body += html_table(table, title + ".");
  for (const DeviceSummary& summary : summaries) {
    Html said = is_fleet(results) ? Html{} : bullet_list(summary.tuned);
    for (const std::string& caution : summary.search_cautions)
      said += warning_box(caution);
    if (!said.str().empty())
      body += markup("{}{}", summaries.size() > 1 ? subheading(summary.name) : Html{}, said);
  }
  std::vector<Series> others(searched.begin(), searched.end());
  if (has_calls_by_length(searched)) {
    body += view_if_suited(SweepView::finish, proven_series(searched));
    std::erase_if(others, [](const Series& one) { return !call_method(one.work).empty(); });
  }
  body += view_if_suited(SweepView::search, others);
  return {"Tuned launches", body};
}

// The answer, then what stands behind it.
std::vector<Section> sweep_sections(const Results& results, const Fleet& fleet, const Findings& shown) {
  const std::vector<DeviceSummary> summaries = summarize(shown);
  const bool compared =
      summaries.size() > 1 && fleet.models.size() > (is_fleet(results) ? 1U : 0U) && !shown.series.empty();
  const Setting setting = is_fleet(results) ? Setting::in_fleet
                          : compared        ? Setting::after_comparison
                                            : Setting::alone;
  Html devices = fleet_verdict(results, fleet, shown.devices.size());
  for (const DeviceSummary& summary : summaries)
    if (const Html details = device_verdict(summary, setting); !details.str().empty())
      devices += setting == Setting::in_fleet || summaries.size() > 2
                     ? folded(summary.title, details)
                     : markup("{}{}", subheading(summary.title), details);
  std::vector<Section> sections{{setting == Setting::after_comparison ? "Each device" : "Verdict", devices}};
  if (compared)
    sections.insert(is_fleet(results) ? sections.end() : sections.begin(),
                    comparison_section(shown, summaries));
  if (const auto searched = copies_of(of_kind(shown.drawn, SeriesKind::search)); !searched.empty())
    sections.push_back(search_section(results, summaries, searched));
  return sections;
}

// Of the files of one study, or of all the others.
Html file_warnings(const Results& results, const Study* study) {
  const auto is_of = [](const Study* one, const Input& file) { return file.kind == one->command.name; };
  std::vector<const Input*> files;
  for (const Input& file : results.files)
    if (study != nullptr ? is_of(study, file) : std::ranges::none_of(results.studies, [&](const Study* one) {
          return is_of(one, file);
        }))
      files.push_back(&file);
  Html warnings;
  for (const auto& kind : {unfinished_warnings(files), reading_warnings(files)})
    for (const std::string& warning : kind)
      warnings += warning_box(warning);
  return warnings;
}

bool is_of_one_study(const Results& results) {
  return results.rows.empty() && results.studies.size() == 1;
}

std::string report_title(const Results& results) {
  std::set<std::string> models;
  for (const Input& file : results.files)
    for (const auto& [stated, origin] : file.origins)
      models.insert(origin->source.device);
  constexpr std::size_t most_named = 8;
  std::string names;
  for (const std::string& model : models)
    names += (names.empty() ? "" : &model == &*models.rbegin() ? " and " : ", ") + model;
  if (models.size() > most_named)
    names = counted(models.size(), "model") + " of device";
  return fmt::format(
      "{} {}", is_of_one_study(results) ? results.studies.front()->subject : "Memory bandwidth of", names);
}

}  // namespace

void write_report(const std::filesystem::path& path, const Results& results, const ReportOptions& options) {
  const Fleet fleet = fleet_of(results, options.tolerance);
  const RowList rows = shown_in_full(results, fleet);
  const Findings shown{rows, options.threshold};
  std::vector<Section> sections;
  if (!results.rows.empty())
    sections = sweep_sections(results, fleet, shown);
  if (is_fleet(results))
    sections.push_back(fleet_section(fleet));
  if (const Html figures = sweep_figures(shown); !figures.str().empty())
    sections.push_back({"Figures", figures});
  auto undescribed = those_of(vector_of(results.files, [](const Input& file) { return &file; }),
                              [](const Input& file) { return !file.kind.empty(); });
  std::string title = report_title(results);
  Html runs;
  bool is_private = false;
  for (const Study* study : results.studies) {
    StudyPage part = study->page(results.files, main_curves(shown.series), options.privacy);
    part.sections.front().body = markup("{}{}", file_warnings(results, study), part.sections.front().body);
    append_to(sections, part.sections);
    is_private = is_private || part.is_private;
    if (is_of_one_study(results))
      title = part.title.value_or(title);
    if (part.runs) {
      runs += *part.runs;
      std::erase_if(undescribed, [&](const Input* file) { return file->kind == study->command.name; });
    }
  }
  if (!shown.drawn.empty())
    sections.push_back(points_section(rows));
  if (!results.rows.empty())
    sections.push_back(problems_section(results.rows));
  sections.push_back({"Repeating the run", markup("{}{}", runs, described_runs(results, undescribed))});
  sections.front().body = markup("{}{}{}", file_warnings(results, nullptr), sections.front().body,
                                 options.left_out.empty() ? Html{} : paragraph(options.left_out));
  (is_private ? write_private : replace_file)(path, page(options.title.value_or(title), sections));
}

}  // namespace clsweep
