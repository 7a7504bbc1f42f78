#pragma once
// Without a cache of kernels, NVIDIA's driver takes 1.5 s longer to open a context than with an empty one.

#include <optional>

#include "base/files.hpp"
#include "base/os/os.hpp"

namespace clsweep {

// Stands in where the user's cache is turned off or cannot be written. It starts empty and goes with this
// object, so every kernel is still compiled afresh and nothing is kept.
class StandInKernelCache {
 public:
  StandInKernelCache();

  // For a process that opens a device. None where the user's own cache serves.
  [[nodiscard]] os::Variables variables() const;

 private:
  std::optional<TemporaryFolder> folder_;
};

}  // namespace clsweep
