#include "run/supervisor.hpp"

#include <random>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "base/console.hpp"

namespace clsweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InFlight, device, place, csv, line, how, cause)

namespace {

// Each hang costs the whole time-out, and a kernel that never ends would hang at every point.
constexpr int most_hangs_in_a_row = 5;

// Those that know their cause; after a crash, all that were in flight.
std::vector<InFlight> to_blame(std::vector<InFlight> points, const os::ChildEnd& end) {
  const auto knows_cause = [](const InFlight& point) { return !point.cause.empty(); };
  if (std::ranges::any_of(points, knows_cause)) {
    std::erase_if(points, std::not_fn(knows_cause));
    return points;
  }
  std::erase_if(points, [](const InFlight& point) { return point.device.empty(); });
  if (points.empty())
    points.push_back({.device = "clsweep or an OpenCL driver"});
  for (InFlight& point : points) {
    point.how = "crashed";
    point.cause = fmt::format("the process ended with {}{}",
                              end.signal.empty() ? fmt::format("exit code {}", end.exit_code) : end.signal,
                              points.size() > 1 ? ", while several devices were measuring" : "");
  }
  return points;
}

// False if none of them was a point.
bool record_ends(const std::vector<InFlight>& points) {
  bool recorded = false;
  for (const InFlight& point : points) {
    print_error(describe(point));
    if (point.line.empty())
      continue;
    os::AppendFile{point.csv}.append(boost::replace_last_copy(point.line, cause_mark, csv_cell(point.cause)));
    recorded = true;
  }
  return recorded;
}

}  // namespace

std::string describe(const InFlight& point) {
  return fmt::format("{} {}{}: {}", point.device, point.how, point.place.empty() ? "" : " at " + point.place,
                     point.cause);
}

void Supervisor::tell(const DeviceJob& job, const InFlight& point) {
  const std::lock_guard lock{mutex_};
  points_[&job] = point;
  publish();
}

void Supervisor::count_row() {
  const std::lock_guard lock{mutex_};
  wrote_a_row_ = true;
}

void Supervisor::publish() {
  nlohmann::json state{{"wrote_a_row", wrote_a_row_},
                       {"ended_in_order", ended_in_order_},
                       {"points", nlohmann::json::array()}};
  for (const auto& [job, point] : points_)
    state["points"].push_back(point);
  // Not as text, which would alter a path that is not UTF-8.
  const std::vector<std::uint8_t> bytes = nlohmann::json::to_cbor(state);
  note_.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

Outcome supervised(RunOptions options, const std::function<Outcome(const RunOptions&)>& measure) {
  options.scratch = std::filesystem::path{os::variable("TMPDIR").value_or("/tmp")} /
                    fmt::format("clsweep-{:08x}", std::random_device{}());
  const auto end_with = [&](Outcome outcome) {
    std::error_code never_made;
    std::filesystem::remove_all(*options.scratch, never_made);
    return outcome;
  };
  for (int hangs = 0;;) {
    Supervisor supervisor;
    supervisor.publish();
    const auto end = os::fork_and_wait();
    if (!end) {
      const auto end_in_order = [&] {
        supervisor.ended_in_order_ = true;
        supervisor.publish();
      };
      options.supervisor = &supervisor;
      try {
        const Outcome outcome = measure(options);
        end_in_order();
        return outcome;
      } catch (...) {
        end_in_order();
        throw;
      }
    }
    const auto state = nlohmann::json::from_cbor(supervisor.note_.read(), false);
    if (end->was_stopped || (state.at("ended_in_order") && end->signal.empty())) {
      const auto outcome = static_cast<Outcome>(end->exit_code);
      // A device that has gone for good no longer fits the options.
      return end_with(options.restarted && outcome == Outcome::bad_input ? Outcome::device_failed : outcome);
    }
    const std::vector<InFlight> points = to_blame(state.at("points"), *end);
    hangs = points.front().how != "hung" ? 0 : state.at("wrote_a_row") ? 1 : hangs + 1;
    if (!record_ends(points))
      return end_with(Outcome::device_failed);
    if (hangs == most_hangs_in_a_row) {
      notice(
          fmt::format("{} points in a row hung, so the run ends here. With --resume and a longer --timeout "
                      "they are tried again.",
                      hangs));
      return end_with(Outcome::device_failed);
    }
    notice("That point is recorded as failed, and a new process measures the rest.");
    options.opening = Opening::resume;
    options.restarted = true;
  }
}

}  // namespace clsweep
