#include "studies/program/tracks.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "base/json.hpp"

namespace clsweep::capture {
namespace {

using TrackKey = std::pair<std::int64_t, std::string>;  // Its process and name, which its lanes share.
using Slices = std::map<std::pair<std::size_t, Activity>, Seconds>;

void add_span(Slices& slices, Seconds width, Seconds start, Seconds end, Activity activity) {
  const auto first = static_cast<std::size_t>(std::clamp(start / width, 0.0, double{slice_count}));
  for (std::size_t i = first; i < slice_count && width * i < end; ++i)
    slices[{i, activity}] += std::max(std::min(end, width * (i + 1)) - std::max(start, width * i), Seconds{});
}

}  // namespace

std::vector<Track> tracks_in(std::string_view trace, Seconds wall) {
  const Seconds width = wall / slice_count;
  const Json json = Json::parse(trace);
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> lanes;
  std::map<TrackKey, Slices> found;
  for (const Json& event : json.at("traceEvents")) {
    const std::int64_t process = event.at("pid");
    const std::pair lane{process, event.value("tid", std::int64_t{})};
    if (event.at("ph") == "M" && event.at("name") == "thread_name")
      lanes[lane] = event.at("args").at("name");
    const auto activity = from_name<Activity>(event.value("cat", ""));
    if (event.at("ph") != "X" || !activity || !(width > Seconds{}))
      continue;
    constexpr Seconds microsecond{1e-6};
    const Seconds start = microsecond * event.at("ts").get<double>();
    add_span(found[{process, lanes[lane]}], width, start, start + microsecond * event.at("dur").get<double>(),
             *activity);
  }
  std::vector<std::pair<TrackKey, Slices>> ordered(found.begin(), found.end());
  // Only a queue has the device's activities.
  std::ranges::stable_sort(ordered, {}, [](const auto& one) {
    return std::pair{one.first.first, std::ranges::any_of(one.second, [](const auto& slice) {
                       return slice.first.second < Activity::clsweep;
                     })};
  });
  std::vector<Track> tracks;
  std::map<std::int64_t, std::size_t> processes;
  for (const auto& [key, slices] : ordered) {
    const std::size_t number = processes.try_emplace(key.first, processes.size() + 1).first->second;
    const bool is_alone = ordered.front().first.first == ordered.back().first.first;
    Track& track =
        tracks.emplace_back(Track{is_alone ? key.second : fmt::format("Process {}: {}", number, key.second)});
    for (const auto& [slice, seconds] : slices) {
      track.slices.push_back(
          {{}, width * slice.first, width * (slice.first + 1), slice.second, std::min(seconds, width)});
      track.busy += seconds;
    }
  }
  return tracks;
}

}  // namespace clsweep::capture
