#include "device/choice.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "device/launcher.hpp"
#include "device/vendor.hpp"

namespace clsweep {
namespace {

template <class Test>
std::vector<DeviceInfo> devices_where(const std::vector<DeviceInfo>& devices, const Test& test) {
  std::vector<DeviceInfo> found;
  std::ranges::copy_if(devices, std::back_inserter(found), test);
  return found;
}

std::string numbered_devices(const std::vector<DeviceInfo>& devices) {
  const auto entry = [](const DeviceInfo& device) {
    return fmt::format("{} ({})", device.index, device.name);
  };
  return join(texts_of(devices, entry), ", ");
}

std::vector<DeviceInfo> devices_called(const std::vector<DeviceInfo>& devices, const std::string& wanted) {
  // "4090" is part of a name, but "1" must never pick an H100.
  if (wanted.size() < 3 && wanted.find_first_not_of("-0123456789") == std::string::npos)
    return devices_where(devices,
                         [&](const DeviceInfo& device) { return std::to_string(device.index) == wanted; });
  const auto exact =
      devices_where(devices, [&](const DeviceInfo& device) { return lower_case(device.name) == wanted; });
  return !exact.empty() ? exact : devices_where(devices, [&](const DeviceInfo& device) {
    return lower_case(device.name).find(wanted) != std::string::npos;
  });
}

void require_any_device(const Inventory& inventory) {
  if (inventory.devices.empty())
    throw DeviceError("no OpenCL device found: " + join(inventory.advice, "\n"));
}

// What the ranks of one node share out. Of a kind, only one platform's devices count, because two drivers may
// offer the same card.
std::vector<DeviceInfo> candidates_for_ranks(const Inventory& inventory,
                                             const std::optional<std::string>& wanted) {
  const bool has_gpu = default_device(inventory.devices).kind == DeviceKind::gpu;
  const std::string word = lower_case(trimmed(wanted.value_or(has_gpu ? "gpu" : "all")));
  if (word != "all" && !from_name<DeviceKind>(word))
    if (auto called = devices_called(inventory.devices, word); !called.empty())
      return called;
  const std::vector<DeviceInfo> selected = select_devices(inventory, word);
  return word == "all" ? selected : devices_where(inventory.devices, [&](const DeviceInfo& device) {
    return device.kind == selected.front().kind && device.platform == selected.front().platform;
  });
}

}  // namespace

Option device_option() {
  return {"device,d", "DEV",
          "An index from 'clsweep devices', gpu, cpu, part of a name, or all (default: the best GPU, else "
          "the CPU)"};
}

const DeviceInfo& default_device(const std::vector<DeviceInfo>& devices) {
  // Accelerators come last, because the commonest one is an FPGA emulator.
  return *std::ranges::max_element(devices, {}, [](const DeviceInfo& device) {
    return std::tuple{device.kind == DeviceKind::gpu,
                      device.kind == DeviceKind::cpu,
                      !device.shares_host_memory,
                      !is_mesa(device),
                      device.memory.value / GiB.value * (device.kind == DeviceKind::gpu ? 1 : 0),
                      device.compute_units};
  });
}

std::vector<DeviceInfo> select_devices(const Inventory& inventory, std::string_view wanted) {
  require_any_device(inventory);
  const std::string word = lower_case(trimmed(wanted));
  if (word == "all")
    return inventory.devices;
  if (const auto kind = from_name<DeviceKind>(word)) {
    const auto found =
        devices_where(inventory.devices, [&](const DeviceInfo& device) { return device.kind == *kind; });
    if (found.empty())
      throw DeviceError(
          fmt::format("no {} found, only {}; install its OpenCL driver, and see 'clsweep devices'", word,
                      numbered_devices(inventory.devices)));
    return {default_device(found)};
  }
  auto found = devices_called(inventory.devices, word);
  if (found.empty())
    throw InputError(fmt::format("--device '{}' matches no device; choose from {}", printable(wanted),
                                 numbered_devices(inventory.devices)));
  if (found.size() > 1)
    throw InputError(fmt::format("--device '{}' matches several devices; give the index of one: {}",
                                 printable(wanted), numbered_devices(found)));
  return found;
}

std::vector<DeviceInfo> choose_devices(const Arguments& arguments) {
  const Inventory inventory = discover();
  require_any_device(inventory);
  const auto wanted = arguments.text("device");
  if (!wanted || from_name<DeviceKind>(*wanted) != DeviceKind::cpu)
    std::ranges::for_each(inventory.warnings, warn);
  std::vector<DeviceInfo> chosen;
  if (const auto rank = launcher_rank(); rank && rank->local_size > 1)
    chosen = {device_for_rank(candidates_for_ranks(inventory, wanted), *rank)};
  else
    chosen = wanted ? select_devices(inventory, *wanted) : std::vector{default_device(inventory.devices)};
  if (!wanted && chosen.front().kind != DeviceKind::gpu)
    notice(fmt::format("No GPU found, so using the {}: {}. See 'clsweep devices'.",
                       chosen.front().kind == DeviceKind::cpu ? "CPU" : "accelerator", chosen.front().name));
  for (const DeviceInfo& device : chosen) {
    if (const unsigned others = device.other_processes.value_or(0); others > 0)
      warn(fmt::format("{} other {} using {}, which can lower every figure; nvidia-smi lists them", others,
                       others == 1 ? "process is" : "processes are", device.name));
    if (device.stacks > 1)
      warn(fmt::format(
          "the driver splits the arrays and groups of {} between {} stacks, which can lower every "
          "figure; measure each stack with ZE_FLAT_DEVICE_HIERARCHY=FLAT",
          device.name, device.stacks));
  }
  return chosen;
}

DeviceInfo choose_device(const Arguments& arguments) {
  const std::vector<DeviceInfo> chosen = choose_devices(arguments);
  if (chosen.size() > 1)
    throw InputError(fmt::format("'clsweep {}' measures one device at a time; give --device one of {}",
                                 arguments.command, numbered_devices(chosen)));
  return chosen.front();
}

}  // namespace clsweep
