#include "studies/program/time_rows.hpp"

#include <algorithm>

namespace clsweep::capture {
namespace {

// Of a member that always has a value. A required column's cells must hold one.
template <class Record, class Value>
Column<Record> value_column(std::string_view name, Value Record::*member,
                            Presence presence = Presence::optional) {
  const auto read = [=](Record& record, const Cell& cell) {
    std::optional<Value> value;
    cell.read(value);
    if (!value && presence == Presence::required)
      cell.table.reject(cell.column, "it needs a value");
    record.*member = value.value_or(Value{});
    if constexpr (std::is_same_v<Value, Seconds>)
      if (record.*member < Seconds{} || record.*member > Seconds{1e12})
        cell.table.reject(cell.column, "a time must be from zero to 1e12 seconds");
  };
  return {name, [member](const Record& record) { return csv_cell(record.*member); }, read,
          Named<Value> ? ColumnUse::key : ColumnUse::plain, presence};
}

Columns<ProgramRow> program_columns() {
  using R = ProgramRow;
  return {column_of<R>("program", &R::name),
          column_of<R>("command", &R::command),
          value_column("wall_seconds", &R::wall_seconds, Presence::required),
          value_column("exit_code", &R::exit_code),
          column_of<R>("signal", &R::signal),
          value_column("untimed_commands", &R::untimed_commands),
          column_of<R>("cache_turned_off", &R::cache_turned_off),
          column_of<R>("trace_cut_at_seconds", &R::trace_cut_at),
          value_column("reads", &R::reads),
          value_column("read_bytes", &R::read_bytes),
          column_of<R>("read_digest", &R::read_digest),
          value_column("unhashed_reads", &R::unhashed_reads)};
}

Columns<AccountRow> account_columns() {
  using R = AccountRow;
  return {value_column("activity", &R::activity, Presence::required),
          value_column("seconds", &R::seconds, Presence::required),
          value_column("calls", &R::calls),
          value_column("bytes", &R::bytes),
          value_column("busy_seconds", &R::busy_seconds),
          value_column("untimed_bytes", &R::untimed_bytes)};
}

Columns<WasteRow> waste_columns() {
  using R = WasteRow;
  return {value_column("kind", &R::kind, Presence::required),
          value_column("saves_seconds", &R::saves, Presence::required),
          value_column("calls", &R::calls),
          value_column("of_calls", &R::of_calls),
          value_column("bytes", &R::bytes),
          column_of<R>("rate_gbps", &R::rate),
          column_of<R>("pinned_gbps", &R::pinned_rate),
          column_of<R>("pinning_seconds", &R::pinning_seconds),
          column_of<R>("work_per_wait_seconds", &R::work_per_wait),
          column_of<R>("function", &R::function),
          column_of<R>("file", &R::file),
          column_of<R>("line", &R::line)};
}

Columns<SliceRow> slice_columns() {
  using R = SliceRow;
  return {value_column("start_seconds", &R::start, Presence::required),
          value_column("end_seconds", &R::end, Presence::required),
          value_column("activity", &R::activity, Presence::required),
          value_column("seconds", &R::seconds, Presence::required)};
}

template <class Record>
std::string csv_of(const Columns<Record>& columns, std::type_identity_t<std::span<const Record>> rows) {
  std::string text = join(header_of(columns).names, ",") + "\n";
  for (const Record& row : rows)
    text += join(cells_of(columns, row.stamp, row), ",") + "\n";
  return text;
}

template <class Record, Columns<Record> (*columns)()>
void read_time_rows(CsvTable& table, Input& input) {
  auto& rows = input.content.emplace<std::vector<Record>>();
  read_records(columns(), table, input,
               [&](const Stamp& stamp, const Record& record) { rows.emplace_back(record).stamp = stamp; });
}

}  // namespace

AccountRow ProgramTime::of(Activity activity) const {
  const auto found = std::ranges::find(account, activity, &AccountRow::activity);
  return found != account.end() ? *found : AccountRow{program.stamp, activity};
}

Seconds ProgramTime::own_seconds() const {
  Seconds sum{};
  for (const AccountRow& row : account)
    sum += row.activity != Activity::clsweep ? row.seconds : Seconds{};
  return sum;
}

std::array<FileKind, 4> time_files() {
  return {FileKind{"capture", {"program", "wall_seconds"}, read_time_rows<ProgramRow, program_columns>},
          FileKind{"capture", {"activity", "seconds", "calls"}, read_time_rows<AccountRow, account_columns>},
          FileKind{"capture", {"kind", "saves_seconds"}, read_time_rows<WasteRow, waste_columns>},
          FileKind{"capture", {"start_seconds", "activity"}, read_time_rows<SliceRow, slice_columns>}};
}

std::array<std::string, 4> time_csvs(const ProgramTime& time) {
  return {csv_of(program_columns(), {&time.program, 1}), csv_of(account_columns(), {time.account}),
          csv_of(waste_columns(), {time.waste}), csv_of(slice_columns(), {time.slices})};
}

std::optional<ProgramTime> time_in(std::span<const Input> files) {
  ProgramTime time{
      {}, content_of<AccountRow>(files), content_of<WasteRow>(files), content_of<SliceRow>(files)};
  if (time.account.empty())
    return std::nullopt;
  if (const std::vector<ProgramRow> programs = content_of<ProgramRow>(files); !programs.empty()) {
    time.program = programs.front();
  } else {
    time.program.stamp = time.account.front().stamp;
    time.program.wall_seconds = time.own_seconds() + time.of(Activity::clsweep).seconds;
  }
  return time;
}

}  // namespace clsweep::capture
