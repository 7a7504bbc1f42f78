#pragma once

#include "base/json.hpp"
#include "device/device_info.hpp"

namespace clsweep {

// Every key is always present; what is unknown is null, as is an anonymous device's UUID.
Json device_json(const DeviceInfo& device, Privacy privacy);

}  // namespace clsweep
