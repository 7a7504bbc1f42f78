#pragma once
// Drivers understate their caches, by twelve times on an H100, so the size is found by experiment.

#include "kernel/exec/device.hpp"

namespace clsweep {

class CacheProbe {
 public:
  // Whether a cache serves a noticeable part of so many bytes. The experiment runs once, and only if the
  // answer is not plain without it; it changes the device's selection.
  bool is_cached(Device& device, const EventClock& clock, Bytes touched);
  [[nodiscard]] bool has_run() const { return measured_cache_.has_value(); }

 private:
  std::optional<Bytes> reference_array_;
  std::optional<Bytes> measured_cache_;
};

}  // namespace clsweep
