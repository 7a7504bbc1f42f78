#include "studies/program/spans.hpp"

#include <algorithm>

namespace clsweep::capture {

Span DeviceClocks::place(const spool::Record& command) {
  const auto queued = static_cast<Instant>(command.entered - began_);
  const auto seen = static_cast<Instant>(command.left - began_);
  const auto length = static_cast<Instant>(command.end - command.start);
  Clock& clock = clocks_.try_emplace(command.device, Clock{command.start, queued}).first->second;
  const auto gap = static_cast<Instant>(command.start - clock.on_device);
  Instant start = std::max(queued, std::min(clock.on_host + gap, seen - length));
  // Commands that followed each other on the device must not come to overlap.
  if (gap >= 0)
    start = std::max(start, clock.on_host);
  const Span span{start, start + length, command};
  if (gap + length >= 0 || start != clock.on_host + gap)
    clock = {command.end, span.end};
  return span;
}

}  // namespace clsweep::capture
