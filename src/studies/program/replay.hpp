#pragma once
// A saved call on a device, with buffers whose bytes the caller decides. Calls throw the faults of
// faults.hpp.

#include <memory>

#include "device/device_info.hpp"
#include "kernel/spec/signature.hpp"
#include "studies/program/recording.hpp"

namespace clsweep::capture {

// The bytes of local memory that an argument gets in a group of this size. Too little can go unnoticed in any
// check, so it grows with the group and never shrinks.
inline Bytes local_memory_for(Bytes captured, GroupSize captured_size, GroupSize size) {
  return std::max(captured, Bytes{divide_up(captured.value * size.value, captured_size.value)});
}

inline Workgroups groups_in(const CapturedLaunch& launch) {
  return Workgroups{launch.groups[0] * launch.groups[1] * launch.groups[2]};
}

struct ReplayFacts {
  std::string source;  // With its headers in it.
  std::string options;
  Signature signature;
  CapturedLaunch launch;      // Where the driver chose the groups, those that it gives a trivial kernel.
  bool has_own_local_arrays;  // Declared in the source, so sized for some group.
};

class Replay {
 public:
  virtual ~Replay() = default;

  [[nodiscard]] virtual const ReplayFacts& facts() const = 0;
  // A write from 0 makes the buffer larger if need be.
  virtual void write(std::size_t buffer, std::string_view bytes, Bytes offset = {}) = 0;
  virtual std::string_view read(std::size_t buffer, Bytes size) = 0;  // Valid until that buffer's next read.
  // Nothing if the driver refuses the launch, or it writes past the end of a buffer.
  virtual std::optional<Seconds> run(const CapturedLaunch& launch) = 0;
};

// Throws an InputError, which says why, for a call that no descriptor can hold.
std::unique_ptr<Replay> open_replay(const SavedCall& call, const DeviceInfo& device);

}  // namespace clsweep::capture
