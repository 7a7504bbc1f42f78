#pragma once
// Property queries.

#include <CL/opencl.hpp>
#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "device/device_info.hpp"

namespace clsweep {

// Drivers pad their strings with spaces and zero bytes.
inline std::string tidy_text(std::string_view text) {
  return std::string{trimmed(printable(text.substr(0, text.find('\0'))))};
}

// For a property that a driver need not have.
template <class Value>
std::optional<Value> optional_property(const cl::Device& device, cl_device_info property) {
  Value value{};
  if (clGetDeviceInfo(device(), property, sizeof value, &value, nullptr) != CL_SUCCESS)
    return std::nullopt;
  return value;
}

class Extensions {
 public:
  explicit Extensions(const cl::Device& device)
      : names_(split(tidy_text(device.getInfo<CL_DEVICE_EXTENSIONS>()), " ")) {}

  [[nodiscard]] bool has(std::string_view extension) const {
    return std::ranges::find(names_, extension) != names_.end();
  }

 private:
  std::vector<std::string> names_;
};

// The device that `discover` described, if it is still there. Throws cl::Error.
std::optional<cl::Device> find_device(const DeviceInfo& info);

}  // namespace clsweep
