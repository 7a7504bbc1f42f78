#pragma once
// One call of a kernel on disk: its sources, its arguments, and its buffers and images before and after.

#include "intercept/contents.hpp"
#include "intercept/store.hpp"

namespace clsweep::preload {

// Both steps wait for the device, and throw NotSaved.
class Snapshot {
 public:
  // Before the call is enqueued.
  Snapshot(const Outbox& outbox, Waiting& waiting, Store& store, const Launch& launch,
           const std::vector<Argument>& arguments);
  // After it has ended.
  void complete(std::uint64_t nanoseconds);

 private:
  Json describe(std::size_t index, const Argument& argument);
  [[nodiscard]] Data data_of(std::size_t index) const;
  // The data as it is now, from the store if that has it.
  [[nodiscard]] Store::Shared stored(std::size_t index) const;
  void link(const StoredData& data, const std::string& file);

  cl_command_queue queue_;
  Waiting& waiting_;
  Store& store_;
  std::map<std::size_t, Contents> distinct_;  // By the first argument that is it.
  std::set<std::size_t> overlapping_;
  std::map<std::size_t, Store::Shared> inputs_;
  std::vector<Store::Shared> outputs_;
  CallFolder folder_;
  Json description_;
};

}  // namespace clsweep::preload
