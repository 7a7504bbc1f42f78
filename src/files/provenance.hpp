#pragma once

// Where and when a row was measured. Every kind of file opens its rows with this.

#include <memory>
#include <string>
#include <tuple>

namespace clsweep {

// Which device a row came from.
struct DeviceKey {
  std::string host;
  std::string device;
  std::string device_id;
  std::size_t place = 0;  // In the order that the user asked for.

  friend bool operator==(const DeviceKey&, const DeviceKey&) = default;
  friend std::strong_ordering operator<=>(const DeviceKey& a, const DeviceKey& b) {
    return std::tie(a.place, a.host, a.device, a.device_id) <=>
           std::tie(b.place, b.host, b.device, b.device_id);
  }
};

enum class Completion { finished, unfinished };

// Held once for all of a file's rows from one device and driver.
struct Origin {
  DeviceKey source;
  std::string platform;
  std::string driver;
  std::string command;                           // "sweep", "tune": known while it measures.
  Completion completion = Completion::finished;  // Of the whole file.
  friend auto operator<=>(const Origin&, const Origin&) = default;
};

struct Stamp {
  std::string time;
  std::shared_ptr<const Origin> origin;

  [[nodiscard]] const DeviceKey& source() const { return origin->source; }
};

}  // namespace clsweep
