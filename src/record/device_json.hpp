#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/device_info.hpp"

namespace clsweep::record {

// Every key is always present; what is unknown is null, as is an anonymous device's UUID.
nlohmann::ordered_json device_json(const DeviceInfo& device, Privacy privacy);

}  // namespace clsweep::record
