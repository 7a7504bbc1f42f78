#pragma once
// One call of a kernel on disk: its source, its arguments, and its buffers before and after.

#include <array>
#include <span>
#include <vector>

#include "intercept/loader.hpp"
#include "intercept/outbox.hpp"

namespace clsweep::preload {

// Unused dimensions are 0, and so is `local` where the driver chooses.
struct Range {
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};
  friend auto operator<=>(const Range&, const Range&) = default;
};

struct Argument {
  enum class Kind { unset, value, buffer, local, shared_virtual };
  Kind kind = Kind::unset;
  std::size_t size = 0;  // Of the value, the buffer or the local memory.
  std::string value;
  cl_mem buffer = nullptr;
};

struct Call {
  cl_command_queue queue;
  cl_kernel kernel;
  Range range;
  bool has_offset;
  std::span<const cl_event> waits;
};

// Both steps wait for the device, and throw NotSaved.
class Snapshot {
 public:
  // Before the call is enqueued.
  Snapshot(const Outbox& outbox, const Call& call, std::vector<Argument> arguments);
  // After it has ended. `facts` are added to its description.
  void complete(const Json& facts);

 private:
  void describe_arguments();
  template <class Take>
  void read(const Argument& argument, const Take& take) const;
  [[nodiscard]] bool has_changed(std::size_t index) const;
  void save(std::size_t index, const char* extension) const;

  cl_command_queue queue_;
  std::vector<Argument> arguments_;
  std::vector<std::size_t> distinct_buffers_;
  std::set<std::size_t> overlapping_;
  CallFolder folder_;
  Json description_;
};

}  // namespace clsweep::preload
