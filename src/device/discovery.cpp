#include "device/discovery.hpp"

#include <algorithm>
#include <bit>
#include <future>
#include <iterator>

#include <fmt/format.h>

#include "device/context.hpp"
#include "device/management.hpp"
#include "device/query.hpp"
#include "device/vendor.hpp"

namespace clsweep {
namespace {

std::vector<cl::Platform> installed_platforms() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR)
      throw;
  }
  return platforms;
}

std::vector<cl::Device> devices_on(const cl::Platform& platform) {
  std::vector<cl::Device> devices;
  try {
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  } catch (const cl::Error& error) {
    if (error.err() != CL_DEVICE_NOT_FOUND)
      throw;
  }
  return devices;
}

// By index. As in `discover`, a broken platform takes none.
std::vector<cl::Device> listed_devices() {
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : installed_platforms())
    try {
      std::ranges::copy(devices_on(platform), std::back_inserter(devices));
    } catch (const cl::Error&) {
      continue;
    }
  return devices;
}

DeviceKind kind_of_device(const cl::Device& device) {
  // A simulator claims to be of every type.
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  if ((type & CL_DEVICE_TYPE_CPU) != 0)
    return DeviceKind::cpu;
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceKind::gpu : DeviceKind::accelerator;
}

DeviceInfo read_properties(const cl::Device& device, const std::string& platform, std::size_t index) {
  DeviceInfo info{
      .index = index,
      .name = tidy_text(device.getInfo<CL_DEVICE_NAME>()),
      .platform = platform,
      .driver = tidy_text(device.getInfo<CL_DRIVER_VERSION>()),
      .opencl_version = tidy_text(device.getInfo<CL_DEVICE_VERSION>()),
      .kind = kind_of_device(device),
      .compute_units = ComputeUnits{std::max(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), 1U)},
      .max_group_size = GroupSize{std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                           device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0))},
      .memory = Bytes{device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()},
      .max_buffer = Bytes{device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()},
      .reported_cache = Bytes{device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>()},
      .shares_host_memory = optional_property<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) > 0U};
  if (const auto clock = optional_property<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY); clock > 0U)
    info.clock = Megahertz{*clock};
  if (const auto ecc = optional_property<cl_bool>(device, CL_DEVICE_ERROR_CORRECTION_SUPPORT))
    info.ecc = *ecc != CL_FALSE;
  // Some drivers report no line size. A guess that is too small would make memory look faster.
  const auto line = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE>();
  info.cache_line = Bytes{line == 0 ? 128 : std::bit_floor(std::clamp<cl_uint>(line, 64, 256))};
  if (device.getInfo<CL_DEVICE_ADDRESS_BITS>() == 32)
    info.max_work_items = WorkItems{CL_UINT_MAX};
  apply_vendor_knowledge(device, info);
  if (info.name.empty())
    info.name = fmt::format("unnamed {}", name(info.kind));
  return info;
}

void add_warning(Inventory& inventory, const std::string& warning) {
  inventory.advice.push_back(warning);
  inventory.warnings.push_back(warning);
}

// Runs one step of the search; a driver's failure in it costs only that step.
template <class Step>
void try_step(Inventory& inventory, std::string_view subject, const Step& step) {
  try {
    step();
  } catch (const cl::Error& error) {
    add_warning(inventory,
                fmt::format("{} does not answer ({}); reinstall its driver", subject, describe_error(error)));
  }
}

}  // namespace

Inventory discover() {
  auto management = std::async(start_management);
  Inventory inventory;
  std::vector<cl::Platform> platforms;
  try_step(inventory, "the OpenCL loader", [&] { platforms = installed_platforms(); });

  std::size_t index = 0;
  bool nvidia_listed = false;
  for (const cl::Platform& platform : platforms) {
    std::string title = "unnamed platform";
    std::vector<cl::Device> devices;
    try_step(inventory, "an OpenCL platform", [&] {
      devices = devices_on(platform);
      title = tidy_text(platform.getInfo<CL_PLATFORM_NAME>());
      if (devices.empty())
        inventory.advice.push_back(advice_for_empty_platform(title));
    });
    nvidia_listed = nvidia_listed || title.starts_with("NVIDIA");
    for (const cl::Device& device : devices) {
      try_step(inventory, fmt::format("device {} of platform '{}'", index, title),
               [&] { inventory.devices.push_back(read_properties(device, title, index)); });
      ++index;
    }
  }

  management.get();
  for (DeviceInfo& device : inventory.devices) {
    const auto is_twin = [&](const DeviceInfo& other) {
      return other.platform == device.platform && other.pci_address == device.pci_address;
    };
    if (device.address_use == AddressUse::unproven && std::ranges::count_if(inventory.devices, is_twin) > 1)
      device.address_use = AddressUse::shared;
    add_management_facts(device);
  }
  if (const auto unread = platforms.empty() ? advice_for_unread_folder() : std::nullopt)
    add_warning(inventory, *unread);
  else if (const auto advice = nvidia_listed ? std::nullopt : advice_for_unlisted_nvidia())
    add_warning(inventory, *advice);
  if (inventory.devices.empty())
    inventory.advice.push_back(advice_for_no_device());
  return inventory;
}

void load_platforms() try { listed_devices(); } catch (const cl::Error&) {
  return;
}

std::optional<cl::Device> find_device(const DeviceInfo& info) {
  const std::vector<cl::Device> devices = listed_devices();
  if (info.index >= devices.size())
    return std::nullopt;
  // If a platform has come or gone since, the index is another device's.
  const DeviceInfo found = read_properties(devices[info.index], info.platform, info.index);
  const bool same = found.name == info.name && found.driver == info.driver;
  return same ? std::optional{devices[info.index]} : std::nullopt;
}

}  // namespace clsweep
