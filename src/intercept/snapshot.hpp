#pragma once
// One call of a kernel on disk: its sources, its arguments, and its buffers and images before and after.

#include "intercept/contents.hpp"

namespace clsweep::preload {

// Both steps wait for the device, and throw NotSaved.
class Snapshot {
 public:
  // Before the call is enqueued.
  Snapshot(const Outbox& outbox, Waiting& waiting, const Launch& launch,
           const std::vector<Argument>& arguments);
  // After it has ended.
  void complete(std::uint64_t nanoseconds);

 private:
  Json describe(std::size_t index, const Argument& argument);
  [[nodiscard]] bool has_changed(std::size_t index) const;
  void save(std::size_t index, const char* extension) const;

  cl_command_queue queue_;
  Waiting& waiting_;
  std::map<std::size_t, Contents> distinct_;  // By the first argument that is it.
  std::set<std::size_t> overlapping_;
  CallFolder folder_;
  Json description_;
};

}  // namespace clsweep::preload
