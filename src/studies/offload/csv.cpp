// The CSV of `offload`, which docs/offload.md describes: one row a figure.

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "files/run_file.hpp"
#include "studies/offload/study.hpp"

namespace clsweep::offload {
namespace {

// The last two are conclusions; the others are measurements.
enum class CsvSection { job, startup, device, host, transfer, reduction, real, predicted, break_even };
constexpr auto names_of(CsvSection) {
  return std::to_array<std::string_view>(
      {"job", "startup", "device", "host", "transfer", "reduction", "real", "predicted", "break_even"});
}

struct Entry {
  std::optional<CsvSection> section;
  std::string item;
  std::optional<Way> way;
  std::optional<std::uint64_t> run;  // From 1.
  std::optional<std::uint64_t> at_rows;
  std::optional<std::uint64_t> at_columns;
  std::optional<Bytes> bytes;
  std::optional<Seconds> time;
  std::optional<std::uint64_t> count;
  std::optional<Gbps> rate;
  std::string note;
};

// With what every row of a survey repeats.
struct Record : Entry {
  std::optional<DeviceKind> device_kind;
  std::optional<std::uint64_t> host_threads;
  std::optional<Workload> workload;
  std::optional<std::uint64_t> rows;
  std::optional<std::uint64_t> columns;
  std::optional<std::uint64_t> repeats;
  std::optional<Way> real_way;
  std::optional<Status> status;
};

// Calls `visit(entry, time)` for each time of the survey, with an entry that says which it is. Through a
// survey that is not const, the visitor can set them.
template <class Survey, class Visit>
void visit_times(Survey& survey, const Visit& visit) {
  const auto entry = [](CsvSection section, std::string_view item, std::optional<Dims> dims = std::nullopt) {
    return Entry{.section = section,
                 .item = std::string{item},
                 .at_rows = dims ? std::optional{dims->rows} : std::nullopt,
                 .at_columns = dims ? std::optional{dims->columns} : std::nullopt};
  };
  for (const Phase phase : values_of<Phase>())
    if (paid_per(phase) == PaidPer::process)
      visit(entry(CsvSection::startup, name(phase)), survey.startup[phase]);
  visit(entry(CsvSection::startup, "cold_build"), survey.cold_build);
  visit(entry(CsvSection::startup, "first_platform"), survey.first_platform);
  visit(entry(CsvSection::host, "one_core", survey.job.dims), survey.one_core);
  for (auto& costs : survey.sizes) {
    visit(entry(CsvSection::host, "all_cores", costs.dims), costs.all_cores);
    for (const Phase phase : values_of<Phase>())
      if (paid_per(phase) != PaidPer::process)
        visit(entry(CsvSection::device, name(phase), costs.dims), costs.device[phase]);
  }
  for (auto& transfer : survey.transfers)
    visit({.section = CsvSection::transfer,
           .item = std::string{name(transfer.memory)} + "_" + std::string{name(transfer.direction)},
           .bytes = transfer.size,
           .rate = transfer.rate()},
          transfer.time);
  if (survey.reduction) {
    for (const auto scheme : values_of<Scheme>())
      visit(entry(CsvSection::reduction, name(scheme), survey.job.dims), survey.reduction->iteration[scheme]);
    for (const auto step : values_of<ReductionStep>())
      visit(entry(CsvSection::reduction, name(step), survey.job.dims), survey.reduction->steps[step]);
  }
  for (std::size_t run = 0; run < survey.real_runs.size(); ++run)
    for (const Phase phase : values_of<Phase>())
      if (const auto item = name_in_real_run(phase))
        visit(
            {.section = CsvSection::real, .item = std::string{*item}, .way = survey.job.way, .run = run + 1},
            survey.real_runs[run][phase]);
}

void add_verdict_entries(std::vector<Entry>& entries, const Verdict& verdict) {
  for (const Phase phase : values_of<Phase>())
    entries.push_back({.section = CsvSection::predicted,
                       .item = std::string{name(phase)},
                       .way = verdict.way,
                       .time = verdict.predicted[phase]});
  const auto& size = verdict.break_even_size;
  entries.push_back({.section = CsvSection::break_even,
                     .item = "elements",
                     .way = verdict.way,
                     .count = size ? std::optional{size->elements.value} : std::nullopt,
                     .note = std::string{size ? name(size->basis) : "never"}});
  const auto& repeats = verdict.break_even_repeats;
  entries.push_back({.section = CsvSection::break_even,
                     .item = "repeats",
                     .way = verdict.way,
                     .count = repeats ? std::optional{repeats->value} : std::nullopt,
                     .note = repeats ? "" : "never"});
}

std::vector<Entry> entries_of_finding(const Finding& finding) {
  std::vector<Entry> entries{{.section = CsvSection::job, .item = "capacity", .note = finding.survey.note}};
  if (!finding.conclusion)
    return entries;
  entries.front().count = finding.survey.capacity.value;
  visit_times(finding.survey, [&](Entry entry, Seconds time) {
    entry.time = time;
    entries.push_back(std::move(entry));
  });
  for (const Verdict& verdict : finding.conclusion->verdicts.values)
    add_verdict_entries(entries, verdict);
  return entries;
}

Columns<Record> offload_columns() {
  using R = Record;
  const auto required = [](std::string_view name, auto member) {
    return column_of<R>(name, member, ColumnUse::plain, Presence::required);
  };
  return {required("device_kind", &R::device_kind),
          required("host_threads", &R::host_threads),
          required("workload", &R::workload),
          required("rows", &R::rows),
          required("columns", &R::columns),
          required("repeats", &R::repeats),
          required("real_way", &R::real_way),
          required("section", &R::section),
          required("item", &R::item),
          column_of<R>("way", &R::way),
          required("run", &R::run),
          required("at_rows", &R::at_rows),
          required("at_columns", &R::at_columns),
          required("bytes", &R::bytes),
          required("seconds", &R::time),
          required("count", &R::count),
          column_of<R>("transfer_gbps", &R::rate),
          required("status", &R::status),
          column_of<R>("note", &R::note)};
}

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
  return std::tuple{survey.stamp.time, survey.stamp.source(), job.workload, job.dims.rows,
                    job.dims.columns,  job.repeats,           job.way};
}

// The rows of one survey, until all have been read.
struct SurveyRows {
  Survey survey;
  std::map<decltype(entry_key({})), Seconds> times;
  std::set<std::tuple<Elements, std::uint64_t, std::uint64_t>> sizes;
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

  Dims dims(const std::string& prefix, std::optional<std::uint64_t> rows,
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
            .job = {choice("workload", record.workload), dims("", record.rows, record.columns),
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
        const Dims at = dims("at_", record.at_rows, record.at_columns);
        rows.sizes.emplace(at.elements(), entry.at_rows.emplace(at.rows),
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
  rows.sizes.emplace(survey.job.dims.elements(), survey.job.dims.rows, survey.job.dims.columns);
  for (const auto& [elements, row_count, column_count] : rows.sizes)
    survey.sizes.push_back({.dims = {row_count, column_count}});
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

Header offload_header() {
  return header_of(offload_columns());
}

std::vector<NewRow> offload_rows(const Finding& finding) {
  const Survey& survey = finding.survey;
  const Job& job = survey.job;
  const Columns<Record> columns = offload_columns();
  std::vector<NewRow> rows;
  for (const Entry& entry : entries_of_finding(finding))
    rows.push_back({cells_of(columns, survey.stamp,
                             {entry, survey.device_kind, survey.host_threads, job.workload, job.dims.rows,
                              job.dims.columns, job.repeats.value, job.way, survey.status})});
  return rows;
}

FileKind offload_file() {
  return {"offload", {"workload", "section"}, read_offload};
}

}  // namespace clsweep::offload
