#include "studies/program/row.hpp"

namespace clsweep::capture {
namespace {

template <class Member>
Column<KernelRow> diagnosis_column(std::string_view column_name, Member member) {
  return column_of<KernelRow>(
      column_name, [member](auto& row) -> auto& { return row.diagnosis.*member; });
}

Columns<KernelRow> kernel_columns() {
  using R = KernelRow;
  return {column_of<R>("kernel", &R::kernel, ColumnUse::key, Presence::required),
          column_of<R>("build", &R::build, ColumnUse::key),
          column_of<R>("calls", &R::calls, ColumnUse::plain, Presence::required),
          column_of<R>("seconds", &R::seconds, ColumnUse::plain, Presence::required),
          column_of<R>("longest_seconds", &R::longest),
          column_of<R>("workgroups", &R::groups),
          column_of<R>("workgroup_size", &R::group_size),
          column_of<R>("global_size", &R::global_size, ColumnUse::key),
          column_of<R>("local_size", &R::local_size, ColumnUse::key),
          column_of<R>("file", &R::file),
          column_of<R>("launch", &R::constraint),
          column_of<R>("saved_seconds", &R::saved_seconds),
          column_of<R>("estimated_bytes", &R::estimated_bytes),
          column_of<R>("replay_seconds", &R::replay_seconds),
          column_of<R>("best_seconds", &R::best_seconds),
          column_of<R>("best_workgroups", &R::best_groups),
          column_of<R>("best_local_size", &R::best_local_size),
          column_of<R>("note", &R::note),
          column_of<R>("holds_for", &R::holds_for),
          column_of<R>("flags", &R::flags),
          diagnosis_column("fetched_bytes", &Diagnosis::fetched),
          diagnosis_column("ceiling_gbps", &Diagnosis::ceiling),
          diagnosis_column("limit", &Diagnosis::limit),
          diagnosis_column("effective_gbps", &Diagnosis::effective),
          diagnosis_column("ceiling_kernel", &Diagnosis::ceiling_kernel),
          diagnosis_column("most_gain", &Diagnosis::most_gain),
          diagnosis_column("blamed_file", &Diagnosis::blamed_file),
          diagnosis_column("blamed_line", &Diagnosis::blamed_line),
          diagnosis_column("blamed_kind", &Diagnosis::blamed_kind),
          diagnosis_column("blamed_array", &Diagnosis::blamed_array),
          diagnosis_column("blamed_sectors", &Diagnosis::blamed_sectors),
          diagnosis_column("needed_sectors", &Diagnosis::needed_sectors),
          diagnosis_column("remedy", &Diagnosis::remedy),
          diagnosis_column("pattern_gbps", &Diagnosis::pattern),
          column_of<R>("matching_calls", &R::matching_calls)};
}

Columns<AccessRow> access_columns() {
  using R = AccessRow;
  return {column_of<R>("kernel", &R::kernel, ColumnUse::key, Presence::required),
          column_of<R>("file", &R::file, ColumnUse::key),
          column_of<R>("line", &R::line, ColumnUse::key, Presence::required),
          column_of<R>("source", &R::source, ColumnUse::key),
          column_of<R>("kind", &R::kind, ColumnUse::key),
          column_of<R>("requests", &R::requests, ColumnUse::plain, Presence::required),
          column_of<R>("sectors_per_request", &R::sectors_per_request, ColumnUse::plain, Presence::required),
          column_of<R>("bytes", &R::bytes),
          column_of<R>("array", &R::array),
          column_of<R>("kernel_file", &R::kernel_file, ColumnUse::key)};
}

template <class Record>
std::string csv_text(const Columns<Record>& columns, std::span<const Record> rows) {
  std::string text = join(header_of(columns).names, ",") + "\n";
  for (const Record& row : rows)
    text += join(cells_of(columns, row.stamp, row), ",") + "\n";
  return text;
}

void read_access_rows(CsvTable& table, Input& input) {
  auto& rows = input.content.emplace<std::vector<AccessRow>>();
  read_records(access_columns(), table, input,
               [&](const Stamp& stamp, const AccessRow& record) { rows.emplace_back(record).stamp = stamp; });
}

void read_kernel_rows(CsvTable& table, Input& input) {
  auto& rows = input.content.emplace<std::vector<KernelRow>>();
  read_records(kernel_columns(), table, input, [&](const Stamp& stamp, const KernelRow& record) {
    for (const auto& time :
         {record.seconds, record.longest, record.saved_seconds, record.replay_seconds, record.best_seconds})
      if (time && (*time < Seconds{1e-12} || *time > Seconds{1e12}))
        table.fail("a time must be above zero and below 1e12 seconds; correct or remove the row");
    rows.emplace_back(record).stamp = stamp;
  });
}

}  // namespace

FileKind kernels_file() {
  return {"capture", {"kernel", "calls", "seconds", "global_size"}, read_kernel_rows};
}

std::string kernels_csv(std::span<const KernelRow> rows) {
  return csv_text(kernel_columns(), rows);
}

FileKind accesses_file() {
  return {"capture", {"kernel", "line", "requests", "sectors_per_request"}, read_access_rows};
}

std::string accesses_csv(std::span<const AccessRow> rows) {
  return csv_text(access_columns(), rows);
}

}  // namespace clsweep::capture
