#include "studies/memory/levels.hpp"

namespace clsweep::memory {
namespace {

using Figures = std::array<std::optional<double>, 3>;  // The median, and the ends of its interval.

struct Record {
  std::optional<Bytes> footprint;
  std::optional<Bytes> stride;
  Figures latency;
  Figures bandwidth;
  std::optional<Status> status;
  Flags flags;
  std::string note;
  std::string architecture;
};

Column<Record> figure_column(std::string_view name, Figures Record::*figures, std::size_t part,
                             Presence presence = Presence::optional) {
  const auto read = [=](Record& record, const Cell& cell) {
    std::optional<double>& value = (record.*figures)[part];
    cell.read(value);
    // No device is near either end, and ratios of such figures stay finite.
    if (value && (*value < 1e-12 || *value > 1e12))
      cell.table.reject(cell.column, "it must be above zero and below 1e12; correct or remove the row");
  };
  return {name, [=](const Record& record) { return csv_cell((record.*figures)[part]); }, read,
          ColumnUse::figure, presence};
}

Columns<Record> memory_columns() {
  using R = Record;
  return {column_of<R>("footprint_bytes", &R::footprint, ColumnUse::key, Presence::required),
          column_of<R>("stride_bytes", &R::stride),
          figure_column("latency_ns", &R::latency, 0, Presence::required),
          figure_column("latency_low_ns", &R::latency, 1),
          figure_column("latency_high_ns", &R::latency, 2),
          figure_column("bandwidth_gbps", &R::bandwidth, 0),
          figure_column("bandwidth_low_gbps", &R::bandwidth, 1),
          figure_column("bandwidth_high_gbps", &R::bandwidth, 2),
          column_of<R>("status", &R::status),
          column_of<R>("flags", &R::flags),
          column_of<R>("note", &R::note),
          column_of<R>("architecture", &R::architecture)};
}

template <class Unit>
std::optional<Estimate<Unit>> estimate_from(const Figures& figures, CsvTable& table,
                                            std::string_view low_column) {
  const auto& [median, low, high] = figures;
  if (!median)
    return std::nullopt;
  if (low.value_or(*median) > high.value_or(*median))
    table.reject(low_column, "it cannot be above the high end of its interval");
  return Estimate<Unit>{Unit{*median}, Unit{low.value_or(*median)}, Unit{high.value_or(*median)}};
}

void read_memory(CsvTable& table, Input& input) {
  auto& rows = input.content.emplace<std::vector<MemoryRow>>();
  read_records(memory_columns(), table, input, [&](const Stamp& stamp, const Record& record) {
    if (record.footprint <= Bytes{0})
      table.reject("footprint_bytes", "it must be above zero");
    rows.push_back({stamp, *record.footprint, record.stride,
                    estimate_from<Nanoseconds>(record.latency, table, "latency_low_ns"),
                    estimate_from<Gbps>(record.bandwidth, table, "bandwidth_low_gbps"),
                    record.status.value_or(Status::ok), record.flags, record.note, record.architecture});
  });
}

}  // namespace

FileKind memory_file() {
  return {"memory",
          {"footprint_bytes"},
          read_memory,
          {"footprint_bytes", "stride_bytes", "latency_ns", "latency_low_ns", "latency_high_ns"}};
}

Header memory_header() {
  return header_of(memory_columns());
}

Cells memory_cells(const MemoryRow& row) {
  Record record{.footprint = row.footprint,
                .stride = row.stride,
                .status = row.status,
                .flags = row.flags,
                .note = row.note,
                .architecture = row.architecture};
  if (const auto& time = row.latency)
    record.latency = {time->median.count(), time->low.count(), time->high.count()};
  if (const auto& rate = row.bandwidth)
    record.bandwidth = {rate->median.value, rate->low.value, rate->high.value};
  return cells_of(memory_columns(), row.stamp, record);
}

}  // namespace clsweep::memory
