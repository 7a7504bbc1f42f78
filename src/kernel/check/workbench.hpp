// An opened device, with all that has been built, read and observed on it.
#pragma once

#include "kernel/check/observer.hpp"

namespace clsweep {

struct Workbench {
  // Throws DeviceError.
  explicit Workbench(const DeviceInfo& device) : context(device) {}
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;
  ~Workbench() = default;

  Context context;
  SupportPrograms supports{context};
  Observer observer{context};
};

}  // namespace clsweep
