#include "present/report_tables.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "present/html_table.hpp"
#include "present/labels.hpp"

namespace clsweep::present {
namespace {

// A browser lays out more than this too slowly to be of use.
constexpr std::size_t most_table_rows = 3000;
constexpr std::size_t most_runs_described = 24;

template <class Count>
std::string count_cell(const std::optional<Count>& count) {
  return count ? with_commas(count->value) : "";
}

// A table of rows that opens with the columns that name each point.
template <class MoreCells>
Html point_table(std::span<const Row* const> rows, const Labels& labels,
                 const std::vector<Heading>& more_headings, const MoreCells& more_cells) {
  Table table{{{"device", Align::left}, {"series", Align::left}, {"workgroups"}, {"size"}, {"work-items"}},
              {}};
  table.headings.insert(table.headings.end(), more_headings.begin(), more_headings.end());
  for (const Row* row : rows.first(std::min(rows.size(), most_table_rows))) {
    table.rows.push_back({labels.several_devices() ? labels.device(row->source) : "", labels.work(row->work),
                          count_cell(row->groups), count_cell(row->group_size),
                          with_commas(row->work_items.value)});
    std::ranges::move(more_cells(*row), std::back_inserter(table.rows.back()));
  }
  Html html = html_table(table);
  if (rows.size() > most_table_rows)
    html += paragraph(fmt::format("These are the first {} of {}; the CSV has the rest.",
                                  with_commas(most_table_rows), counted(rows.size(), "point")));
  return html;
}

// The distinct values of some part of the rows, ascending, as text.
template <class Part, class Spell>
std::vector<std::string> distinct_texts(std::span<const Row> rows, const Part& part, const Spell& spell) {
  std::set<std::decay_t<std::invoke_result_t<Part, const Row&>>> values;
  for (const Row& row : rows)
    values.insert(std::invoke(part, row));
  std::vector<std::string> texts;
  std::ranges::transform(values, std::back_inserter(texts), spell);
  std::erase(texts, "");
  return texts;
}

Html run_facts(std::span<const Row> rows) {
  const auto as_is = [](const std::string& text) { return text; };
  const auto number = [](const auto& count) { return count ? std::to_string(count->value) : ""; };
  Html facts;
  const auto add = [&](std::string_view term, std::vector<std::string> values) {
    constexpr std::size_t most_values = 80;
    if (const std::size_t count = values.size(); count > most_values) {
      values.resize(most_values);
      values.push_back(fmt::format("and {} more", count - most_values));
    }
    if (!values.empty())
      facts += markup("<dt>{}</dt><dd>{}</dd>\n", term, join(values, ", "));
  };
  const Labels labels{{}, {}};
  add("Device", distinct_texts(rows, &Row::source, [](const DeviceKey& key) {
        return key.device_id.empty() ? key.device : fmt::format("{} ({})", key.device, key.device_id);
      }));
  add("Host", distinct_texts(
                  rows, [](const Row& row) { return row.source.host; }, as_is));
  add("Platform", distinct_texts(rows, &Row::platform, as_is));
  add("Driver", distinct_texts(rows, &Row::driver, as_is));
  add("Compute units", distinct_texts(rows, &Row::compute_units, number));
  add("Pin bandwidth",
      distinct_texts(rows, &Row::pin, [](const auto& pin) { return pin ? gbps_text(*pin) + " GB/s" : ""; }));
  add("Variants",
      distinct_texts(
          rows, [&](const Row& row) { return row.work.kernel.empty() ? "" : labels.work(row.work); }, as_is));
  add("Layout", distinct_texts(
                    rows, [](const Row& row) { return row.work.layout; }, as_is));
  add("Each array", distinct_texts(
                        rows, [](const Row& row) { return row.work.array; },
                        [](const auto& array) {
                          return array ? fmt::format("{} ({} bytes)", describe(*array), array->value) : "";
                        }));
  add("Workgroups", distinct_texts(rows, &Row::groups, number));
  add("Group sizes", distinct_texts(rows, &Row::group_size, number));
  add("Method", distinct_texts(
                    rows, [](const Row& row) { return row.work.method; }, as_is));
  add("Timer", distinct_texts(rows, &Row::timer,
                              [](const auto& timer) { return std::string{timer ? name(*timer) : ""}; }));
  if (const auto times = distinct_texts(rows, &Row::timestamp, as_is); !times.empty())
    add("Measured",
        {times.size() == 1 ? times.front() : fmt::format("{} to {}", times.front(), times.back())});
  return markup("<dl>\n{}</dl>\n", facts);
}

}  // namespace

Section points_section(std::span<const Row> rows) {
  std::vector<const Row*> measured;
  for (const Row& row : rows)
    if (row.bandwidth)
      measured.push_back(&row);
  std::ranges::stable_sort(measured, {}, [](const Row* row) {
    return std::tie(row->source, row->work, row->group_size, row->work_items);
  });
  Html body = paragraph("Click a heading to sort. Low and high bound a 90% interval of the median.");
  body +=
      point_table(measured, Labels{rows},
                  {{"GB/s"}, {"low"}, {"high"}, {"samples"}, {"flags", Align::left}, {"note", Align::left}},
                  [](const Row& row) {
                    return std::vector<std::string>{gbps_text(row.bandwidth.value()),
                                                    row.interval ? gbps_text(row.interval->low) : "",
                                                    row.interval ? gbps_text(row.interval->high) : "",
                                                    row.samples ? with_commas(*row.samples) : "",
                                                    describe(row.flags),
                                                    clipped(row.note)};
                  });
  return {"Points", body};
}

Section problems_section(std::span<const Row> rows) {
  std::vector<const Row*> problems;
  for (const Status status : {Status::wrong, Status::failed, Status::skipped})
    for (const Row& row : rows)
      if (row.status == status)
        problems.push_back(&row);
  Html body = paragraph(
      problems.empty() ? "None: every point gave a bandwidth."
                       : "These points have no bandwidth. Wrong: the output failed its check. Failed: the "
                         "driver reported an error. Skipped: the device cannot do it.");
  body += point_table(problems, Labels{rows}, {{"status", Align::left}, {"reason", Align::left}},
                      [](const Row& row) {
                        return std::vector<std::string>{std::string{name(row.status)}, clipped(row.note)};
                      });
  return {"Skipped and wrong points", body};
}

Section repeat_section(const Results& results) {
  Html body;
  const std::span origins{results.origins};
  for (const ResultOrigin& origin : origins.first(std::min(origins.size(), most_runs_described))) {
    Html run;
    if (!origin.command.empty())
      run = markup("<pre>{}</pre>\n<p>Measured by clsweep {}.</p>\n", origin.command, origin.version);
    else if (origin.setting.empty())
      run = paragraph("No record of its command lies beside this file. Its rows say:");
    run +=
        run_facts(origin.setting.empty() ? std::span{results.rows}.subspan(origin.first_row, origin.row_count)
                                         : std::span{origin.setting});
    body += origins.size() > 3 ? folded(origin.file, run) : markup("{}{}", subheading(origin.file), run);
  }
  if (origins.size() > most_runs_described)
    body += paragraph(fmt::format("Not described here: {}.",
                                  counted(origins.size() - most_runs_described, "further file")));
  return {"Repeating the run", body};
}

}  // namespace clsweep::present
