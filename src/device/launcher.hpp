#pragma once
// Running as one of many processes that srun or mpirun started. The ranks never talk to each other: all that
// one knows of the rest comes from the launcher's environment variables.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "device/device_info.hpp"

namespace clsweep {

// Whether the ranks of a node all see the same devices, or the launcher gave each its own.
enum class DeviceView { shared, own };

struct Rank {
  std::size_t global = 0;
  std::size_t size = 1;
  std::size_t local = 0;  // Among the ranks on this node.
  std::size_t local_size = 1;
  DeviceView view = DeviceView::shared;
};

// Set for a process that a rank starts: it inherits the launcher's variables, but its device is chosen.
inline constexpr const char* no_rank_variable = "CLSWEEP_NO_RANK";

// Nothing for a process that no launcher started, such as a command in an sbatch script.
std::optional<Rank> launcher_rank();

// The device's index, after the numbers in any variable that hides other devices: "2", or "3/0" for the only
// device under ROCR_VISIBLE_DEVICES=3.
std::string place_on_host(const DeviceInfo& device);

// An InputError, on every rank of the node, if two of them would share a device.
DeviceInfo device_for_rank(const std::vector<DeviceInfo>& candidates, const Rank& rank);

// %h is the host, %d the device's index, %r the rank (0 with no launcher) and %% a percent sign. Where each
// rank sees only its own device, all indices are alike, so %d is the local rank. An InputError if several
// ranks would get the same name.
std::filesystem::path expand_output(std::string_view pattern, const DeviceInfo& device,
                                    const std::optional<Rank>& rank);

}  // namespace clsweep
