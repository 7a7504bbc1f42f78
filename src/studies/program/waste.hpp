#pragma once
// What mending each kind of waste would save. An instant is saved only if the host is in a call, and all that
// goes on in it is waste or waiting; it is then one kind's alone.

#include <deque>
#include <functional>
#include <set>
#include <span>
#include <vector>

#include "studies/program/spans.hpp"
#include "studies/program/time_rows.hpp"

namespace clsweep::capture {

inline constexpr double least_share = 0.02;  // Of the time, for a saving to be told.

struct PinnedLink {
  Gbps upload;
  Gbps download;
  Gbps pinning;  // How fast pinned memory is allocated.
};

// What the driver's profiling adds to a call: to one whose command is timed, and to a tiny transfer that is
// waited for.
struct TimingCost {
  Seconds command{};
  Seconds transfer{};
};

struct Waste {
  WasteRow row;  // With no stamp and no call site.
  std::uint32_t site = 0;
};

struct WasteSetting {
  Seconds own_seconds{};
  // If not, a wait for a kernel cannot be told from latency.
  bool knows_the_device = true;
  // Is a build at this site one that a cache would have spared, had we not turned it off?
  std::function<bool(std::uint32_t site)> is_our_build = [](std::uint32_t) { return false; };
  // Asked at most once, of a device and a size, and only if the answer could matter.
  std::function<std::optional<PinnedLink>(std::uint32_t, Bytes)> pinned_link;
  TimingCost timing;
};

class WasteFinder {
 public:
  // As each record arrives.
  void hear(const spool::Record& record);
  // The rest come in the order of time. This one may mark the span as waste.
  void open(Span& span);
  void pass(Seconds time, Activity activity, std::span<const Span> active);
  void close(const Span& span);

  // The largest saving first.
  [[nodiscard]] std::vector<Waste> findings(const WasteSetting& setting) const;

 private:
  struct Source {
    WasteKind kind;
    std::uint32_t site;
    std::uint64_t place;  // The device's name, for `pageable`.
    friend auto operator<=>(const Source&, const Source&) = default;
  };

  struct Evidence {
    Seconds saves{};
    Seconds on_device{};
    std::uint64_t calls = 0;
    Bytes bytes;
    Bytes uploaded;
    std::uint64_t tiny_transfers = 0;  // Among the waits.
    void add(const Evidence& more);
  };

  // From the end of one wait to the end of the next.
  struct Cycle {
    Seconds working{};
    Seconds working_in_wait{};
    Seconds idle_in_wait{};
    Seconds queuing{};
    Seconds on_host{};
    std::uint64_t commands = 0;
    bool has_host_step = false;
  };

  static Source source_of(const spool::Record& record);
  Evidence& evidence_of(Source source);
  [[nodiscard]] std::optional<Waste> finding(WasteKind kind, const WasteSetting& setting) const;
  [[nodiscard]] bool weigh_pinning(WasteRow& row, const Evidence& evidence, std::uint32_t device,
                                   const WasteSetting& setting) const;

  std::map<Source, Evidence> evidence_;
  std::map<std::uint64_t, Source> blamed_;  // By the id of an earlier call.
  std::deque<std::uint64_t> blamed_in_turn_;
  std::set<std::uint64_t> rewritten_places_;
  std::map<std::uint64_t, std::uint64_t> pageable_memory_;  // Sizes, by address.
  std::uint64_t further_pageable_bytes_ = 0;                // For which that had no room.
  Cycle cycle_;
  ByName<WasteKind, std::uint64_t> all_calls_;
};

}  // namespace clsweep::capture
