#include "studies/program/waste.hpp"

#include <algorithm>
#include <utility>

namespace clsweep::capture {
namespace {

constexpr std::size_t most_entries = 16384;  // Of each table.

// A wait is needless only after a few short commands, and with little work of the host's own around it.
constexpr Seconds short_work{250e-6};
constexpr std::uint64_t few_commands = 16;
// No driver takes so long to start or end a command. It compiles, say, or serves another program.
constexpr Seconds long_idle{1e-3};

// Pinning takes longer than moving the memory a few times, and a link near its pinned rate has little to
// gain.
constexpr double least_reuse = 8;
constexpr double far_below = 0.7;
constexpr double well_over = 3;

std::uint64_t least_calls(WasteKind kind) {
  switch (kind) {
    case WasteKind::frequent_waits: return 100;
    case WasteKind::rebuild:
    case WasteKind::reallocation: return 3;
    default: return 1;
  }
}

bool is_a_call(const spool::Record& record) {
  return record.activity > Activity::clsweep;
}

}  // namespace

void WasteFinder::Evidence::add(const Evidence& more) {
  saves += more.saves;
  on_device += more.on_device;
  calls += more.calls;
  tiny_transfers += more.tiny_transfers;
  bytes = bytes + more.bytes;
  uploaded = uploaded + more.uploaded;
}

WasteFinder::Source WasteFinder::source_of(const spool::Record& record) {
  const WasteKind kind = record.waste.value_or(WasteKind::frequent_waits);
  return {kind, record.site, kind == WasteKind::pageable ? record.device : record.place};
}

WasteFinder::Evidence& WasteFinder::evidence_of(Source source) {
  if (evidence_.size() > most_entries && source.kind != WasteKind::pageable && !evidence_.contains(source))
    source.place = 0;
  return evidence_[source];
}

void WasteFinder::hear(const spool::Record& record) {
  if (!is_a_call(record))
    return;
  if (record.was_needed && rewritten_places_.size() < most_entries)
    rewritten_places_.insert(record.place);
  if (record.waste && record.blames != 0) {
    blamed_.emplace(blamed_in_turn_.emplace_back(record.blames), source_of(record));
    if (blamed_in_turn_.size() > most_entries) {
      blamed_.erase(blamed_in_turn_.front());
      blamed_in_turn_.pop_front();
    }
  }
  const bool uploads = record.command == Activity::upload;
  const bool allocates = record.is_counted && record.activity == Activity::allocate;
  all_calls_[WasteKind::round_trip] +=
      uploads || (allocates && record.waste == WasteKind::round_trip) ? 1U : 0U;
  all_calls_[WasteKind::unchanged_upload] += uploads ? 1U : 0U;
  all_calls_[WasteKind::pageable] += uploads || record.command == Activity::download ? 1U : 0U;
  all_calls_[WasteKind::rebuild] += record.is_counted && record.activity == Activity::build ? 1U : 0U;
  all_calls_[WasteKind::reallocation] += allocates ? 1U : 0U;
  all_calls_[WasteKind::frequent_waits] += record.blocks ? 1U : 0U;
}

void WasteFinder::open(Span& span) {
  spool::Record& record = span.record;
  cycle_.commands += is_a_call(record) && record.command ? 1U : 0U;
  cycle_.has_host_step = cycle_.has_host_step || record.is_host_step;
  if (const auto blamed = record.id != 0 ? blamed_.find(record.id) : blamed_.end(); blamed != blamed_.end()) {
    record.waste = blamed->second.kind;
    record.site = blamed->second.site;
    record.place = blamed->second.place;
    return;
  }
  if (!record.waste)
    return;
  Evidence& evidence = evidence_of(source_of(record));
  if (is_on_device(record.activity))
    evidence.on_device += seconds_of(span.end - span.start);
  if (!is_a_call(record) || !record.is_counted)
    return;
  const Bytes bytes{record.bytes};
  evidence.add(
      {.calls = 1, .bytes = bytes, .uploaded = record.command == Activity::upload ? bytes : Bytes{}});
  if (record.waste != WasteKind::pageable)
    return;
  if (pageable_memory_.size() < most_entries || pageable_memory_.contains(record.place))
    pageable_memory_[record.place] = std::max(pageable_memory_[record.place], record.bytes);
  else
    further_pageable_bytes_ += record.bytes;
}

void WasteFinder::pass(Seconds time, Activity activity, std::span<const Span> active) {
  const spool::Record* wasteful = nullptr;
  bool is_needed = false;
  bool is_in_call = false;
  bool is_in_wait = false;
  for (const Span& span : active) {
    const spool::Record& record = span.record;
    is_in_call = is_in_call || is_a_call(record);
    is_in_wait = is_in_wait || (is_a_call(record) && record.blocks);
    is_needed = is_needed || (!record.waste && record.activity != Activity::latency);
    if (record.waste && (wasteful == nullptr || record.activity < wasteful->activity))
      wasteful = &record;
  }
  cycle_.working += is_on_device(activity) ? time : Seconds{};
  if (wasteful != nullptr && is_in_call && !is_needed)
    evidence_of(source_of(*wasteful)).saves += time;
  else if (is_on_device(activity))
    cycle_.working_in_wait += is_in_wait ? time : Seconds{};
  else if (activity == Activity::latency)
    (is_in_wait ? cycle_.idle_in_wait : cycle_.queuing) += time;
  else if (activity != Activity::clsweep)
    cycle_.on_host += time;
}

// Without the wait the device would not idle in it, and the next commands would be queued while it works.
void WasteFinder::close(const Span& span) {
  if (!span.record.blocks || !is_a_call(span.record))
    return;
  const Cycle cycle = std::exchange(cycle_, {});
  if (cycle.commands == 0 || cycle.commands > few_commands || cycle.working > short_work ||
      cycle.on_host > cycle.idle_in_wait + cycle.queuing || cycle.has_host_step ||
      cycle.idle_in_wait > long_idle)
    return;
  evidence_of({WasteKind::frequent_waits, span.record.site, 0})
      .add({.saves = cycle.idle_in_wait + std::min(cycle.working_in_wait, cycle.queuing),
            .on_device = cycle.working,
            .calls = 1,
            .tiny_transfers = span.record.command ? 1U : 0U});
}

bool WasteFinder::weigh_pinning(WasteRow& row, const Evidence& evidence, std::uint32_t device,
                                const WasteSetting& setting) const {
  Bytes memory{further_pageable_bytes_};
  std::uint64_t covered = 0;
  for (const auto& [start, size] : pageable_memory_) {
    memory.value += std::max(covered, start + size) - std::max(covered, start);
    covered = std::max(covered, start + size);
  }
  if (evidence.bytes / memory < least_reuse || evidence.on_device <= Seconds{} || !setting.pinned_link)
    return false;
  const std::optional<PinnedLink> link = setting.pinned_link(device, evidence.bytes / evidence.calls);
  if (!link)
    return false;
  const auto time_for = [](Bytes bytes, Gbps rate) { return Seconds{bytes.real() / rate.value / 1e9}; };
  const Seconds pinned = time_for(evidence.uploaded, link->upload) +
                         time_for(evidence.bytes - evidence.uploaded, link->download);
  const Seconds pinning = time_for(memory, link->pinning);
  const Seconds gain = evidence.saves - pinned;
  row.rate = evidence.bytes / evidence.on_device;
  row.pinned_rate = evidence.bytes / pinned;
  row.pinning_seconds = pinning;
  row.saves = gain - pinning;
  return pinned < evidence.on_device * far_below && gain > pinning * well_over;
}

std::optional<Waste> WasteFinder::finding(WasteKind kind, const WasteSetting& setting) const {
  std::map<std::uint32_t, Seconds> by_site;
  std::map<std::uint64_t, Seconds> by_device;
  for (const auto& [source, evidence] : evidence_)
    if (source.kind == WasteKind::pageable)
      by_device[source.place] += evidence.saves;
  const auto largest = [](const auto& times) {
    const auto found = std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; });
    return found != times.end() ? static_cast<std::uint32_t>(found->first) : 0;
  };
  const std::uint32_t device = largest(by_device);

  Evidence all;
  for (const auto& [source, evidence] : evidence_) {
    // Where a kernel has once written what is sent again, the program cannot know when it need not send it.
    const bool holds = kind == WasteKind::pageable  ? source.place == device
                       : kind == WasteKind::rebuild ? !setting.is_our_build(source.site)
                                                    : !rewritten_places_.contains(source.place);
    if (source.kind != kind || !holds)
      continue;
    all.add(evidence);
    // Not a release that goes with it.
    by_site[source.site] += evidence.calls > 0 ? evidence.saves : Seconds{};
  }
  all.saves -= setting.timing.transfer * all.tiny_transfers;
  const Seconds least = setting.own_seconds * least_share;
  WasteRow row{
      .kind = kind, .saves = all.saves, .calls = all.calls, .of_calls = all_calls_[kind], .bytes = all.bytes};
  if (all.calls < least_calls(kind) || row.saves < least)
    return std::nullopt;
  if (kind == WasteKind::pageable && (!weigh_pinning(row, all, device, setting) || row.saves < least))
    return std::nullopt;
  if (kind == WasteKind::frequent_waits)
    row.work_per_wait = all.on_device / all.calls;
  return Waste{row, largest(by_site)};
}

std::vector<Waste> WasteFinder::findings(const WasteSetting& setting) const {
  std::vector<Waste> found;
  for (const WasteKind kind : values_of<WasteKind>())
    if (setting.knows_the_device || kind == WasteKind::rebuild || kind == WasteKind::reallocation)
      if (const std::optional<Waste> waste = finding(kind, setting))
        found.push_back(*waste);
  std::ranges::stable_sort(found, std::greater{}, [](const Waste& waste) { return waste.row.saves; });
  return found;
}

}  // namespace clsweep::capture
