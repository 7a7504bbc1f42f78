#pragma once
// The two sides of an offloading decision, and their measuring. Timing is by the host's clock alone: it is
// what a program waits for, and some drivers' event times are false. So every function of a side returns only
// when its work is done.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "device/device_info.hpp"
#include "device/faults.hpp"
#include "device/watchdog.hpp"
#include "measure/random_word.hpp"
#include "studies/offload/model.hpp"

namespace clsweep::offload {

enum class Cores { one, all };

// A job's arrays in ordinary host memory, and native code that does the job.
class HostWork {
 public:
  virtual ~HostWork() = default;

  // Writes new random values to every array, outputs included.
  virtual void fill(Seed seed) = 0;
  // Numbered as by `arrays_of`.
  virtual std::span<std::byte> array(std::size_t index) = 0;
  // Returns Jacobi's largest change, and zero for the other workloads.
  virtual float call(Cores cores) = 0;
  // Room for the device's result, which `fill` leaves alone.
  virtual std::span<std::byte> answer() = 0;
  // The elements of `answer` that differ from the host's own result by more than rounding explains.
  virtual Elements mismatches() = 0;
};

// A job's arrays on the device. Creating it allocates them, and destroying it releases them.
class DeviceWork {
 public:
  virtual ~DeviceWork() = default;

  // Writes to every page, because drivers allocate only then.
  virtual void touch() = 0;
  virtual void upload(std::size_t index, std::span<const std::byte> data) = 0;
  virtual void download_result(std::span<std::byte> data) = 0;
  // As HostWork::call. Only Jacobi has schemes.
  virtual float call(Scheme scheme) = 0;
  // Parts of a call: a launch with nothing to do; the kernel without the reduction's later steps; one of
  // those.
  virtual void launch_empty() = 0;
  virtual void first_pass() = 0;
  virtual void reduction_step(ReductionStep step) = 0;
};

// Whether a build may be answered from the driver's cache on disk.
enum class BuildCache { use, bypass };

// A context on the device. Failures are Faults.
class Session {
 public:
  virtual ~Session() = default;

  // Comes first. Includes an empty launch of each kernel, because some drivers finish compiling only then.
  virtual void build(Workload workload, BuildCache cache) = 0;
  virtual std::unique_ptr<DeviceWork> allocate(Dims dims) = 0;
  // Null if the device has no such memory.
  virtual std::unique_ptr<Link> link(HostMemory memory, Bytes size) = 0;
};

using OpenSession = std::function<std::unique_ptr<Session>()>;

// What "all cores" means: OpenMP's number of threads.
std::uint64_t thread_count();

// The baseline that a device must beat. The arrays are untouched until `fill`, in which each thread writes
// the part that it will work on.
std::unique_ptr<HostWork> make_work(Workload workload, Dims dims);

// Throws DeviceError.
std::unique_ptr<Session> open_session(const DeviceInfo& device, Watchdog& watchdog);

// The whole job from the opening of the context to its release, of which a resident job counts only the
// calls. The result is checked, off the clock. Throws Mismatch.
PhaseTimes run_job(const Job& job, HostWork& host, const OpenSession& open);

using ShowProgress = std::function<void(Share done, std::string_view label)>;

// The parts of a job, each timed apart, from which its time is predicted.
// Fills in the survey's cold build, transfers, sizes, one-core time and reduction. `sizes` ascend, and hold
// the job's own. Throws Mismatch.
void measure_parts(Survey& survey, std::span<const Dims> sizes, Session& session, const ShowProgress& show);

// The median of each phase.
PhaseTimes median_phases(std::span<const PhaseTimes> samples);

}  // namespace clsweep::offload
