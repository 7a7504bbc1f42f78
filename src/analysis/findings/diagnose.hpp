#pragma once

// The rules that name a kernel's limit. docs/slow-kernels.md explains them.

#include <optional>
#include <string>
#include <vector>

#include "analysis/findings/diagnosis.hpp"
#include "device/device_info.hpp"
#include "point/traffic.hpp"

namespace clsweep {

struct Ceiling {
  std::string kernel;
  Gbps bandwidth;
  bool is_cached = false;
};

struct KernelEvidence {
  LaunchTraffic traffic;
  Workgroups groups;
  GroupSize group_size;
  Seconds time{};
  bool is_cached = false;
  std::optional<Ceiling> ceiling;
  // What the plainest form of the ceiling's kernel takes for as many bytes, with this launch.
  std::optional<Seconds> plain_time;
};

struct DiagnosedLaunch {
  Diagnosis diagnosis;  // The rules leave its `pattern` to be measured.
  Bytes used;
  std::vector<AccessCount> accesses;
  Bytes blamed_array;  // As much of it as is fetched.
};

// Whether these would change the diagnosis, so that they are worth measuring.
bool needs_ceiling(const KernelEvidence& evidence);
bool needs_plain_time(const KernelEvidence& evidence, const DeviceInfo& device);

DiagnosedLaunch diagnose(const KernelEvidence& evidence, const DeviceInfo& device);

}  // namespace clsweep
