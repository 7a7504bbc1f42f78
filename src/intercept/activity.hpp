#pragma once
// What a program's time goes to, and how it is wasted.

#include <array>
#include <cstdint>
#include <string_view>

namespace clsweep::capture {

// An instant goes to the first of these that is going on. The first four are the device's, the rest the
// host's.
enum class Activity : std::uint8_t {
  kernels,
  upload,
  download,
  device_copy,
  clsweep,  // We hold the program up. It is left out of every share and gain.
  startup,
  build,
  allocate,
  latency,  // In a call that queues or waits, while the device does nothing.
  host
};
constexpr auto names_of(Activity) {
  return std::to_array<std::string_view>({"kernels", "upload", "download", "device_copy", "clsweep",
                                          "startup", "build", "allocate", "latency", "host"});
}

constexpr bool is_on_device(Activity activity) {
  return activity < Activity::clsweep;
}

enum class WasteKind : std::uint8_t {
  round_trip,
  unchanged_upload,
  pageable,
  rebuild,
  reallocation,
  frequent_waits
};
constexpr auto names_of(WasteKind) {
  return std::to_array<std::string_view>(
      {"round_trip", "unchanged_upload", "pageable", "rebuild", "reallocation", "frequent_waits"});
}

}  // namespace clsweep::capture
