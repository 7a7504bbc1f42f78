#pragma once
// What a sweep needs of a device. Calls throw the faults of faults.hpp.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "measure/faults.hpp"
#include "plan/kernel.hpp"

namespace clsweep::measure {

// The part of every array that one launch covers.
struct Window {
  Elements first;
  Elements count;
};

// Launches that were queued together and then waited for.
struct Batch {
  std::vector<Seconds> events;  // As the driver timed each one, which may be nonsense.
  Seconds host{};               // From queueing the first to the end of the last.
};

struct Check {
  std::optional<std::string> problem;
  Batch launch;  // The one that was checked.
};

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;

  // Compiles all that the variant needs, and allocates nothing.
  virtual void compile(const plan::Kernel& kernel, const Variant& variant) = 0;

  // Makes the point the one that `launch` and `check` run, with its arrays allocated and filled.
  // The kernel must outlive those calls.
  virtual void select(const plan::Kernel& kernel, const Point& point) = 0;
  virtual Batch launch(std::span<const Window> windows) = 0;
  // Spoils the window's output, launches, and checks it. Only this window is touched.
  virtual Check check(Window window) = 0;

  // A kernel that only takes time. With no rounds it is the trivial launch.
  virtual Batch spin(std::uint32_t rounds, std::size_t launches) = 0;

  // Whether power or heat holds the clocks down just now.
  virtual bool throttled() = 0;
};

}  // namespace clsweep::measure
