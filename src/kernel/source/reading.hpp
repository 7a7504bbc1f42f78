// All that Clang's syntax tree says of one kernel, as plain values.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/source/clang.hpp"
#include "kernel/source/data_flow.hpp"
#include "kernel/spec/signature.hpp"

namespace clsweep {

// A pointer parameter, an image, or a variable in local memory. ArraySet counts them in this order.
struct ArrayUse {
  std::string name;
  Space space = Space::global;
  std::optional<std::size_t> parameter;
  Bytes size;              // Of a variable.
  Bytes element{1};        // What an index counts.
  Bytes narrowest_access;  // As far as types tell. Zero if there is no access.
  bool may_be_read = false;
  bool may_be_written = false;
  bool is_image = false;
  bool is_indexed_by_group = false;  // Every store goes to the group's own index.
};

// An access in the source.
struct Site {
  SourceLine line;
  ArraySet arrays = 0;
  bool data_decides_on_it = false;  // Whether it happens depends on what an array holds.
  bool follows_launch = false;      // Its address does, or whether it happens.
  std::string text;
  AccessKind kind = AccessKind::load;
  bool is_indexed = false;  // What an array holds moves its address.
};

// How the launch enters the kernel. docs/capture.md gives the rules that rest on this.
struct LaunchUse {
  std::size_t dimensions = 1;
  bool asks_for_its_size = false;  // How many work-items or groups there are.
  bool sees_its_group = false;
  // Every access lies in a task: a stretch of statements whose work follows from a few indices alone.
  bool has_tasks = false;
  // In a reduction, the launch decides which work-item takes a term and nothing about the term.
  bool may_fold = false;
  ArraySet irregular = 0;  // What arrays hold decides where or whether these are accessed.
  // With atomics and fences, or within sub-groups, it may order accesses in ways that no shadow sees.
  bool orders_groups = false;
  bool orders_sub_groups = false;
};

struct KernelReading {
  std::vector<Parameter> parameters;
  std::vector<ArrayUse> arrays;
  std::vector<Site> sites;
  ArraySet steering = 0;  // Their contents move an address, end a loop, or are a mask.
  LaunchUse launch;
  std::vector<std::size_t> bounds;  // The integer parameters that an index of the launch is compared with.
  // The kernel alone, with each access reported to cl/observe.cl, and that file.
  std::string copy;
  std::string copy_options;
};

// All of these throw NotObserved.
std::vector<std::string> kernels_in(const ParsedSource& source);
KernelReading read_kernel(const ParsedSource& source, const std::string& entry);

}  // namespace clsweep
