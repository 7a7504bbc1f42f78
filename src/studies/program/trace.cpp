#include "studies/program/trace.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/names.hpp"

namespace clsweep::capture {
namespace {

// A viewer drops events that overlap on one track without nesting, so a track has as many lanes as that
// takes.
class Lanes {
 public:
  explicit Lanes(std::string& text) : text_(text) {}

  // The lane's `tid`. Events come in the order of their starts.
  std::size_t take(std::uint32_t process, std::uint64_t track, const std::string* device, Instant start,
                   Instant end) {
    const bool is_queue = device != nullptr;
    Track& known = tracks_[{process, is_queue, track}];
    if (known.number == 0)
      known.number = ++counts_[{process, is_queue}];
    auto lane = std::ranges::find_if(known.lanes, [&](const Lane& one) { return one.end <= start; });
    if (lane == known.lanes.end()) {
      lane = known.lanes.insert(lane, {++lanes_});
      const std::string name = is_queue ? fmt::format("Queue {} on {}", known.number, *device)
                                        : fmt::format("Thread {}", known.number);
      text_ += json_text({{"ph", "M"},
                          {"name", "thread_name"},
                          {"pid", process},
                          {"tid", lane->id},
                          {"args", {{"name", name}}}},
                         JsonLayout::one_line) +
               ",\n";
    }
    lane->end = end;
    return lane->id;
  }

 private:
  struct Lane {
    std::size_t id;
    Instant end = 0;
  };
  struct Track {
    std::size_t number = 0;
    std::vector<Lane> lanes;
  };

  std::string& text_;
  std::map<std::tuple<std::uint32_t, bool, std::uint64_t>, Track> tracks_;
  std::map<std::pair<std::uint32_t, bool>, std::size_t> counts_;
  std::size_t lanes_ = 0;
};

}  // namespace

void Trace::add(const Span& span) {
  constexpr Instant shortest_of_ours = 20'000;
  const spool::Record& record = span.record;
  if (record.activity == Activity::clsweep && span.end - span.start < shortest_of_ours)
    return;
  const Event event{
      span.start,
      span.end,
      record.track,
      record.bytes,
      record.process,
      record.activity == Activity::kernels && record.device != 0 ? record.slot + 1 : record.site,
      record.device,
      record.activity};
  if (first_.size() < most_first_)
    return first_.push_back(event);
  const auto is_longer = [](const Event& a, const Event& b) { return a.end - a.start > b.end - b.start; };
  if (longest_.size() == most_longest_) {
    if (!cut_at_)
      cut_at_ = first_.back().start;
    if (!is_longer(event, longest_.front()))
      return;
    std::ranges::pop_heap(longest_, is_longer);
    longest_.pop_back();
  }
  longest_.push_back(event);
  std::ranges::push_heap(longest_, is_longer);
}

std::optional<Seconds> Trace::cut_at() const {
  return cut_at_ ? std::optional{seconds_of(*cut_at_)} : std::nullopt;
}

std::string Trace::json(const TraceNames& names, bool with_commands) const {
  std::vector<Event> events = first_;
  events.insert(events.end(), longest_.begin(), longest_.end());
  std::ranges::sort(events, {}, [](const Event& event) { return std::pair{event.start, event.end}; });
  std::string text =
      R"({"otherData":{"format":1,"writer":"clsweep capture"},"displayTimeUnit":"ms","traceEvents":[)"
      "\n";
  Lanes lanes{text};
  const auto microseconds = [](Instant time) { return fmt::format("{}.{:03}", time / 1000, time % 1000); };
  const std::string unknown_device = "a device";
  for (const Event& event : events) {
    const bool is_command = is_on_device(event.activity);
    if (is_command && !with_commands)
      continue;
    const bool is_kernel = event.activity == Activity::kernels;
    const auto& known = is_kernel ? names.kernels : names.functions;
    const auto found = known.find(is_kernel ? event.name - 1 : event.name);
    const auto device = names.devices.find(event.device);
    const std::size_t lane = lanes.take(event.process, event.track,
                                        !is_command                     ? nullptr
                                        : device != names.devices.end() ? &device->second
                                                                        : &unknown_device,
                                        event.start, event.end);
    fmt::format_to(std::back_inserter(text),
                   R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{}{}}},)"
                   "\n",
                   json_text(found != known.end() ? std::string_view{found->second} : name(event.activity)),
                   name(event.activity), event.process, lane, microseconds(event.start),
                   microseconds(event.end - event.start),
                   event.bytes > 0 ? fmt::format(R"(,"args":{{"bytes":{}}})", event.bytes) : "");
  }
  if (cut_at_)
    fmt::format_to(
        std::back_inserter(text),
        R"({{"ph":"i","s":"g","name":"From here on, only the {} longest calls and commands","pid":{},"tid":0,"ts":{}}},)"
        "\n",
        most_longest_, events.front().process, microseconds(*cut_at_));
  if (text.ends_with(",\n"))
    text.erase(text.size() - 2, 1);
  return text + "]}\n";
}

}  // namespace clsweep::capture
