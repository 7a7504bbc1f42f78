#pragma once
// The table of the OpenCL functions that this library stands in for.

#include <atomic>

namespace clsweep::preload {

struct Hook {
  const char* name;
  void* ours;
  std::atomic<void*>* real;
};

// Null if we do not stand in for it.
const Hook* hook_named(const char* name);

}  // namespace clsweep::preload
