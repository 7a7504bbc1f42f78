#include "cli/assignments.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/device_choice.hpp"
#include "cli/launcher.hpp"
#include "core/errors.hpp"

namespace clsweep::cli {
namespace {

// Two like devices with no address would merge into one series, so they are told apart by their index.
DeviceKey distinct_key(const DeviceInfo& device, const std::vector<DeviceInfo>& chosen, Privacy privacy,
                       const std::optional<Rank>& rank) {
  DeviceKey key = key_of(device, privacy);
  const auto twins =
      std::ranges::count_if(chosen, [&](const DeviceInfo& other) { return key_of(other, privacy) == key; });
  if (twins > 1 || (rank && key.device_id.empty()))
    key.device_id += fmt::format("#{}", rank ? rank->local : device.index);
  return key;
}

std::vector<Bytes> default_sizes(const plan::Request& request, const DeviceInfo& device,
                                 plan::Purpose purpose, Bytes memory) {
  const Bytes preferred = plan::preferred_size(device, purpose);
  const Bytes size = plan::shrink_to_fit(preferred, plan::arrays_needed(request.kernels), device, memory);
  if (size < preferred)
    notice(fmt::format("The default array size shrinks from {} to {} to fit the memory of {}.",
                       describe(preferred), describe(size), device.name));
  return {size};
}

}  // namespace

void announce_files(const std::vector<Assignment>& assignments) {
  for (const Assignment& assignment : assignments)
    if (assignment.csv)
      notice("Wrote " + assignment.csv->string() + ".");
}

plan::Request request_for(const SweepOptions& options, const record::DevicePlan& plan) {
  plan::Request request = options.request;
  request.sizes = plan.array_sizes;
  return request;
}

std::vector<Assignment> assign_devices(const Arguments& arguments, const SweepOptions& options,
                                       const std::optional<std::string>& output, plan::Purpose purpose) {
  const std::vector<DeviceInfo> devices = choose_devices(arguments);
  const auto rank = launcher_rank();
  const auto memory_for = [&](const DeviceInfo& device) {
    auto sharers =
        static_cast<std::uint64_t>(options.schedule == Schedule::concurrent
                                       ? std::ranges::count(devices, true, &DeviceInfo::shares_host_memory)
                                       : 1);
    sharers *= rank ? rank->local_size : 1;
    return usable_memory(device) / (device.shares_host_memory ? sharers : 1);
  };

  std::vector<Assignment> assignments;
  for (const DeviceInfo& device : devices) {
    record::DevicePlan plan{device, distinct_key(device, devices, options.privacy, rank),
                            deciding_options(options), options.request.sizes};
    plan.options["the command"] = purpose == plan::Purpose::tune ? "tune" : "sweep";
    if (options.pin_bandwidth)
      plan.device.pin_bandwidth = options.pin_bandwidth;
    if (plan.array_sizes.empty())
      plan.array_sizes = default_sizes(options.request, device, purpose, memory_for(device));
    plan::check_sizes(request_for(options, plan), device, memory_for(device));
    plan::grid_points(request_for(options, plan), device);  // Refuses a grid that is too large.

    const auto csv = output ? std::optional{expand_output(*output, device, rank)} : std::nullopt;
    if (csv)
      refuse_input_as_output(arguments, *csv);
    auto shared = std::ranges::find(assignments, csv, &Assignment::csv);
    (shared == assignments.end() ? assignments.emplace_back(Assignment{csv, {}}) : *shared)
        .plans.push_back(plan);
  }
  for (Assignment& assignment : assignments)
    if (assignment.csv)
      record::RunFile::prepare(*assignment.csv, options.opening, assignment.plans);
  return assignments;
}

}  // namespace clsweep::cli
