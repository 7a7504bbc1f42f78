#include <algorithm>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/embedded.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"
#include "device/choice.hpp"
#include "device/device_info.hpp"
#include "measure/self_test.hpp"

namespace clsweep {
namespace {

std::string device_line(std::string_view label, const std::vector<std::string>& facts) {
  return facts.empty() ? "" : fmt::format("   {:<10}{}\n", label, join(facts, ", "));
}

std::string device_entry(const DeviceInfo& device, bool is_default) {
  std::string units =
      fmt::format("{} {}", device.reported_units.value_or(device.compute_units).value, device.unit_name);
  if (device.reported_units)
    units += " in " + counted(device.compute_units.value, "compute unit");
  std::vector<std::string> compute{units, fmt::format("groups of up to {}", device.max_group_size.value),
                                   device.has_fp64 ? "float and double" : "no double"};
  if (device.clock)
    compute.push_back(fmt::format("{} MHz", device.clock->value));

  std::vector<std::string> memory{describe(device.memory) +
                                  (device.shares_host_memory ? " shared with the host" : "")};
  if (device.free_memory)
    memory.push_back(describe(*device.free_memory) + " free");
  memory.push_back("arrays of up to " + describe_limit(device.max_buffer));
  if (device.ecc == true)
    memory.emplace_back("ECC");
  if (device.pin_bandwidth)
    memory.push_back(fmt::format("{:.0f} GB/s at the pins", device.pin_bandwidth->value));

  std::vector<std::string> card;
  if (!device.pci_address.empty())
    card.push_back("PCI " + device.pci_address);
  if (device.mig == true)
    card.emplace_back("a MIG slice");
  if (device.stacks > 1)
    card.push_back(fmt::format("{} stacks as one device", device.stacks));
  if (device.power_limit)
    card.push_back(fmt::format("power limit {:.0f} W", device.power_limit->value));
  if (device.other_processes > 0U)
    card.push_back(fmt::format("other processes using it: {}", *device.other_processes));

  std::string unknown;
  if (!device.why_no_pin.empty())
    unknown += device_line("unknown", {"pin bandwidth: " + device.why_no_pin + "; give --pin-bandwidth"});
  if (!device.why_no_throttling.empty())
    unknown += device_line("unknown", {"throttling: " + device.why_no_throttling});

  return fmt::format("{:<2} {} ({}{})\n", device.index, device.name, name(device.kind),
                     is_default ? ", the default" : "") +
         device_line("platform", {device.platform, "driver " + device.driver, device.opencl_version}) +
         device_line("compute", compute) + device_line("memory", memory) + device_line("card", card) +
         unknown;
}

// A build log follows on lines of its own.
std::string step_lines(const TestStep& step) {
  std::vector<std::string> lines = split(step.detail, "\n");
  std::ranges::transform(lines, lines.begin(), printable);
  return device_line(step.name, {fmt::format("{}: {}", name(step.status), join(lines, "\n             "))});
}

Outcome run_devices(const Arguments& arguments) {
  const Inventory inventory = discover();
  const std::vector<DeviceInfo> devices = select_devices(inventory, arguments.text("device").value_or("all"));
  const std::size_t default_index = default_device(inventory.devices).index;
  const RunOptions options{arguments};
  // Text is printed as it comes, so that a driver's crash or hang shows how far the check got.
  const auto say = [&](const std::string& text) { print(arguments.has("json") ? "" : text); };
  if (arguments.has("check"))
    say(fmt::format("clsweep {}\n\n", version()));
  Outcome outcome = Outcome::success;
  Json json{{"version", version()}, {"default", default_index}};
  for (const DeviceInfo& device : devices) {
    say((&device == devices.data() ? "" : "\n") + device_entry(device, device.index == default_index));
    Json& entry = json["devices"].emplace_back(device_json(device, options.privacy));
    const auto report = [&](const TestStep& step) {
      say(step_lines(step));
      entry["check"].push_back({{"step", step.name}, {"status", name(step.status)}, {"detail", step.detail}});
      outcome = std::max(outcome, outcome_of({step.status}, Completion::finished));
    };
    const auto test = [&](const DeviceJob&, Task& task) { self_test(device, task, report); };
    if (arguments.has("check") &&
        Run{options, "devices", {device}, std::nullopt}.measure({}, nullptr, test) == Completion::unfinished)
      outcome = Outcome::device_failed;
  }
  if (!inventory.advice.empty())
    say("\nMissing a device?\n- " + join(inventory.advice, "\n- ") + "\n");
  json["advice"] = inventory.advice;
  if (arguments.has("json"))
    print(json_text(json) + "\n");
  return outcome;
}

}  // namespace

Command devices_command() {
  return {
      .name = "devices",
      .synopsis = "[-d DEV] [--check] [--json]",
      .summary = "List the OpenCL devices, and say why an expected one is missing",
      .examples = {"clsweep devices", "clsweep devices --check", "clsweep devices -d gpu --json"},
      .options = {{"device,d", "DEV", "Only this one: an index, gpu, cpu or part of a name (default: all)"},
                  {"check", "", "Test each device's compiler, timer and results; put this in a bug report"},
                  timeout_option(),
                  json_option,
                  {"anonymous", "", "Leave device UUIDs out of the JSON"}},
      .run = run_devices};
}

}  // namespace clsweep
