#pragma once
// A study as the rows of its CSV, for both the writer and the reader.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/offload_study.hpp"

namespace clsweep::record {

// The last two are conclusions; the others are measurements.
enum class OffloadSection { job, startup, device, host, transfer, reduction, real, predicted, break_even };
constexpr auto names_of(OffloadSection) {
  return std::to_array<std::string_view>(
      {"job", "startup", "device", "host", "transfer", "reduction", "real", "predicted", "break_even"});
}

struct OffloadEntry {
  OffloadSection section;
  std::string item;
  std::optional<offload::Way> way;
  std::optional<std::uint64_t> run;  // From 1.
  std::optional<std::uint64_t> at_rows;
  std::optional<std::uint64_t> at_columns;
  std::optional<Bytes> bytes;
  std::optional<Seconds> time;
  std::optional<std::uint64_t> count;
  std::optional<Gbps> rate;
  std::string note;
};

// Calls `visit(entry, time)` for each time of the study, with an entry that says which it is. Through a study
// that is not const, the visitor can set them.
template <class Study, class Visit>
void visit_times(Study& study, const Visit& visit) {
  using offload::Phase;
  const auto entry = [](OffloadSection section, std::string_view item,
                        std::optional<offload::Shape> shape = std::nullopt) {
    return OffloadEntry{.section = section,
                        .item = std::string{item},
                        .at_rows = shape ? std::optional{shape->rows} : std::nullopt,
                        .at_columns = shape ? std::optional{shape->columns} : std::nullopt};
  };
  for (const Phase phase : values_of<Phase>())
    if (paid_per(phase) == offload::PaidPer::process)
      visit(entry(OffloadSection::startup, name(phase)), study.startup[phase]);
  visit(entry(OffloadSection::startup, "cold_build"), study.cold_build);
  visit(entry(OffloadSection::startup, "first_platform"), study.first_platform);
  visit(entry(OffloadSection::host, "one_core", study.job.shape), study.one_core);
  for (auto& costs : study.sizes) {
    visit(entry(OffloadSection::host, "all_cores", costs.shape), costs.all_cores);
    for (const Phase phase : values_of<Phase>())
      if (paid_per(phase) != offload::PaidPer::process)
        visit(entry(OffloadSection::device, name(phase), costs.shape), costs.device[phase]);
  }
  for (auto& transfer : study.transfers)
    visit({.section = OffloadSection::transfer,
           .item = std::string{name(transfer.memory)} + "_" + std::string{name(transfer.direction)},
           .bytes = transfer.size,
           .rate = transfer.rate()},
          transfer.time);
  if (study.reduction) {
    for (const auto scheme : values_of<offload::Scheme>())
      visit(entry(OffloadSection::reduction, name(scheme), study.job.shape),
            study.reduction->iteration[scheme]);
    for (const auto step : values_of<offload::ReductionStep>())
      visit(entry(OffloadSection::reduction, name(step), study.job.shape), study.reduction->steps[step]);
  }
  for (std::size_t run = 0; run < study.real_runs.size(); ++run)
    for (const Phase phase : values_of<Phase>())
      if (const auto item = name_in_real_run(phase))
        visit({.section = OffloadSection::real,
               .item = std::string{*item},
               .way = study.job.way,
               .run = run + 1},
              study.real_runs[run][phase]);
}

}  // namespace clsweep::record
