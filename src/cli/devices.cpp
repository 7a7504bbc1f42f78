#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/device_choice.hpp"
#include "core/version.hpp"
#include "record/device_json.hpp"

namespace clsweep::cli {
namespace {

std::string device_line(std::string_view label, const std::vector<std::string>& facts) {
  return facts.empty() ? "" : fmt::format("   {:<10}{}\n", label, join(facts, ", "));
}

std::string device_entry(const DeviceInfo& device, bool is_default) {
  std::vector<std::string> compute{fmt::format("{} {}", device.compute_units.value, device.unit_name),
                                   fmt::format("groups of up to {}", device.max_group_size.value),
                                   device.has_fp64 ? "float and double" : "no double"};
  if (device.clock)
    compute.push_back(fmt::format("{} MHz", device.clock->value));

  std::vector<std::string> memory{describe(device.memory) +
                                  (device.shares_host_memory ? " shared with the host" : "")};
  if (device.free_memory)
    memory.push_back(describe(*device.free_memory) + " free");
  memory.push_back("arrays of up to " + describe(device.max_buffer));
  if (device.ecc == true)
    memory.emplace_back("ECC");
  if (device.pin_bandwidth)
    memory.push_back(fmt::format("{:.0f} GB/s at the pins", device.pin_bandwidth->value));

  std::vector<std::string> card;
  if (!device.pci_address.empty())
    card.push_back("PCI " + device.pci_address);
  if (device.mig == true)
    card.emplace_back("a MIG slice");
  if (device.power_limit)
    card.push_back(fmt::format("power limit {:.0f} W", device.power_limit->value));
  if (device.other_processes > 0U)
    card.push_back(fmt::format("other processes using it: {}", *device.other_processes));

  return fmt::format("{:<2} {} ({}{})\n", device.index, device.name, name(device.kind),
                     is_default ? ", the default" : "") +
         device_line("platform", {device.platform, "driver " + device.driver, device.opencl_version}) +
         device_line("compute", compute) + device_line("memory", memory) + device_line("card", card);
}

void add_devices_options(Options& options) {
  add_value(options, "device,d", "DEV", "Only this one: an index, gpu, cpu or part of a name (default: all)");
  add_switch(options, "json", "Print JSON");
  add_switch(options, "anonymous", "Leave device UUIDs out of the JSON");
}

Outcome run_devices(const Arguments& arguments) {
  const opencl::Inventory inventory = opencl::discover();
  const auto devices = select_devices(inventory, arguments.text("device").value_or("all"));
  const std::size_t default_index = default_device(inventory.devices).index;
  const Privacy privacy = arguments.has("anonymous") ? Privacy::anonymous : Privacy::named;

  if (arguments.has("json")) {
    nlohmann::ordered_json json{{"version", version()}, {"default", default_index}};
    for (const DeviceInfo& device : devices)
      json["devices"].push_back(record::device_json(device, privacy));
    json["advice"] = inventory.advice;
    print(json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n");
    return Outcome::success;
  }
  std::vector<std::string> paragraphs;
  for (const DeviceInfo& device : devices)
    paragraphs.push_back(device_entry(device, device.index == default_index));
  if (!inventory.advice.empty())
    paragraphs.push_back("Missing a device?\n- " + join(inventory.advice, "\n- ") + "\n");
  print(join(paragraphs, "\n"));
  return Outcome::success;
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .synopsis = "[-d DEV] [--json]",
          .summary = "List the OpenCL devices, and say why an expected one is missing",
          .examples = {"clsweep devices", "clsweep devices -d gpu --json"},
          .add_options = add_devices_options,
          .run = run_devices};
}

}  // namespace clsweep::cli
