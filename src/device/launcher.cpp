#include "device/launcher.hpp"

#include <algorithm>
#include <array>
#include <string>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "base/text.hpp"

namespace clsweep {
namespace {

constexpr std::array device_masks{"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                                  "ZE_AFFINITY_MASK"};

std::size_t launcher_number(const char* variable, std::string_view text) {
  const auto number = number_from<std::size_t>(text);
  if (!number)
    throw InputError(fmt::format(
        "the launcher's variable {} has '{}' in place of a number; correct or unset it", variable, text));
  return *number;
}

std::optional<std::size_t> launcher_variable(const char* variable) {
  const auto text = os::variable(variable);
  return text ? std::optional{launcher_number(variable, *text)} : std::nullopt;
}

// Slurm writes the task counts of a step's nodes as "2(x3),1".
std::optional<std::size_t> slurm_tasks_here() {
  constexpr const char* variable = "SLURM_STEP_TASKS_PER_NODE";
  const auto counts = os::variable(variable);
  if (!counts)
    return std::nullopt;
  std::size_t node = launcher_variable("SLURM_NODEID").value_or(0);
  for (const std::string& entry : split(*counts, ",")) {
    const std::vector<std::string> parts = split(entry, "(x)");
    const std::size_t nodes = parts.size() > 2 ? launcher_number(variable, parts[2]) : 1;
    if (node < nodes)
      return launcher_number(variable, parts[0]);
    node -= nodes;
  }
  return std::nullopt;
}

bool slurm_binds_gpus() {
  const auto binds = [](const char* variable, std::string_view word) {
    const std::string value = os::variable(variable).value_or("none");
    return value.find(word) != std::string::npos && value.find("none") == std::string::npos;
  };
  return binds("SLURM_GPUS_PER_TASK", "") || binds("SLURM_GPU_BIND", "") || binds("SLURM_TRES_BIND", "gpu") ||
         binds("SLURM_TRES_PER_TASK", "gpu");
}

DeviceView device_view(std::size_t local_size) {
  if (launcher_variable("SLURM_NTASKS_PER_GPU").value_or(1) > 1)
    return DeviceView::shared;
  // With too few GPUs and no binding, Slurm shows every task the same ones.
  const bool too_few = launcher_variable("SLURM_GPUS_ON_NODE").value_or(local_size) < local_size;
  if (too_few && !os::variable("SLURM_GPUS_PER_TASK"))
    return DeviceView::shared;
  const bool names_one = std::ranges::any_of(device_masks, [](const char* mask) {
    const auto devices = os::variable(mask);
    return devices && devices->find(',') == std::string::npos;
  });
  return names_one || slurm_binds_gpus() ? DeviceView::own : DeviceView::shared;
}

std::optional<Rank> rank_from(const char* global, const char* size, const char* local,
                              std::optional<std::size_t> local_size) {
  const auto place = launcher_variable(local);
  if (!place)
    return std::nullopt;
  Rank rank{.global = launcher_variable(global).value_or(*place),
            .local = *place,
            .local_size = std::max(local_size.value_or(1), *place + 1)};
  // PALS may not give the size. Where the two ranks differ, there is another node.
  rank.size =
      std::max({launcher_variable(size).value_or(rank.local_size + (rank.global == rank.local ? 0 : 1)),
                rank.global + 1, rank.local_size});
  rank.view = device_view(rank.local_size);
  return rank;
}

}  // namespace

std::optional<Rank> launcher_rank() {
  if (os::variable(no_rank_variable))
    return std::nullopt;
  // MPI comes first: inside a Slurm job its ranks inherit the variables of the daemon that srun started.
  if (auto rank = rank_from("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
                            launcher_variable("OMPI_COMM_WORLD_LOCAL_SIZE")))
    return rank;
  if (auto rank = rank_from("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", launcher_variable("MPI_LOCALNRANKS")))
    return rank;
  // Flux too may run within a Slurm step. It does not count a node's tasks, but shares them out evenly.
  const std::size_t flux_nodes = std::max<std::size_t>(launcher_variable("FLUX_JOB_NNODES").value_or(1), 1);
  if (auto rank = rank_from("FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID",
                            divide_up(launcher_variable("FLUX_JOB_SIZE").value_or(1), flux_nodes)))
    return rank;
  // A batch script has a task's variables but no step. The shell of salloc has a reserved step number.
  constexpr std::size_t first_reserved_step = 0xFFFFFFF0;
  if (launcher_variable("SLURM_STEP_ID").value_or(first_reserved_step) < first_reserved_step)
    return rank_from("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", slurm_tasks_here());
  // Last, because on a Cray the other launchers set some of its variables.
  return rank_from("PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_RANKID", launcher_variable("PALS_LOCAL_SIZE"));
}

std::string place_on_host(const DeviceInfo& device) {
  std::string place;
  for (const char* mask : device_masks)
    if (const auto devices = os::variable(mask);
        devices && devices->find_first_not_of("0123456789.,") == std::string::npos)
      place += *devices + "/";  // Not one that holds a UUID.
  return place + std::to_string(device.index);
}

DeviceInfo device_for_rank(const std::vector<DeviceInfo>& candidates, const Rank& rank) {
  if (rank.local_size <= candidates.size())
    return candidates.at(rank.local);
  if (rank.view == DeviceView::own && !candidates.empty())
    return candidates[rank.local % candidates.size()];
  throw InputError(
      fmt::format("{} ranks run on {} but only {} there to measure; start one rank for each device, as with "
                  "'srun --ntasks-per-node={}' or 'mpirun -N {}'",
                  rank.local_size, os::host_name(),
                  candidates.size() == 1 ? "1 device is" : fmt::format("{} devices are", candidates.size()),
                  candidates.size(), candidates.size()));
}

std::filesystem::path expand_output(std::string_view pattern, const DeviceInfo& device,
                                    const std::optional<Rank>& rank) {
  const Rank self = rank.value_or(Rank{});
  const bool own_device = self.view == DeviceView::own && self.local_size > 1;
  std::string path;
  std::string used;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      path += pattern[i];
      continue;
    }
    used += ++i < pattern.size() ? pattern[i] : ' ';
    switch (used.back()) {
      case 'h': path += os::host_name(); break;
      case 'd': path += std::to_string(own_device ? self.local : device.index); break;
      case 'r': path += std::to_string(self.global); break;
      case '%': path += '%'; break;
      default:
        throw InputError(fmt::format(
            "-o '{}': after % comes h (host), d (device) or r (rank); write %% for a percent sign", pattern));
    }
  }
  const auto has = [&](char letter) { return used.find(letter) != std::string::npos; };
  const bool distinct =
      has('r') || ((self.local_size == 1 || has('d')) && (self.size == self.local_size || has('h')));
  if (!distinct)
    throw InputError(fmt::format(
        "-o '{}' would be one file for several ranks; put %r, or %h and %d, in the name", pattern));
  return path;
}

}  // namespace clsweep
