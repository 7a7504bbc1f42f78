#include "device/discovery.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <future>
#include <iterator>

#include <fmt/format.h>

#include "base/os/os.hpp"
#include "base/text.hpp"
#include "device/context.hpp"
#include "device/management.hpp"
#include "device/vendor.hpp"

namespace clsweep {
namespace {

constexpr const char* nvidia_library = "libnvidia-opencl.so.1";
constexpr const char* system_icd_folder = "/etc/OpenCL/vendors";

std::optional<std::filesystem::path> icd_file(const std::filesystem::path& folder,
                                              std::string_view of_library = "libnvidia-opencl") {
  std::error_code no_such_folder;
  for (const auto& entry : std::filesystem::directory_iterator{folder, no_such_folder}) {
    std::string library;
    if (entry.path().extension() == ".icd" && std::getline(std::ifstream{entry.path()}, library) &&
        library.find(of_library) != std::string::npos)
      return entry.path();
  }
  return std::nullopt;
}

std::string advice_for_no_device() {
  std::string advice =
      fmt::format("install your device's OpenCL driver; {}", os::this_system().where_drivers_are);
  if (const auto vendors = os::variable("OCL_ICD_VENDORS"))
    advice += fmt::format("; or unset OCL_ICD_VENDORS, which limits the search to {}", printable(*vendors));
  return advice;
}

std::string advice_for_empty_platform(std::string_view platform) {
  const std::string name = lower_case(platform);
  std::string_view fix = "if you have its hardware, check that the kernel driver is loaded";
  if (name == "rusticl")
    fix = "it offers only those that RUSTICL_ENABLE names, such as radeonsi, iris or llvmpipe";
  else if (name.starts_with("nvidia"))
    fix = "check nvidia-smi and CUDA_VISIBLE_DEVICES";
  else if (!os::this_system().has_sysfs)
    fix = "if you have its hardware, install its graphics driver again";
  else if (name.starts_with("amd"))
    fix = "if you have an AMD GPU, you need access to /dev/kfd and /dev/dri (the 'render' group)";
  else if (name.starts_with("intel") || name == "clover")
    fix = "if you have its GPU, you need access to /dev/dri (the 'render' group)";
  return fmt::format("platform '{}' has no devices; {}", platform, fix);
}

// For a host with no platform. Nothing unless OCL_ICD_VENDORS names a folder of ICD files in a way that
// CUDA's loader does not take.
std::optional<std::string> advice_for_unread_folder() {
  const auto vendors = os::variable("OCL_ICD_VENDORS");
  if (!vendors || vendors->ends_with('/') || !icd_file(*vendors, ""))
    return std::nullopt;
  return fmt::format(
      "CUDA's OpenCL loader reads a folder only if its name ends in a slash: export OCL_ICD_VENDORS={}",
      shell_word(*vendors + "/"));
}

// For a host on which the loader offers no NVIDIA platform. Nothing if NVIDIA's library is not installed.
std::optional<std::string> advice_for_unlisted_nvidia() {
  if (!os::Library::load(nvidia_library))
    return std::nullopt;
  const auto vendors = os::variable("OCL_ICD_VENDORS");
  const auto system_file = icd_file(system_icd_folder);
  const bool named = vendors ? *vendors == nvidia_library || icd_file(*vendors) ||
                                   (system_file && system_file->filename() == *vendors)
                             : system_file.has_value();
  if (named)
    return "NVIDIA's OpenCL library is installed and registered, but offers no GPU; check nvidia-smi and "
           "CUDA_VISIBLE_DEVICES, and start a container with --gpus all";
  if (system_file)
    return fmt::format(
        "OCL_ICD_VENDORS hides NVIDIA's OpenCL library, which {} names; unset it to see the GPU",
        system_file->string());
  return fmt::format(
      "NVIDIA's OpenCL library is installed, but no ICD file names it, so its GPUs are hidden. Set one of:\n"
      "  export OCL_ICD_FILENAMES={0}   # with CUDA's or Khronos's loader\n"
      "  export OCL_ICD_VENDORS={0}     # with ocl-icd, the loader of Debian and Ubuntu\n"
      "or, as root and for good: mkdir -p {1} && echo {0} > {1}/nvidia.icd",
      nvidia_library, system_icd_folder);
}

// Its name, if it is missing. No OpenCL function may then be called.
std::optional<std::string> missing_loader() {
  const char* loader = os::this_system().late_opencl_loader;
  return loader == nullptr || os::Library::load(loader) ? std::nullopt : std::optional<std::string>{loader};
}

std::vector<cl::Platform> installed_platforms() {
  std::vector<cl::Platform> platforms;
  if (missing_loader())
    return platforms;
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
  if (info.kind == DeviceKind::gpu)
    info.reset_after = os::this_system().resets_gpu_after;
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
  if (const auto loader = missing_loader())
    inventory.advice.push_back(*loader + " is missing");
  else if (const auto unread = platforms.empty() ? advice_for_unread_folder() : std::nullopt)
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
