#include "studies/offload/csv.hpp"

namespace clsweep::offload {
namespace {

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

}  // namespace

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
                             {entry, survey.device_kind, survey.host_threads, job.workload, job.shape.rows,
                              job.shape.columns, job.repeats.value, job.way, survey.status})});
  return rows;
}

}  // namespace clsweep::offload
