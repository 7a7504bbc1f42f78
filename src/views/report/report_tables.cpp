#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "point/sweep_csv.hpp"
#include "render/html.hpp"
#include "views/report/report.hpp"
#include "views/text/labels.hpp"

namespace clsweep {
namespace {

// A browser lays out more than this too slowly to be of use.
constexpr std::size_t most_table_rows = 3000;
constexpr std::size_t most_rows_enclosed = 10'000;
constexpr std::size_t most_runs_described = 24;

// A table of rows that opens with each point's name and its result, which is the first of `more_cells`, so
// that a phone shows the two together.
Html point_table(const RowList& rows, TitledRow (*more_cells)(const Row&)) {
  const Labels labels{vector_of(rows, &Row::source), {}};
  // What a plain name leaves out has a column, where rows differ in it.
  const auto varies = [&](auto part) {
    return set_of(rows, [&](const Row* row) { return row->work().*part; }).size() > 1;
  };
  const bool layouts = varies(&WorkKey::layout);
  const bool methods = varies(&WorkKey::method);
  const bool arrays = varies(&WorkKey::array);
  Table table;
  for (const Row* row : rows) {
    const WorkKey& work = row->work();
    TitledRow cells = more_cells(*row);
    cells.insert(cells.begin() + 1, {{"workgroups", row->launch.groups},
                                     {"group size", group_text(row->launch)},
                                     {"work-items", row->launch.work_items},
                                     {"arrays", arrays ? work.array : std::nullopt},
                                     {"layout", layouts && !work.own.form ? work.layout : "", Align::left},
                                     {"method", methods ? work.method : "", Align::left}});
    cells.insert(cells.begin(), TitledCell{"series", labels.series(row->source(), work), Align::left});
    table.add(cells);
  }
  return html_table(table);
}

// The points of curves and the winners of searches, then the searches' other samples.
bool is_a_mere_sample(const Row& row) {
  return row.series->searched != Searched::no && !is_winner(row.flags);
}

// Where not all fit, the series of all devices take turns, each with its fastest points first.
RowList points_that_fit(RowList rows) {
  std::ranges::stable_sort(rows, std::greater{}, &Row::bandwidth);
  std::map<std::tuple<bool, const DeviceKey&, const WorkKey&>, std::size_t> taken;
  std::multimap<std::pair<bool, std::size_t>, const Row*> turns;
  for (const Row* row : rows) {
    const bool later = is_a_mere_sample(*row);
    turns.emplace(std::pair{later, taken[{later, row->source(), row->work()}]++}, row);
    if (turns.size() > most_table_rows)
      turns.erase(std::prev(turns.end()));
  }
  return vector_of(turns, [](const auto& turn) { return turn.second; });
}

// A term and the distinct values that some part of the items has, ascending.
template <class Items, class Spell, class Part>
Html fact(std::string_view term, const Items& items, const Spell& spell, const Part& part) {
  constexpr std::size_t most_values = 80;
  auto values = set_of(items, part);
  std::erase_if(values, [&](const auto& value) { return spell(value).empty(); });
  std::vector<std::string> texts = texts_of(values, spell);
  texts.resize(std::min(texts.size(), most_values));
  if (values.size() > most_values)
    texts.push_back(fmt::format("and {} more", values.size() - most_values));
  return texts.empty() ? Html{} : markup("<dt>{}</dt><dd>{}</dd>\n", term, join(texts, ", "));
}

Html run_facts(const Input& file, const RowList& rows) {
  const auto as_is = [](const std::string& text) { return text; };
  const auto number = [](const auto& count) { return count ? std::to_string(count->value) : ""; };
  const auto& origins = file.origins;
  const auto device = [](const DeviceKey& key) {
    return key.device_id.empty() ? key.device : fmt::format("{} ({})", key.device, key.device_id);
  };
  const auto rate = [](const auto& pin) { return pin ? gbps_text(*pin) + " GB/s" : ""; };
  const auto size = [](const auto& array) {
    return array ? fmt::format("{} ({} bytes)", describe(*array), array->value) : "";
  };
  const auto word = [](const auto& timer) { return std::string{timer ? name(*timer) : ""}; };
  Html facts = fact("Device", origins, device, [](const auto& one) { return one.second->source; });
  facts += fact("Host", origins, as_is, [](const auto& one) { return one.second->source.host; });
  facts += fact("Platform", origins, as_is, [](const auto& one) { return one.second->platform; });
  facts += fact("Driver", origins, as_is, [](const auto& one) { return one.second->driver; });
  facts += fact("Compute units", rows, number, [](const Row* row) { return row->series->compute_units; });
  facts += fact("Pin bandwidth", rows, rate, [](const Row* row) { return row->series->pin; });
  facts += fact("Variants", rows, as_is,
                [](const Row* row) { return row->work().kernel.empty() ? "" : work_text(row->work()); });
  facts += fact("Layout", rows, as_is, [](const Row* row) { return row->work().layout; });
  facts += fact("Each array", rows, size, [](const Row* row) { return row->work().array; });
  facts += fact("Workgroups", rows, number, [](const Row* row) { return row->launch.groups; });
  facts += fact("Group sizes", rows, number, [](const Row* row) { return row->launch.group_size; });
  facts += fact("Method", rows, as_is, [](const Row* row) { return row->work().method; });
  facts += fact("Timer", rows, word, [](const Row* row) { return row->detail->timer; });
  facts +=
      fact("Measured",
           std::array{file.first_time + (file.last_time == file.first_time ? "" : " to " + file.last_time)},
           as_is, as_is);
  return markup("<dl>\n{}</dl>\n", facts);
}

}  // namespace

Section points_section(const RowList& rows) {
  const RowList measured = those_of(rows, &Row::bandwidth);
  RowList shown = points_that_fit(measured);
  std::ranges::stable_sort(shown, {}, [](const Row* row) {
    return std::tuple_cat(
        std::tuple{is_a_mere_sample(*row)},
        std::tie(row->source(), row->work(), row->launch.group_size, row->launch.work_items));
  });
  Html body = paragraph(
      shown.size() == measured.size()
          ? "Every launch that was measured."
          : fmt::format(
                "These are {} of {}: curves before the samples of searches, and of each series the fastest. "
                "The CSV has the rest.",
                with_commas(shown.size()), counted(measured.size(), "point")));
  body += paragraph(
      "GB/s is the median of a launch's samples, and very likely (90%) lies between low and high. Click a "
      "heading to sort, or filter by words such as 'float4 264 groups of 1024'.");
  if (rows.size() <= most_rows_enclosed) {
    std::string csv = join(sweep_header().names, ",") + "\n";
    for (const Row* row : rows)
      csv += join(sweep_cells(*row), ",") + "\n";
    body += csv_link("Download all of their data, as a CSV file that clsweep reads", "points.csv", csv);
  }
  body += point_table(shown, [](const Row& row) {
    return TitledRow{{"GB/s", row.bandwidth},
                     {"low", row.interval ? TableCell{row.interval->low} : ""},
                     {"high", row.interval ? TableCell{row.interval->high} : ""},
                     {"samples", row.detail->samples},
                     {"flags", describe(row.flags), Align::left},
                     {"note", clipped(row.note()), Align::left}};
  });
  return {"Points", body};
}

Section problems_section(std::span<const Row> rows) {
  std::vector<const Row*> problems;
  for (const Status status : {Status::wrong, Status::failed, Status::skipped})
    append_to(problems, those_of(list_of(rows), [&](const Row& row) { return row.status == status; }));
  Html body = paragraph(
      problems.empty() ? "None: every point gave a bandwidth."
                       : "These points have no bandwidth. Wrong: the output failed its check. Failed: the "
                         "driver reported an error. Skipped: the device cannot do it.");
  if (problems.size() > most_table_rows) {
    body += paragraph(fmt::format("These are the first {} of {}; the CSV has the rest.",
                                  with_commas(most_table_rows), counted(problems.size(), "point")));
    problems.resize(most_table_rows);
  }
  body += point_table(problems, [](const Row& row) {
    return TitledRow{{"status", name(row.status), Align::left}, {"reason", clipped(row.note()), Align::left}};
  });
  return {"Skipped and wrong points", body};
}

Html described_runs(const Results& results, const std::vector<const Input*>& files) {
  Html body;
  for (const Input* file : std::span{files}.first(std::min(files.size(), most_runs_described))) {
    const auto origins =
        set_of(file->origins, [](const auto& one) -> const Origin* { return one.second.get(); });
    const RowList rows = those_of(list_of(results.rows),
                                  [&](const Row& row) { return origins.contains(row.series->origin.get()); });
    Html run;
    if (file->run && !file->run->command_line.empty())
      run = markup("<pre>{}</pre>\n<p>Measured by clsweep {}.</p>\n", file->run->command_line,
                   file->run->version);
    else if (!file->run && !rows.empty())
      run = paragraph("No record of its command lies beside this file. Its rows say:");
    run += run_facts(*file, rows);
    body += files.size() > 3 ? folded(file->name, run) : markup("{}{}", subheading(file->name), run);
  }
  if (files.size() > most_runs_described)
    body += paragraph(
        fmt::format("Not described here: {}.", counted(files.size() - most_runs_described, "further file")));
  return body;
}

}  // namespace clsweep
