#include "point/sweep_csv.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "files/upgrade.hpp"
#include "point/axes.hpp"

namespace clsweep {
namespace {

struct SweepRecord : SeriesFacts, RowDetail {
  std::optional<Workgroups> groups;
  std::optional<GroupSize> group_size;
  std::optional<WorkItems> work_items;
  std::string shape;
  std::optional<Gbps> bandwidth;
  std::optional<Gbps> low;
  std::optional<Gbps> high;
  std::optional<Status> status;
  Flags flags;

  void upgrade() { upgrade_row({work.hints, work.finish, note, timeout}); }
};

void read_axis(const SweepAxis& axis, SweepRecord& record, const Cell& cell) {
  std::string word = cell.table.text(cell.column);
  if (axis.spelling == Spelling::size && word.find("E+") != std::string::npos &&
      cell.table.warnings().empty())
    cell.table.warn(fmt::format(
        "a spreadsheet may have rounded {}, so that it matches no other file's; save it with all digits",
        axis.name));
  if (axis.is_number())
    word = csv_cell(cell.table.whole_number(cell.column));
  if (axis.spelling == Spelling::count && word == "0")
    cell.table.reject(cell.column, "it must be above zero");
  if (!word.empty())
    axis.assign(record.work, axis.spelling == Spelling::exact ? word : lower_case(word));
}

// Released columns keep their places, so a new one goes to the end. So does an axis that is not named here.
Columns<SweepRecord> sweep_columns() {
  using R = SweepRecord;
  Columns<R> columns{column_of<R>("compute_units", &R::reported_units)};
  const auto add_axis = [&](std::string_view name) {
    const SweepAxis& axis = *std::ranges::find(sweep_axes(), name, &SweepAxis::name);
    columns.push_back({axis.name, [&axis](const R& record) { return csv_cell(axis.text(record.work)); },
                       [&axis](R& record, const Cell& cell) { read_axis(axis, record, cell); },
                       ColumnUse::key});
  };
  for (const char* axis : {"kernel", "type", "width", "unroll", "layout", "hints", "method", "array_bytes"})
    add_axis(axis);
  columns.insert(columns.end(),
                 {column_of<R>("workgroups", &R::groups, ColumnUse::key),
                  column_of<R>("workgroup_size", &R::group_size, ColumnUse::key),
                  column_of<R>("work_items", &R::work_items, ColumnUse::key),
                  column_of<R>("bytes_per_launch", &R::bytes_per_launch),
                  column_of<R>("seconds_per_launch", &R::seconds_per_launch),
                  column_of<R>("samples", &R::samples),
                  column_of<R>("bandwidth_gbps", &R::bandwidth, ColumnUse::figure),
                  column_of<R>("bandwidth_low_gbps", &R::low, ColumnUse::figure),
                  column_of<R>("bandwidth_high_gbps", &R::high, ColumnUse::figure),
                  column_of<R>("pin_gbps", &R::pin),
                  column_of<R>("timer", &R::timer),
                  column_of<R>("status", &R::status),
                  column_of<R>("flags", &R::flags),
                  column_of<R>("note", &R::note),
                  column_of<R>("workgroup_shape", &R::shape, ColumnUse::key),
                  column_of<R>(
                      "launch", [](auto& record) -> auto& { return record.work.own.form; }),
                  column_of<R>(
                      "yardstick_kernel", [](auto& record) -> auto& { return record.yardstick.kernel; }),
                  column_of<R>(
                      "yardstick_gbps", [](auto& record) -> auto& { return record.yardstick.bandwidth; }),
                  column_of<R>("group_units", &R::compute_units),
                  column_of<R>(
                      "registers", [](auto& record) -> auto& { return record.resources.registers; }),
                  column_of<R>(
                      "local_bytes", [](auto& record) -> auto& { return record.resources.local_memory; })});
  add_axis("finish");
  columns.push_back(column_of<R>("timeout_seconds", &R::timeout));
  for (const SweepAxis& axis : sweep_axes())
    if (std::ranges::count(columns, axis.name, &Column<R>::name) == 0)
      add_axis(axis.name);
  return columns;
}

Launch checked_launch(const SweepRecord& record, CsvTable& table) {
  for (const auto& [name, is_zero] : {std::pair{"workgroups", record.groups == Workgroups{0}},
                                      {"workgroup_size", record.group_size == GroupSize{0}},
                                      {"work_items", record.work_items == WorkItems{0}}})
    if (is_zero)
      table.reject(name, "it must be above zero");
  if (!record.groups || !record.group_size) {
    if (!record.work_items)
      table.fail("the row has neither work_items nor both workgroups and workgroup_size; fill them in");
    // A profiler's table gives a global and a local size.
    if (record.group_size && record.work_items->value % record.group_size->value == 0)
      return {*record.work_items, Workgroups{record.work_items->value / record.group_size->value},
              record.group_size};
    return {*record.work_items, record.groups, record.group_size};
  }
  const double product = record.groups->real() * record.group_size->real();
  if (product > 0x1p63)
    table.reject("workgroups", "times workgroup_size that is over 2^63");
  // A spreadsheet may have cut a long number to three digits, as 1.07E+09.
  const double slack = product < 1e6 ? 0 : product * 0.005;
  if (record.work_items && std::abs(record.work_items->real() - product) > slack)
    table.reject("work_items",
                 fmt::format("workgroups times workgroup_size is {:.0f}; correct one of them", product));
  const auto shape = shape_from(record.shape);
  if (!record.shape.empty() && (!shape || shape->size() != record.group_size))
    table.reject("workgroup_shape", "it must be a shape such as 16x16 whose product is workgroup_size");
  return {*record.groups * *record.group_size, record.groups, record.group_size,
          shape && shape->dimensions() > 1 ? shape : std::nullopt};
}

// For a table of times.
void derive_bandwidth(SweepRecord& record, CsvTable& table) {
  if (!record.seconds_per_launch || record.status.value_or(Status::ok) != Status::ok)
    return;
  if (record.seconds_per_launch <= Seconds{0})
    table.reject("seconds_per_launch", "it must be above zero; correct or remove the row");
  if (record.bytes_per_launch <= Bytes{0})
    table.reject("bytes_per_launch", "it must be above zero; correct or remove the row");
  record.bandwidth = *record.bytes_per_launch / *record.seconds_per_launch;
}

// Also fills in the status, and drops what other tools write for the unknown.
void check_result(SweepRecord& record, CsvTable& table) {
  if (record.reported_units <= ComputeUnits{0})
    record.reported_units.reset();
  if (record.compute_units <= ComputeUnits{0})
    record.compute_units = record.reported_units;
  if (record.reported_units == record.compute_units)
    record.reported_units.reset();
  if (record.pin <= Gbps{0})
    record.pin.reset();
  if (!record.status && !record.bandwidth && record.note.empty())
    record.note = "no bandwidth given";
  record.status = record.status.value_or(record.bandwidth ? Status::ok : Status::skipped);
  // No device is near either end, and ratios of such figures stay finite.
  if (record.status == Status::ok && (record.bandwidth < Gbps{1e-12} || record.bandwidth > Gbps{1e12}))
    table.reject("bandwidth_gbps",
                 "an ok row needs a bandwidth above zero, in GB/s; correct or remove the row");
  if (record.high && record.low > record.high)
    table.reject("bandwidth_low_gbps", "it cannot be above bandwidth_high_gbps");
}

void read_sweep(CsvTable& table, Input& input) {
  const auto has = [&](std::string_view name) { return table.has(table.column(name)); };
  if (!has("work_items") && !(has("workgroups") && has("workgroup_size")))
    table.fail(
        fmt::format("the header has neither work_items nor both workgroups and workgroup_size; {}. Name them "
                    "with --columns, or give a constant with --set",
                    table.columns_found()));
  const bool of_times = !has("bandwidth_gbps");
  if (of_times && !(has("seconds_per_launch") && has("bytes_per_launch")))
    table.fail(
        "a time gives a bandwidth only with the bytes that a launch reads and writes; give them with --set "
        "bytes_per_launch=N, or name their column with --columns");
  auto& rows = input.content.emplace<std::vector<Row>>();
  rows.reserve(table.most_rows());
  std::map<SeriesFacts, std::shared_ptr<SeriesFacts>> known;
  std::set<std::pair<const Origin*, WorkKey>> won;
  std::shared_ptr<const RowDetail> detail;
  const bool says_whose_kernel = has("launch");
  const bool is_foreign = !has("format");
  std::map<std::string, std::string> first_spellings;
  read_records(sweep_columns(), table, input, [&](const Stamp& stamp, SweepRecord& record) {
    if (std::string& kernel = record.work.kernel; is_foreign)
      kernel = first_spellings.try_emplace(name_key(kernel), kernel).first->second;
    record.origin = stamp.origin;
    record.timestamp = stamp.time;
    record.says_whose_kernel = says_whose_kernel;
    const Launch launch = checked_launch(record, table);
    if (of_times)
      derive_bandwidth(record, table);
    check_result(record, table);
    const SeriesFacts& facts = record;
    const RowDetail& its_detail = record;
    std::shared_ptr<SeriesFacts>& series = known[facts];
    if (!series)
      series = std::make_shared<SeriesFacts>(facts);
    if (!detail || *detail != its_detail)
      detail = std::make_shared<RowDetail>(its_detail);
    const bool bounded = record.bandwidth && record.low && record.high;
    rows.push_back({series, launch, record.bandwidth,
                    bounded ? std::optional{Interval{*record.low, *record.high}} : std::nullopt,
                    *record.status, record.flags, detail});
    if (record.flags.has(Flag::fastest))
      won.emplace(record.origin.get(), job_at_its_size(record.work));
  });
  for (const auto& [facts, series] : known)
    if (input.run && input.run->measuring_command == "tune")
      series->searched = Searched::yes;
    else if (won.contains({facts.origin.get(), job_at_its_size(facts.work)}))
      series->searched = Searched::perhaps;
}

}  // namespace

FileKind sweep_file() {
  return {"sweep", {"bandwidth_gbps"}, read_sweep};
}

Header sweep_header() {
  return header_of(sweep_columns());
}

Cells sweep_cells(const Row& row) {
  SweepRecord record;
  static_cast<SeriesFacts&>(record) = *row.series;
  static_cast<RowDetail&>(record) = *row.detail;
  if (!record.reported_units)
    record.reported_units = record.compute_units;
  record.groups = row.launch.groups;
  record.group_size = row.launch.group_size;
  record.shape = row.launch.shape ? describe(*row.launch.shape) : "";
  record.work_items = row.launch.work_items;
  record.bandwidth = row.bandwidth;
  if (row.interval) {
    record.low = row.interval->low;
    record.high = row.interval->high;
  }
  record.status = row.status;
  record.flags = row.flags;
  return cells_of(sweep_columns(), {record.timestamp, record.origin}, record);
}

}  // namespace clsweep
