#pragma once
// The sizes that `offload` measures, within the memory that there is.

#include <optional>
#include <string>
#include <vector>

#include "studies/offload/survey.hpp"

namespace clsweep::offload {

struct Room {
  Bytes host;
  Bytes device;
  Bytes buffer;         // The largest single one.
  bool shared = false;  // The device's arrays come out of the host's memory too.
};

// What is free now.
Room room_on(const DeviceInfo& device);

// Why the job's arrays do not fit; nothing if they do.
std::optional<std::string> misfit(Workload workload, Shape shape, const Room& room);

// The largest job of these proportions that fits; nothing if none does.
std::optional<Shape> largest_fitting(Workload workload, Shape shape, const Room& room);

// Ascending by factors of four through the job's own size, from about a thousand elements to about `reach`
// or the largest that fits. By default it reaches far beyond the caches.
std::vector<Shape> size_ladder(const Job& job, std::optional<Elements> reach, const Room& room);

// Ascending by factors of four from 4 KiB to the job's largest array, or 256 MiB.
std::vector<Bytes> transfer_ladder(Workload workload, Shape largest);

}  // namespace clsweep::offload
