#pragma once
// The baseline that a device must beat: native, vectorised code on one core or on all of them.

#include <cstdint>
#include <memory>

#include "offload/sides.hpp"

namespace clsweep::offload {

// What "all cores" means: OpenMP's number of threads.
std::uint64_t thread_count();

// The arrays are untouched until `fill`, in which each thread writes the part that it will work on.
std::unique_ptr<HostWork> make_work(Workload workload, Shape shape);

}  // namespace clsweep::offload
