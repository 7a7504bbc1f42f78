#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "studies/offload/csv.hpp"
#include "studies/offload/model.hpp"

namespace clsweep::offload {
namespace {

auto entry_key(const Entry& entry) {
  return std::tuple{entry.section,
                    entry.item,
                    entry.run.value_or(0),
                    entry.at_rows.value_or(0),
                    entry.at_columns.value_or(0),
                    entry.bytes.value_or(Bytes{})};
}

auto survey_key(const Survey& survey) {
  const Job& job = survey.job;
  return std::tuple{survey.stamp.time, survey.stamp.source(), job.workload, job.shape.rows,
                    job.shape.columns, job.repeats,           job.way};
}

// The rows of one survey, until all have been read.
struct SurveyRows {
  Survey survey;
  std::map<decltype(entry_key({})), Seconds> times;
  std::set<std::tuple<Elements, std::uint64_t, std::uint64_t>> shapes;
  std::set<std::tuple<HostMemory, Bytes>> transfers;
  std::uint64_t runs = 0;
};

// The cells of one row, of which it says which may be empty.
struct RowReader {
  CsvTable& table;
  const Record& record;

  template <Named E>
  E choice(std::string_view column, std::optional<E> value) {
    if (!value)
      table.reject(column, "it must be one of " + all_names<E>());
    return *value;
  }

  std::uint64_t positive(std::string_view column, std::optional<std::uint64_t> value,
                         std::uint64_t most = 1'000'000'000'000) {
    if (value <= 0U || value > most)
      table.reject(column, "it must be a whole number from 1 to " + with_commas(most));
    return *value;
  }

  Shape shape(const std::string& prefix, std::optional<std::uint64_t> rows,
              std::optional<std::uint64_t> columns) {
    const std::uint64_t row_count = positive(prefix + "rows", rows);
    return {row_count, positive(prefix + "columns", columns, 1'000'000'000'000 / row_count)};
  }

  // A phase may be too short to measure, but whatever is divided by must have taken some time.
  Seconds seconds() {
    const bool is_phase = record.section == CsvSection::startup || record.section == CsvSection::device ||
                          record.section == CsvSection::real;
    if (record.time > Seconds{1e9} ||
        (record.time < Seconds{1e-12} && !(is_phase && record.time == Seconds{0})))
      table.reject("seconds", "it must be a measured time, unrounded");
    return *record.time;
  }

  Survey heading(const Stamp& stamp) {
    return {.stamp = stamp,
            .device_kind = choice("device_kind", record.device_kind),
            .host_threads = positive("host_threads", record.host_threads),
            .job = {choice("workload", record.workload), shape("", record.rows, record.columns),
                    Repeats{positive("repeats", record.repeats)}, choice("real_way", record.real_way)},
            .status = choice("status", record.status)};
  }

  void add_to(SurveyRows& rows) {
    Entry entry{.section = choice("section", record.section), .item = lower_case(record.item)};
    switch (*entry.section) {
      case CsvSection::predicted:
      case CsvSection::break_even: return;
      case CsvSection::job:
        rows.survey.note = record.note;
        rows.survey.capacity =
            Elements{rows.survey.status == Status::ok ? positive("count", record.count) : 0};
        return;
      case CsvSection::startup: break;
      case CsvSection::real:
        rows.runs = std::max(rows.runs, entry.run.emplace(positive("run", record.run, 1000)));
        break;
      case CsvSection::transfer:
        entry.bytes = Bytes{positive("bytes", record.bytes.value_or(Bytes{}).value)};
        if (const auto memory = from_name<HostMemory>(split(entry.item, "_").front()))
          rows.transfers.emplace(*memory, *entry.bytes);
        break;
      default:
        const Shape at = shape("at_", record.at_rows, record.at_columns);
        rows.shapes.emplace(at.elements(), entry.at_rows.emplace(at.rows),
                            entry.at_columns.emplace(at.columns));
    }
    const Seconds time = seconds();
    if (rows.times.try_emplace(entry_key(entry), time).first->second != time)
      table.fail(fmt::format("an earlier row gives another time for '{}'; keep one of them", entry.item));
  }
};

Survey assemble_survey(SurveyRows& rows, const std::string& file_name) {
  Survey& survey = rows.survey;
  if (survey.status != Status::ok)
    return survey;
  const auto lacks = [&](std::string_view what) {
    return InputError(fmt::format("{}: {} lacks {}; use the whole file, as 'clsweep offload' wrote it",
                                  file_name, job_text(survey.job), what));
  };
  if (survey.capacity.value == 0)
    throw lacks("its job row");
  rows.shapes.emplace(survey.job.shape.elements(), survey.job.shape.rows, survey.job.shape.columns);
  for (const auto& [elements, row_count, column_count] : rows.shapes)
    survey.sizes.push_back({.shape = {row_count, column_count}});
  for (const auto& [memory, size] : rows.transfers)
    for (const auto direction : values_of<Direction>())
      survey.transfers.push_back({memory, direction, size, Seconds{1}});
  if (survey.job.workload == Workload::jacobi)
    survey.reduction = ReductionCosts{};
  survey.real_runs.resize(rows.runs);

  visit_times(survey, [&](const Entry& entry, Seconds& time) {
    const auto found = rows.times.find(entry_key(entry));
    if (found == rows.times.end())
      throw lacks(fmt::format("a {} row for '{}'", name(*entry.section), entry.item));
    time = found->second;
  });
  const auto no_launch = [](const SizeCosts& costs) { return costs.device[Phase::launch].count() == 0; };
  const auto no_calls = [](const PhaseTimes& run) { return run[Phase::kernel].count() == 0; };
  if (std::ranges::any_of(survey.sizes, no_launch) || std::ranges::any_of(survey.real_runs, no_calls))
    throw lacks("the digits of its shortest times, which are zero");
  return survey;
}

void read_offload(CsvTable& table, Input& input) {
  std::map<decltype(survey_key({})), SurveyRows> found;
  read_records(offload_columns(), table, input, [&](const Stamp& stamp, const Record& record) {
    RowReader reader{table, record};
    const Survey heading = reader.heading(stamp);
    reader.add_to(found.try_emplace(survey_key(heading), SurveyRows{heading}).first->second);
  });
  auto& findings = input.content.emplace<std::vector<Finding>>();
  for (auto& [key, rows] : found)
    findings.push_back(conclude(assemble_survey(rows, input.name)));
}

}  // namespace

FileKind offload_file() {
  return {"offload", {"workload", "section"}, read_offload};
}

}  // namespace clsweep::offload
