#pragma once
// The --device option, and how long to wait for that device.

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "core/device_info.hpp"
#include "opencl/discovery.hpp"

namespace clsweep::cli {

void add_device_option(Options& options);

void add_timeout_option(Options& options);
Seconds read_timeout(const Arguments& arguments);
std::string timeout_cause(Seconds timeout);

// At least one device. Warns of a GPU that is missed or busy. A name that fits no device, or several, is an
// InputError; a host without any device of the kind is a DeviceError. Where a launcher runs several ranks
// on this node, each gets one of the devices that fit.
std::vector<DeviceInfo> choose_devices(const Arguments& arguments);

// For a command that measures one device at a time.
DeviceInfo choose_device(const Arguments& arguments);

// The devices that a value of --device names, with the same errors and no messages.
std::vector<DeviceInfo> select_devices(const opencl::Inventory& inventory, std::string_view wanted);

// The best GPU, else the best CPU. There must be a device.
const DeviceInfo& default_device(const std::vector<DeviceInfo>& devices);

}  // namespace clsweep::cli
