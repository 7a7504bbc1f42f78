#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/device_info.hpp"

namespace clsweep {

struct Inventory {
  std::vector<DeviceInfo> devices;
  // Why an expected device is missing, each with its fix.
  std::vector<std::string> advice;
  // The part of the advice that is about a device known to be missed. An empty platform is not: drivers are
  // often installed without their hardware.
  std::vector<std::string> warnings;
};

// Loads the drivers and has them list their devices, as every OpenCL program must. Only a process's first
// OpenCL call pays for that. Failures are left for `discover` to explain.
void load_platforms();

// Every device of every platform. A platform that fails or is empty gives advice, never an exception.
Inventory discover();

// Why a device that the user expects is missing, and what to do about it.
std::string advice_for_no_device();

std::string advice_for_empty_platform(std::string_view platform);

// For a host with no platform. Nothing unless OCL_ICD_VENDORS names a folder of ICD files in a way that
// CUDA's loader does not take.
std::optional<std::string> advice_for_unread_folder();

// For a host on which the loader offers no NVIDIA platform. Nothing if NVIDIA's library is not installed.
std::optional<std::string> advice_for_unlisted_nvidia();

}  // namespace clsweep
