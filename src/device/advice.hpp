#pragma once
// Why a device that the user expects is missing, and what to do about it.

#include <optional>
#include <string>
#include <string_view>

namespace clsweep {

std::string advice_for_no_device();

std::string advice_for_empty_platform(std::string_view platform);

// For a host on which the loader offers no NVIDIA platform. Nothing if NVIDIA's library is not installed.
std::optional<std::string> advice_for_unlisted_nvidia();

}  // namespace clsweep
