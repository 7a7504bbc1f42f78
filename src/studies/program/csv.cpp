#include "studies/program/row.hpp"

namespace clsweep::capture {
namespace {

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
          column_of<R>("flags", &R::flags)};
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
  const Columns<KernelRow> columns = kernel_columns();
  std::string text = join(header_of(columns).names, ",") + "\n";
  for (const KernelRow& row : rows)
    text += join(cells_of(columns, row.stamp, row), ",") + "\n";
  return text;
}

}  // namespace clsweep::capture
