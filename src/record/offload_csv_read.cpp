#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "record/csv_table.hpp"
#include "record/offload_csv.hpp"
#include "record/offload_entries.hpp"

namespace clsweep::record {
namespace {

using offload::Study;

auto offload_entry_key(const OffloadEntry& entry) {
  return std::tuple{entry.section,
                    entry.item,
                    entry.run.value_or(0),
                    entry.at_rows.value_or(0),
                    entry.at_columns.value_or(0),
                    entry.bytes.value_or(Bytes{})};
}

auto offload_study_key(const Study& study) {
  const offload::Job& job = study.job;
  return std::tuple{study.timestamp,   study.source, job.workload, job.shape.rows,
                    job.shape.columns, job.repeats,  job.way};
}

// The rows of one study, until all have been read.
struct StudyRows {
  Study study;
  std::map<decltype(offload_entry_key({})), Seconds> times;
  std::set<std::tuple<Elements, std::uint64_t, std::uint64_t>> shapes;
  std::set<std::tuple<offload::HostMemory, Bytes>> transfers;
  std::uint64_t runs = 0;
};

class OffloadReader {
 public:
  explicit OffloadReader(CsvTable& table) : table_(table) {
    table.expect(CsvKind::offload);
    for (const char* column : {"timestamp", "host", "device", "device_id", "platform", "driver", "note"})
      columns_.emplace(column, table.column(column));
    for (const char* column :
         {"device_kind", "host_threads", "workload", "rows", "columns", "repeats", "real_way", "section",
          "item", "run", "at_rows", "at_columns", "bytes", "seconds", "count", "status"})
      columns_.emplace(column, table.required_column(column));
  }

  // What every row of a study repeats.
  Study heading() {
    return {.timestamp = text("timestamp"),
            .source = {text("host"), text("device").empty() ? table_.file_name() : text("device"),
                       text("device_id")},
            .platform = text("platform"),
            .driver = text("driver"),
            .device_kind = choice<DeviceKind>("device_kind"),
            .host_threads = positive("host_threads"),
            .job = {choice<offload::Workload>("workload"), shape("rows", "columns"),
                    offload::Repeats{positive("repeats")}, choice<offload::Way>("real_way")},
            .status = choice<Status>("status")};
  }

  void add_row(StudyRows& rows) {
    OffloadEntry entry{.section = choice<OffloadSection>("section"), .item = lower_case(text("item"))};
    switch (entry.section) {
      case OffloadSection::predicted:
      case OffloadSection::break_even: return;
      case OffloadSection::job:
        rows.study.note = text("note");
        rows.study.capacity = Elements{rows.study.status == Status::ok ? positive("count") : 0};
        return;
      case OffloadSection::startup: break;
      case OffloadSection::real:
        rows.runs = std::max(rows.runs, entry.run.emplace(positive("run", 1000)));
        break;
      case OffloadSection::transfer:
        entry.bytes = Bytes{positive("bytes")};
        if (const auto memory = from_name<offload::HostMemory>(split(entry.item, "_").front()))
          rows.transfers.emplace(*memory, *entry.bytes);
        break;
      default:
        const offload::Shape at = shape("at_rows", "at_columns");
        rows.shapes.emplace(at.elements(), entry.at_rows.emplace(at.rows),
                            entry.at_columns.emplace(at.columns));
    }
    const Seconds time = seconds(entry.section);
    if (rows.times.try_emplace(offload_entry_key(entry), time).first->second != time)
      table_.fail(fmt::format("an earlier row gives another time for '{}'; keep one of them", entry.item));
  }

 private:
  [[nodiscard]] std::string text(std::string_view column) const { return table_.text(columns_.at(column)); }

  template <Named E>
  [[nodiscard]] E choice(std::string_view column) const {
    if (const auto value = table_.choice<E>(columns_.at(column)))
      return *value;
    table_.reject(columns_.at(column), "it must be one of " + all_names<E>());
  }

  std::uint64_t positive(std::string_view column, std::uint64_t most = 1'000'000'000'000) {
    const std::uint64_t value = table_.whole_number(columns_.at(column)).value_or(0);
    if (value == 0 || value > most)
      table_.reject(columns_.at(column), "it must be a whole number from 1 to " + with_commas(most));
    return value;
  }

  offload::Shape shape(std::string_view rows, std::string_view columns) {
    const std::uint64_t row_count = positive(rows);
    return {row_count, positive(columns, 1'000'000'000'000 / row_count)};
  }

  // A phase may be too short to measure, but whatever is divided by must have taken some time.
  Seconds seconds(OffloadSection section) {
    const bool is_phase = section == OffloadSection::startup || section == OffloadSection::device ||
                          section == OffloadSection::real;
    const double value = table_.number(columns_.at("seconds")).value_or(-1);
    if (value > 1e9 || (value < 1e-12 && !(is_phase && value == 0)))
      table_.reject(columns_.at("seconds"), "it must be a measured time, unrounded");
    return Seconds{value};
  }

  CsvTable& table_;
  std::map<std::string_view, CsvTable::Column> columns_;
};

Study assemble_study(StudyRows& rows, const std::string& file_name) {
  Study& study = rows.study;
  if (study.status != Status::ok)
    return study;
  const auto lacks = [&](std::string_view what) {
    return InputError(fmt::format("{}: {} lacks {}; use the whole file, as 'clsweep offload' wrote it",
                                  file_name, job_text(study.job), what));
  };
  if (study.capacity.value == 0)
    throw lacks("its job row");
  rows.shapes.emplace(study.job.shape.elements(), study.job.shape.rows, study.job.shape.columns);
  for (const auto& [elements, row_count, column_count] : rows.shapes)
    study.sizes.push_back({.shape = {row_count, column_count}});
  for (const auto& [memory, size] : rows.transfers)
    for (const auto direction : values_of<offload::Direction>())
      study.transfers.push_back({memory, direction, size, Seconds{1}});
  if (study.job.workload == offload::Workload::jacobi)
    study.reduction = offload::ReductionCosts{};
  study.real_runs.resize(rows.runs);

  visit_times(study, [&](const OffloadEntry& entry, Seconds& time) {
    const auto found = rows.times.find(offload_entry_key(entry));
    if (found == rows.times.end())
      throw lacks(fmt::format("a {} row for '{}'", name(entry.section), entry.item));
    time = found->second;
  });
  const auto no_launch = [](const offload::SizeCosts& costs) {
    return costs.device[offload::Phase::launch].count() == 0;
  };
  const auto no_calls = [](const offload::PhaseTimes& run) {
    return run[offload::Phase::kernel].count() == 0;
  };
  if (std::ranges::any_of(study.sizes, no_launch) || std::ranges::any_of(study.real_runs, no_calls))
    throw lacks("the digits of its shortest times, which are zero");
  return study;
}

}  // namespace

std::vector<Study> read_offload_csv(CsvTable& table) {
  OffloadReader reader{table};
  std::map<decltype(offload_study_key({})), StudyRows> found;
  while (table.next()) {
    const Study heading = reader.heading();
    reader.add_row(found.try_emplace(offload_study_key(heading), StudyRows{heading}).first->second);
  }
  std::vector<Study> studies;
  studies.reserve(found.size());
  for (auto& [key, rows] : found)
    studies.push_back(assemble_study(rows, table.file_name()));
  return studies;
}

}  // namespace clsweep::record
