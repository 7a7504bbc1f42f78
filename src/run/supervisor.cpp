#include "run/supervisor.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "base/console.hpp"
#include "device/kernel_cache.hpp"

namespace clsweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InFlight, device, place, csv, columns, row, how, cause)

namespace {

// Each hang costs the whole time-out, and a kernel that never ends would hang at every point.
constexpr int most_hangs_in_a_row = 5;

// Those that know their cause; after a crash, all that were in flight.
std::vector<InFlight> to_blame(std::vector<InFlight> points, const WorkerEnd& end) {
  const auto knows_cause = [](const InFlight& point) { return !point.cause.empty(); };
  if (std::ranges::any_of(points, knows_cause)) {
    std::erase_if(points, std::not_fn(knows_cause));
    return points;
  }
  std::erase_if(points, [](const InFlight& point) { return point.device.empty(); });
  if (points.empty())
    points.push_back({.device = "clsweep or an OpenCL driver"});
  for (InFlight& point : points) {
    point.how = Ending::crashed;
    point.cause = end.crash_cause() + (points.size() > 1 ? ", while several devices were measuring" : "");
  }
  return points;
}

// False if none of them was a point.
bool record_ends(std::vector<InFlight> points) {
  bool recorded = false;
  for (InFlight& point : points) {
    print_error(describe(point));
    if (point.row.empty())
      continue;
    point.fill_in("note", csv_cell(point.cause));
    os::AppendFile{point.csv}.append(csv_line(point.row));
    recorded = true;
  }
  return recorded;
}

}  // namespace

void InFlight::fill_in(std::string_view column, const std::string& cell) {
  for (std::size_t i = 0; i < row.size(); ++i)
    if (columns[i] == column)
      row[i] = cell;
}

std::string describe(const InFlight& point) {
  return fmt::format("{} {}{}: {}", point.device, name(point.how),
                     point.place.empty() ? "" : " at " + point.place, point.cause);
}

RunOptions Supervisor::options(const Arguments& arguments) {
  RunOptions options{arguments};
  options.supervisor = this;
  if (worker_.input().contains("scratch"))
    options.scratch = worker_.input().at("scratch").get<std::string>();
  if (options.scratch && options.opening == Opening::resume)
    throw InputError("--resume needs the file of the earlier run; give it with -o");
  if (worker_.input().at("restarted"))
    options.opening = Opening::resume;
  return options;
}

void Supervisor::tell(const DeviceJob& job, const InFlight& point) {
  const std::lock_guard lock{mutex_};
  points_[&job] = point;
  nlohmann::json points = nlohmann::json::array();
  for (const auto& entry : points_)
    points.push_back(entry.second);
  worker_.tell({{"wrote_a_row", wrote_a_row_}, {"points", points}, {"done", done_}});
}

void Supervisor::count_row() {
  const std::lock_guard lock{mutex_};
  wrote_a_row_ = true;
}

void Supervisor::count_done(const DeviceInfo& device, Share done) {
  const std::lock_guard lock{mutex_};
  done_[std::to_string(device.index)] = done.value;
}

Share Supervisor::done_before(const DeviceInfo& device) const {
  return Share{worker_.input().at("done").value(std::to_string(device.index), 0.0)};
}

Outcome supervise(std::string_view kind, Json input) {
  input["done"] = Json::object();
  input["restarted"] = false;
  const StandInKernelCache cache;
  for (int hangs = 0;; input["restarted"] = true) {
    const WorkerEnd end = run_worker(kind, input, os::Streams::ours, cache.variables());
    if (end.result && !end.result->is_null())
      return *end.result;
    if (end.result || end.blame_risk(input))
      continue;
    if (end.failure) {
      const Outcome outcome = report(*end.failure);
      // A device that has gone for good no longer fits the options.
      return input["restarted"] && outcome == Outcome::bad_input ? Outcome::device_failed : outcome;
    }
    std::vector<InFlight> points;
    if (!end.activity.is_null())
      nlohmann::json(end.activity.at("points")).get_to(points);
    points = to_blame(points, end);
    if (!record_ends(points))
      return Outcome::device_failed;
    input["done"] = end.activity.at("done");
    if (points.front().how != Ending::hung || end.activity.at("wrote_a_row"))
      hangs = 0;
    if (points.front().how == Ending::hung)
      ++hangs;
    if (hangs == most_hangs_in_a_row) {
      notice(
          fmt::format("{} points in a row hung, so the run ends here. With {} and a longer --timeout "
                      "they are tried again.",
                      hangs, input.at("arguments").at("program").empty() ? "--resume" : "--force"));
      return Outcome::device_failed;
    }
    notice("That point is recorded as failed, and a new process measures the rest.");
  }
}

Outcome supervised(const Arguments& arguments, const std::function<Outcome(const RunOptions&)>& measure) {
  if (Worker* worker = Worker::current(); worker != nullptr && worker->input().contains("restarted"))
    return measure(Supervisor{*worker}.options(arguments));
  Json input{{"arguments", arguments}};
  std::optional<TemporaryFolder> scratch;
  if (!arguments.has("output"))
    input["scratch"] = scratch.emplace().path.string();
  return supervise(command_job, input);
}

void to_json(Json& json, const Arguments& arguments) {
  json = {{"command", arguments.command},
          {"words", arguments.words},
          {"files", arguments.files},
          {"program", arguments.program},
          {"values", arguments.values}};
}

void from_json(const Json& json, Arguments& arguments) {
  arguments = {json.at("command"), json.at("words"), json.at("files"), json.at("program"), json.at("values")};
}

}  // namespace clsweep
