#include "record/csv_table.hpp"
#include "record/offload_csv.hpp"
#include "record/offload_entries.hpp"

namespace clsweep::record {
namespace {

void add_verdict_entries(std::vector<OffloadEntry>& entries, const offload::Verdict& verdict) {
  for (const offload::Phase phase : values_of<offload::Phase>())
    entries.push_back({.section = OffloadSection::predicted,
                       .item = std::string{name(phase)},
                       .way = verdict.way,
                       .time = verdict.predicted[phase]});
  const auto& size = verdict.break_even_size;
  entries.push_back({.section = OffloadSection::break_even,
                     .item = "elements",
                     .way = verdict.way,
                     .count = size ? std::optional{size->elements.value} : std::nullopt,
                     .note = std::string{size ? name(size->basis) : "never"}});
  const auto& repeats = verdict.break_even_repeats;
  entries.push_back({.section = OffloadSection::break_even,
                     .item = "repeats",
                     .way = verdict.way,
                     .count = repeats ? std::optional{repeats->value} : std::nullopt,
                     .note = repeats ? "" : "never"});
}

std::vector<OffloadEntry> entries_of_finding(const offload::Finding& finding) {
  std::vector<OffloadEntry> entries{
      {.section = OffloadSection::job, .item = "capacity", .note = finding.study.note}};
  if (!finding.conclusion)
    return entries;
  entries.front().count = finding.study.capacity.value;
  visit_times(finding.study, [&](OffloadEntry entry, Seconds time) {
    entry.time = time;
    entries.push_back(std::move(entry));
  });
  for (const offload::Verdict& verdict : finding.conclusion->verdicts.values)
    add_verdict_entries(entries, verdict);
  return entries;
}

}  // namespace

std::string offload_csv(std::span<const offload::Finding> findings) {
  std::string text =
      "format,timestamp,host,device,device_id,platform,driver,device_kind,host_threads,workload,rows,columns,"
      "repeats,real_way,section,item,way,run,at_rows,at_columns,bytes,seconds,count,transfer_gbps,status,"
      "note\n";
  for (const offload::Finding& finding : findings) {
    const offload::Study& study = finding.study;
    const offload::Job& job = study.job;
    for (const OffloadEntry& entry : entries_of_finding(finding))
      text += csv_record(csv_format, study.timestamp, study.source.host, study.source.device,
                         study.source.device_id, study.platform, study.driver, study.device_kind,
                         study.host_threads, job.workload, job.shape.rows, job.shape.columns, job.repeats,
                         job.way, entry.section, entry.item, entry.way, entry.run, entry.at_rows,
                         entry.at_columns, entry.bytes, entry.time, entry.count, entry.rate, study.status,
                         entry.note);
  }
  return text;
}

}  // namespace clsweep::record
