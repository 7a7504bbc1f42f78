#pragma once

// The CSV of `offload`, which docs/offload.md describes: one row a figure.

#include <array>
#include <optional>
#include <string>

#include "files/run_file.hpp"
#include "studies/offload/survey.hpp"

namespace clsweep::offload {

// Its content is a vector of Findings, drawn afresh from the measurements whatever the order of the rows. A
// file that lacks some of a survey's is an InputError.
FileKind offload_file();

Header offload_header();
std::vector<NewRow> offload_rows(const Finding& finding);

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

Columns<Record> offload_columns();

// Calls `visit(entry, time)` for each time of the survey, with an entry that says which it is. Through a
// survey that is not const, the visitor can set them.
template <class Survey, class Visit>
void visit_times(Survey& survey, const Visit& visit) {
  const auto entry = [](CsvSection section, std::string_view item,
                        std::optional<Shape> shape = std::nullopt) {
    return Entry{.section = section,
                 .item = std::string{item},
                 .at_rows = shape ? std::optional{shape->rows} : std::nullopt,
                 .at_columns = shape ? std::optional{shape->columns} : std::nullopt};
  };
  for (const Phase phase : values_of<Phase>())
    if (paid_per(phase) == PaidPer::process)
      visit(entry(CsvSection::startup, name(phase)), survey.startup[phase]);
  visit(entry(CsvSection::startup, "cold_build"), survey.cold_build);
  visit(entry(CsvSection::startup, "first_platform"), survey.first_platform);
  visit(entry(CsvSection::host, "one_core", survey.job.shape), survey.one_core);
  for (auto& costs : survey.sizes) {
    visit(entry(CsvSection::host, "all_cores", costs.shape), costs.all_cores);
    for (const Phase phase : values_of<Phase>())
      if (paid_per(phase) != PaidPer::process)
        visit(entry(CsvSection::device, name(phase), costs.shape), costs.device[phase]);
  }
  for (auto& transfer : survey.transfers)
    visit({.section = CsvSection::transfer,
           .item = std::string{name(transfer.memory)} + "_" + std::string{name(transfer.direction)},
           .bytes = transfer.size,
           .rate = transfer.rate()},
          transfer.time);
  if (survey.reduction) {
    for (const auto scheme : values_of<Scheme>())
      visit(entry(CsvSection::reduction, name(scheme), survey.job.shape),
            survey.reduction->iteration[scheme]);
    for (const auto step : values_of<ReductionStep>())
      visit(entry(CsvSection::reduction, name(step), survey.job.shape), survey.reduction->steps[step]);
  }
  for (std::size_t run = 0; run < survey.real_runs.size(); ++run)
    for (const Phase phase : values_of<Phase>())
      if (const auto item = name_in_real_run(phase))
        visit(
            {.section = CsvSection::real, .item = std::string{*item}, .way = survey.job.way, .run = run + 1},
            survey.real_runs[run][phase]);
}

}  // namespace clsweep::offload
