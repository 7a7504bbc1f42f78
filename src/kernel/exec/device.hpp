#pragma once
// What a sweep needs of a device. Calls throw the faults of faults.hpp.

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "device/event_clock.hpp"
#include "device/faults.hpp"
#include "kernel/spec/geometry.hpp"
#include "point/measurement.hpp"

namespace clsweep {

// The part of every array that one launch covers.
struct Window {
  Elements first;
  Elements count;
  friend bool operator==(const Window&, const Window&) = default;
};

struct Check {
  std::optional<std::string> problem;
  Batch launch;  // The one that was checked.
  // How far the check vouches for a user's kernel and its count of bytes.
  Flags flags;
  std::string note;
  Resources resources;
  std::optional<HoldsFor> holds_for;
  std::vector<std::string> warnings;  // Of the note, what the user must not miss.
};

// A user's kernel is observed at the trusted launch of each variant. `close` observes this launch too.
enum class Scrutiny { usual, close };

struct Workbench;

class Device : public Spinner {
 public:
  // Compiles all that the variant needs, and allocates nothing.
  virtual void compile(const Kernel& kernel, const Variant& variant) = 0;

  // May start building for the point in the background.
  virtual void build_ahead(const Kernel& /*kernel*/, const Point& /*point*/) {}
  // What has not begun is built when it is needed.
  virtual void stop_building_ahead() {}

  // Makes the point the one that `launch` and `check` run, with its arrays allocated and filled.
  // The kernel must outlive those calls.
  virtual void select(const Kernel& kernel, const Point& point) = 0;
  virtual Batch launch(std::span<const Window> windows) = 0;
  // A call for each window, as a program makes them, by the host's clock. `method` is one that times calls.
  virtual Seconds call(std::span<const Window> windows, Method method) = 0;
  // Poisons the window's output, launches, and checks it. Only this window is touched.
  virtual Check check(Window window, Scrutiny scrutiny) = 0;
  // Of the selected point, where its kernel has been observed.
  [[nodiscard]] virtual std::optional<ByteCount> byte_count() const { return std::nullopt; }
  // The same, access by access. That may take an observed launch.
  virtual std::optional<LaunchTraffic> observed_traffic() { return std::nullopt; }

  // For other work between two points. The selected one and its arrays are given up. Null if it is simulated.
  virtual Workbench* lend() { return nullptr; }

  // Whether power or heat holds the clocks down just now.
  virtual bool throttled() = 0;
};

// `info` is one of those that `discover` returned. Throws DeviceError.
std::unique_ptr<Device> open_device(const DeviceInfo& info);

}  // namespace clsweep
