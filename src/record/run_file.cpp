#include "record/run_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "record/csv.hpp"
#include "record/csv_table.hpp"
#include "record/files.hpp"

namespace clsweep::record {
namespace {

WorkKey work_key(const Point& point, Method method) {
  const Variant& variant = point.variant;
  return {variant.kernel,
          std::string{name(variant.type)},
          variant.width,
          variant.unroll,
          std::string{name(variant.layout)},
          variant.hints,
          std::string{name(method)},
          point.array};
}

// Tells apart the devices of one run.
std::string device_tag(const DeviceKey& key) {
  return key.device + '\n' + key.device_id;
}

bool has_content(const std::filesystem::path& csv) {
  std::error_code missing;
  return std::filesystem::file_size(csv, missing) > 0 && !missing;
}

}  // namespace

Row make_row(const DevicePlan& plan, const Measurement& measurement) {
  const Point& point = measurement.point;
  Row row{.timestamp = timestamp_now(),
          .source = plan.key,
          .platform = plan.device.platform,
          .driver = plan.device.driver,
          .compute_units = plan.device.compute_units,
          .work = work_key(point, measurement.method),
          .groups = point.groups,
          .group_size = point.group_size,
          .work_items = point.groups * point.group_size,
          .pin = plan.device.pin_bandwidth,
          .status = measurement.status,
          .flags = measurement.flags,
          .note = measurement.note};
  if (const auto& timing = measurement.timing) {
    row.bytes_per_launch = timing->bytes_per_launch;
    row.seconds_per_launch = timing->median;
    row.samples = timing->samples.size();
    row.bandwidth = timing->bandwidth;
    row.interval = timing->interval;
    row.timer = timing->timer;
  }
  return row;
}

void RunFile::prepare(const std::filesystem::path& csv, Opening opening, std::vector<DevicePlan>& plans) {
  const bool resuming = opening == Opening::resume && has_content(csv);
  prepare_output(csv, opening == Opening::refuse ? Overwrite::refuse : Overwrite::allow);
  // With --resume and no rows to resume, a JSON file of that name may be anything: it has to be a run's.
  if (opening == Opening::resume)
    read_run_record(csv);
  prepare_output(sidecar_path(csv), opening == Opening::refuse ? Overwrite::refuse : Overwrite::allow);
  if (!resuming)
    return;
  const Sidecar earlier = Sidecar::to_resume(csv, plans);
  for (std::size_t i = 0; i < plans.size(); ++i)
    plans[i].array_sizes = earlier.array_sizes(i);
}

RunFile::RunFile(std::filesystem::path csv, Opening opening, const std::string& command,
                 std::vector<DevicePlan> plans, Privacy privacy)
    : csv_(std::move(csv)), plans_(std::move(plans)), file_(csv_), sidecar_(command, plans_, privacy) {
  // Only now, under the lock, can no other run get in between looking and writing.
  if (has_content(csv_) && opening == Opening::refuse)
    prepare_output(csv_, Overwrite::refuse);
  if (has_content(csv_) && opening == Opening::resume) {
    take_up_earlier_run();
    save(false);
    return;
  }
  // In this order a crash never leaves rows beside the sidecar of another run.
  file_.truncate(Bytes{0});
  save(false);
  file_.append(csv_header());
}

void RunFile::take_up_earlier_run() {
  sidecar_ = Sidecar::to_resume(csv_, plans_);
  const std::string text = read_file(csv_, max_csv_size);
  if (!text.starts_with(csv_header()))
    throw InputError(
        fmt::format("cannot resume {}: its header has been changed; choose another output", csv_.string()));
  file_.truncate(Bytes{text.rfind('\n') + 1});  // A power cut can leave part of a row.
  earlier_rows_ = read_csv(csv_).rows;
  row_count_ = earlier_rows_.size();
  for (const Row& row : earlier_rows_)
    earlier_points_[{device_tag(row.source), row.work, row.groups, row.group_size}] = &row;
}

const Row* RunFile::recall(std::size_t device, const Point& point, Method method) const {
  const auto found = earlier_points_.find(
      {device_tag(plans_.at(device).key), work_key(point, method), point.groups, point.group_size});
  return found == earlier_points_.end() ? nullptr : found->second;
}

void RunFile::add(std::size_t device, const Measurement& measurement) {
  const std::lock_guard lock{mutex_};
  file_.append(csv_line(make_row(plans_.at(device), measurement)));
  ++row_count_;
  if (measurement.timing)
    sidecar_.add_samples(device, row_count_, measurement.timing->samples);
  // The sidecar is rewritten whole, so less often as it grows.
  if (since_save_.elapsed() > std::max(Seconds{2}, save_cost_ * 100)) {
    since_save_ = {};
    sidecar_.save(csv_);
    save_cost_ = since_save_.elapsed();
  }
}

void RunFile::save(bool finished) {
  const std::lock_guard lock{mutex_};
  sidecar_.set_finished(finished);
  sidecar_.save(csv_);
}

}  // namespace clsweep::record
