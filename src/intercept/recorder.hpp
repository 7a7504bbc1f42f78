#pragma once
// Counts and times a process's calls of kernels, and decides which of them to save. Any thread may use it.

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "intercept/snapshot.hpp"

namespace clsweep::preload {

// While a program's callback runs, its thread must not wait for the device.
inline thread_local bool in_callback = false;

class Recorder {
 public:
  // Null outside `capture`. A forked child gets one of its own.
  static Recorder* get();

  void queue_made(cl_command_queue queue, bool profiling_added);
  [[nodiscard]] bool added_profiling(cl_command_queue queue);
  void buffer_made(cl_mem buffer);
  void program_built(cl_program program);
  void kernel_made(cl_kernel kernel, cl_kernel original = nullptr);
  void argument_set(cl_kernel kernel, cl_uint index, std::size_t size, const void* value);
  void pointer_set(cl_kernel kernel, std::optional<cl_uint> index);

  // `enqueue` is called exactly once, with the place for its event.
  cl_int launch(const Call& call, cl_event* event, const std::function<cl_int(cl_event*)>& enqueue);
  // Takes the times of the calls that have ended.
  void collect();
  void collect_after_wait();

  // While one is open, waiting for the device could wait for the very thread that does so.
  std::atomic<long> open_user_events = 0;

 private:
  using Nanoseconds = std::uint64_t;

  // A kernel function of one source and set of options, on one device.
  struct Function {  // NOLINT(bugprone-exception-escape): a null Json allocates nothing.
    Json identity;
    bool wanted = false;
    std::map<Range, capture::spool::Tally*> tallies;
    Nanoseconds total = 0;

    std::unique_ptr<Snapshot> saved;
    std::size_t saved_signature = 0;
    std::map<std::size_t, std::unique_ptr<Snapshot>> others;  // By signature. Advice must hold for them too.
    Nanoseconds saved_time = 0;
    std::size_t slowest_signature = 0;
    Nanoseconds slowest_time = 0;
    Nanoseconds latest_time = 0;
    double most_work_items = 0;
    double most_bytes = 0;
    std::set<std::size_t> guessed;  // Signatures.
    unsigned retries = 0;
    bool saving = false;
    bool lacks_room = false;
    std::string reason;
  };

  struct KernelObject {
    std::vector<Argument> arguments;
    bool uses_pointers = false;
    cl_device_id device = nullptr;
    Function* function = nullptr;
  };

  struct Pending {
    cl_event event;
    Function* function;
    capture::spool::Tally* tally;
    std::size_t signature;  // A hash of the range, the values and the buffers' sizes.
  };

  explicit Recorder(const Outbox& outbox) : outbox_(outbox) {}
  Function& function_of(const Call& call, KernelObject& kernel);
  capture::spool::Tally* tally_of(Function& function, const Range& range);
  bool worth_saving(Function& function, const Call& call, const KernelObject& kernel, std::size_t signature);
  bool make_room_for(const Function& function);
  void keep_if_heaviest(const Pending& pending, const Range& range, std::unique_ptr<Snapshot> snapshot);
  void give_reason(Function& function, const std::exception& failure);

  const Outbox& outbox_;
  // Never held while waiting for the device. A driver may call the program back from within our calls.
  std::recursive_mutex mutex_;
  std::unordered_map<cl_program, std::map<cl_device_id, std::size_t>> source_hashes_;
  std::unordered_map<cl_kernel, KernelObject> kernels_;
  std::map<std::tuple<std::string, std::size_t, cl_device_id>, Function> functions_;
  std::map<cl_command_queue, std::deque<Pending>> pending_;
  std::set<cl_command_queue> profiled_for_us_;
  bool collecting_ = false;
  // Drivers' threads take this one, so no OpenCL call is made under it.
  std::mutex buffers_mutex_;
  struct Buffer {
    std::size_t size = 0;
    int generations =
        0;  // NVIDIA's driver reuses a handle before it reports the end of the last buffer there.
  };
  std::unordered_map<cl_mem, Buffer> buffers_;
};

}  // namespace clsweep::preload
