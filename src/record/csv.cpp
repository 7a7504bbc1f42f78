#include "record/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "record/csv_table.hpp"

namespace clsweep::record {
namespace {

class SweepRowReader {
 public:
  explicit SweepRowReader(CsvTable& table) : table_(table) {
    if (!table.has(work_items_) && !(table.has(groups_) && table.has(group_size_)))
      table.fail("the header has neither work_items nor both workgroups and workgroup_size; add them");
  }

  Row read() {
    Row row{.timestamp = table_.text(timestamp_),
            .source = {table_.text(host_), table_.text(device_), table_.text(device_id_)},
            .platform = table_.text(platform_),
            .driver = table_.text(driver_),
            .compute_units = known<ComputeUnits>(compute_units_),
            .work = {.kernel = lower_case(table_.text(kernel_)),
                     .type = lower_case(table_.text(type_)),
                     .width = above_zero<Width>(width_),
                     .unroll = above_zero<Unroll>(unroll_),
                     .layout = lower_case(table_.text(layout_)),
                     .hints = table_.text(hints_),
                     .method = lower_case(table_.text(method_)),
                     .array = table_.quantity<Bytes>(array_)},
            .groups = above_zero<Workgroups>(groups_),
            .group_size = above_zero<GroupSize>(group_size_),
            .bytes_per_launch = table_.quantity<Bytes>(bytes_),
            .samples = table_.whole_number(samples_),
            .pin = known<Gbps>(pin_),
            .timer = table_.choice<Timer>(timer_),
            .note = table_.text(note_)};
    if (row.source.device.empty())
      row.source.device = std::filesystem::path{table_.file_name()}.stem().string();
    if (const auto seconds = table_.number(seconds_))
      row.seconds_per_launch = Seconds{*seconds};
    if (!warned_of_rounding_ && table_.text(array_).find("E+") != std::string::npos) {
      table_.warn(
          "a spreadsheet may have rounded array_bytes, so that it matches no other file's; save it with all "
          "digits");
      warned_of_rounding_ = true;
    }
    row.work_items = work_items(row);
    // A flag that a later release adds is no reason to refuse the file.
    for (const std::string& word : split(table_.text(flags_), " ,;"))
      if (const auto flag = from_name<Flag>(word))
        row.flags.set(*flag);
    read_result(row);
    return row;
  }

 private:
  using Column = CsvTable::Column;

  template <class Q>
  std::optional<Q> above_zero(Column column) {
    const auto value = table_.quantity<Q>(column);
    if (value && *value <= Q{})
      table_.reject(column, "it must be above zero");
    return value;
  }

  // Other tools write zero for what they do not know.
  template <class Q>
  std::optional<Q> known(Column column) {
    const auto value = table_.quantity<Q>(column);
    return value && *value > Q{} ? value : std::nullopt;
  }

  WorkItems work_items(const Row& row) {
    const auto given = above_zero<WorkItems>(work_items_);
    if (!row.groups || !row.group_size) {
      if (!given)
        table_.fail("the row has neither work_items nor both workgroups and workgroup_size; fill them in");
      return *given;
    }
    const double product = row.groups->real() * row.group_size->real();
    if (product > 0x1p63)
      table_.reject(groups_, "times workgroup_size that is over 2^63");
    // A spreadsheet may have cut a long number to three digits, as 1.07E+09.
    const double slack = product < 1e6 ? 0 : product * 0.005;
    if (given && std::abs(given->real() - product) > slack)
      table_.reject(work_items_,
                    fmt::format("workgroups times workgroup_size is {:.0f}; correct one of them", product));
    return *row.groups * *row.group_size;
  }

  void read_result(Row& row) {
    const auto status = table_.choice<Status>(status_);
    row.status = status.value_or(Status::ok);
    if (row.status != Status::ok)
      return;
    row.bandwidth = table_.quantity<Gbps>(bandwidth_);
    if (!row.bandwidth && !status) {
      row.status = Status::skipped;
      row.note = row.note.empty() ? "no bandwidth given" : row.note;
      return;
    }
    // No device is near either end, and ratios of such figures stay finite.
    if (!row.bandwidth || *row.bandwidth < Gbps{1e-12} || *row.bandwidth > Gbps{1e12})
      table_.reject(bandwidth_, "an ok row needs a bandwidth above zero, in GB/s; correct or remove the row");
    const auto low = table_.quantity<Gbps>(low_);
    const auto high = table_.quantity<Gbps>(high_);
    if (low && high && *low > *high)
      table_.reject(low_, "it cannot be above bandwidth_high_gbps");
    if (low && high)
      row.interval = Interval{*low, *high};
  }

  CsvTable& table_;
  bool warned_of_rounding_ = false;
  Column timestamp_ = table_.column("timestamp");
  Column host_ = table_.column("host");
  Column device_ = table_.column("device");
  Column device_id_ = table_.column("device_id");
  Column platform_ = table_.column("platform");
  Column driver_ = table_.column("driver");
  Column compute_units_ = table_.column("compute_units");
  Column kernel_ = table_.column("kernel");
  Column type_ = table_.column("type");
  Column width_ = table_.column("width");
  Column unroll_ = table_.column("unroll");
  Column layout_ = table_.column("layout");
  Column hints_ = table_.column("hints");
  Column method_ = table_.column("method");
  Column array_ = table_.column("array_bytes");
  Column groups_ = table_.column("workgroups");
  Column group_size_ = table_.column("workgroup_size");
  Column work_items_ = table_.column("work_items");
  Column bytes_ = table_.column("bytes_per_launch");
  Column seconds_ = table_.column("seconds_per_launch");
  Column samples_ = table_.column("samples");
  Column bandwidth_ = table_.required_column("bandwidth_gbps");
  Column low_ = table_.column("bandwidth_low_gbps");
  Column high_ = table_.column("bandwidth_high_gbps");
  Column pin_ = table_.column("pin_gbps");
  Column timer_ = table_.column("timer");
  Column status_ = table_.column("status");
  Column flags_ = table_.column("flags");
  Column note_ = table_.column("note");
};

}  // namespace

std::string csv_header() {
  return "format,timestamp,host,device,device_id,platform,driver,compute_units,"
         "kernel,type,width,unroll,layout,hints,method,array_bytes,workgroups,workgroup_size,work_items,"
         "bytes_per_launch,seconds_per_launch,samples,bandwidth_gbps,bandwidth_low_gbps,bandwidth_high_gbps,"
         "pin_gbps,timer,status,flags,note\n";
}

std::string csv_line(const Row& row) {
  const WorkKey& work = row.work;
  const auto low = row.interval ? std::optional{row.interval->low} : std::nullopt;
  const auto high = row.interval ? std::optional{row.interval->high} : std::nullopt;
  return csv_record(csv_format, row.timestamp, row.source.host, row.source.device, row.source.device_id,
                    row.platform, row.driver, row.compute_units, work.kernel, work.type, work.width,
                    work.unroll, work.layout, work.hints, work.method, work.array, row.groups, row.group_size,
                    row.work_items, row.bytes_per_launch, row.seconds_per_launch, row.samples, row.bandwidth,
                    low, high, row.pin, row.timer, row.status, describe(row.flags), row.note);
}

CsvFile read_csv(CsvTable& table) {
  table.expect(CsvKind::sweep);
  SweepRowReader reader{table};
  CsvFile file;
  file.rows.reserve(table.most_rows());
  while (table.next())
    file.rows.push_back(reader.read());
  file.warnings = table.warnings();
  return file;
}

CsvFile read_csv(const std::filesystem::path& path) {
  CsvTable table{path};
  return read_csv(table);
}

}  // namespace clsweep::record
