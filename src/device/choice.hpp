#pragma once
// The --device option.

#include <vector>

#include "base/command.hpp"
#include "device/device_info.hpp"
#include "device/discovery.hpp"

namespace clsweep {

Option device_option();

// At least one device. Warns of a GPU that is missed or busy. A name that fits no device, or several, is an
// InputError; a host without any device of the kind is a DeviceError. Where a launcher runs several ranks
// on this node, each gets one of the devices that fit.
std::vector<DeviceInfo> choose_devices(const Arguments& arguments);

// The same for a command that measures one device at a time.
DeviceInfo choose_device(const Arguments& arguments);

// The devices that a value of --device names, with the same errors and no messages.
std::vector<DeviceInfo> select_devices(const Inventory& inventory, std::string_view wanted);

// The best GPU, else the best CPU. There must be a device.
const DeviceInfo& default_device(const std::vector<DeviceInfo>& devices);

}  // namespace clsweep
