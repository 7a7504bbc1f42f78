#include "record/memory_csv.hpp"

#include "record/csv_table.hpp"

namespace clsweep::record {
namespace {

double plain_number(Nanoseconds time) {
  return time.count();
}
double plain_number(Gbps rate) {
  return rate.value;
}

template <class Unit>
std::optional<double> part_of(const std::optional<Estimate<Unit>>& estimate, Unit Estimate<Unit>::*part) {
  return estimate ? std::optional{plain_number((*estimate).*part)} : std::nullopt;
}

struct EstimateColumns {
  CsvTable::Column median;
  CsvTable::Column low;
  CsvTable::Column high;
};

template <class Unit>
std::optional<Estimate<Unit>> read_estimate(CsvTable& table, const EstimateColumns& columns) {
  const auto figure = [&](CsvTable::Column column) {
    const auto value = table.number(column);
    // No device is near either end, and ratios of such figures stay finite.
    if (value && (*value < 1e-12 || *value > 1e12))
      table.reject(column, "it must be above zero and below 1e12; correct or remove the row");
    return value;
  };
  const auto median = figure(columns.median);
  if (!median)
    return std::nullopt;
  const Estimate<Unit> estimate{Unit{*median}, Unit{figure(columns.low).value_or(*median)},
                                Unit{figure(columns.high).value_or(*median)}};
  if (estimate.low > estimate.high)
    table.reject(columns.low, "it cannot be above the high end of its interval");
  return estimate;
}

}  // namespace

std::string memory_csv(std::span<const MemoryRow> rows) {
  using Time = Estimate<Nanoseconds>;
  using Rate = Estimate<Gbps>;
  std::string text =
      "format,timestamp,host,device,device_id,platform,driver,footprint_bytes,stride_bytes,"
      "latency_ns,latency_low_ns,latency_high_ns,bandwidth_gbps,bandwidth_low_gbps,bandwidth_high_gbps,"
      "status,flags,note\n";
  for (const MemoryRow& row : rows)
    text +=
        csv_record(csv_format, row.timestamp, row.source.host, row.source.device, row.source.device_id,
                   row.platform, row.driver, row.footprint, row.stride, part_of(row.latency, &Time::median),
                   part_of(row.latency, &Time::low), part_of(row.latency, &Time::high),
                   part_of(row.bandwidth, &Rate::median), part_of(row.bandwidth, &Rate::low),
                   part_of(row.bandwidth, &Rate::high), row.status, describe(row.flags), row.note);
  return text;
}

std::vector<MemoryRow> read_memory_csv(CsvTable& table) {
  table.expect(CsvKind::memory);
  const auto timestamp = table.column("timestamp");
  const auto host = table.column("host");
  const auto device = table.column("device");
  const auto device_id = table.column("device_id");
  const auto platform = table.column("platform");
  const auto driver = table.column("driver");
  const auto footprint = table.required_column("footprint_bytes");
  const auto stride = table.column("stride_bytes");
  const EstimateColumns latency{table.required_column("latency_ns"), table.column("latency_low_ns"),
                                table.column("latency_high_ns")};
  const EstimateColumns bandwidth{table.column("bandwidth_gbps"), table.column("bandwidth_low_gbps"),
                                  table.column("bandwidth_high_gbps")};
  const auto status = table.column("status");
  const auto flags = table.column("flags");
  const auto note = table.column("note");

  std::vector<MemoryRow> rows;
  while (table.next()) {
    MemoryRow row{.timestamp = table.text(timestamp),
                  .source = {table.text(host), table.text(device), table.text(device_id)},
                  .platform = table.text(platform),
                  .driver = table.text(driver),
                  .footprint = table.quantity<Bytes>(footprint).value_or(Bytes{0}),
                  .stride = table.quantity<Bytes>(stride),
                  .status = table.choice<Status>(status).value_or(Status::ok),
                  .note = table.text(note)};
    if (row.footprint == Bytes{0})
      table.reject(footprint, "it must be above zero");
    if (row.source.device.empty())
      row.source.device = std::filesystem::path{table.file_name()}.stem().string();
    for (const std::string& word : split(table.text(flags), " ,;"))
      if (const auto flag = from_name<Flag>(word))
        row.flags.set(*flag);
    if (row.status == Status::ok) {
      row.latency = read_estimate<Nanoseconds>(table, latency);
      row.bandwidth = read_estimate<Gbps>(table, bandwidth);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace clsweep::record
