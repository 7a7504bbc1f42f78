#pragma once
// trace.json, in Chrome's Trace Event Format: the first calls and commands of a run, and the longest of the
// rest.

#include <functional>
#include <string>
#include <vector>

#include "studies/program/spans.hpp"

namespace clsweep::capture {

struct TraceNames {
  std::map<std::uint32_t, std::string> functions;  // By site.
  std::map<std::uint32_t, std::string> kernels;    // By slot.
  std::map<std::uint32_t, std::string> devices;
};

class Trace {
 public:
  explicit Trace(std::size_t first = 30'000, std::size_t longest = 5'000)
      : most_first_(first), most_longest_(longest) {}

  // In the order of their starts.
  void add(const Span& span);

  // When the first was left out.
  [[nodiscard]] std::optional<Seconds> cut_at() const;
  [[nodiscard]] std::string json(const TraceNames& names, bool with_commands) const;

 private:
  struct Event {
    Instant start;
    Instant end;
    std::uint64_t track;
    std::uint64_t bytes;
    std::uint32_t process;
    std::uint32_t name;  // A site, or a kernel's slot.
    std::uint32_t device;
    Activity activity;
  };

  std::size_t most_first_;
  std::size_t most_longest_;
  std::vector<Event> first_;
  std::vector<Event> longest_;  // A heap, with the shortest on top.
  std::optional<Instant> cut_at_;
};

}  // namespace clsweep::capture
