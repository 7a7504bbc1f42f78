#include "intercept/recorder.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace clsweep::preload {
namespace {

// Saving a call costs far more than the call, so each kind of reason to save another is limited.
constexpr double clearly_more = 1.5;
constexpr std::size_t most_guesses = 4;
constexpr unsigned most_retries = 4;

std::atomic<Recorder*> current_recorder{nullptr};

std::size_t signature_of(const Range& range, const std::vector<Argument>& arguments) {
  std::size_t hash = 0;
  const auto mix = [&](std::size_t part) { hash = (hash ^ part) * 0x100000001b3 + 1; };
  std::ranges::for_each(range.global, mix);
  std::ranges::for_each(range.local, mix);
  for (const Argument& argument : arguments)
    mix(argument.kind == Argument::Kind::value ? std::hash<std::string>{}(argument.value) : argument.size);
  return hash;
}

std::optional<std::uint64_t> duration_of(cl_event event) {
  const auto start =
      info<cl_ulong>(REAL(clGetEventProfilingInfo), event, cl_profiling_info{CL_PROFILING_COMMAND_START});
  const auto end =
      info<cl_ulong>(REAL(clGetEventProfilingInfo), event, cl_profiling_info{CL_PROFILING_COMMAND_END});
  return start != 0 && end >= start ? std::optional{end - start} : std::nullopt;
}

Json with_range(Json description, const Range& range) {
  description["global"] = range.global;
  description["local"] = range.local;
  return description;
}

}  // namespace

Recorder* Recorder::get() {
  Recorder* recorder = current_recorder;
  if (recorder != nullptr || Outbox::get() == nullptr)
    return recorder;
  // The parent's recorder is abandoned, with its locks, events and folders.
  [[maybe_unused]] static const int once =
      pthread_atfork(nullptr, nullptr, [] { current_recorder = nullptr; });
  std::unique_ptr<Recorder> made{new Recorder{*Outbox::get()}};
  return current_recorder.compare_exchange_strong(recorder, made.get()) ? made.release() : recorder;
}

void Recorder::queue_made(cl_command_queue queue, bool profiling_added) {
  const std::lock_guard lock{mutex_};
  profiled_for_us_.erase(queue);
  if (profiling_added)
    profiled_for_us_.insert(queue);
}

bool Recorder::added_profiling(cl_command_queue queue) {
  const std::lock_guard lock{mutex_};
  return profiled_for_us_.contains(queue);
}

void Recorder::buffer_made(cl_mem buffer) {
  const auto size = info<std::size_t>(REAL(clGetMemObjectInfo), buffer, cl_mem_info{CL_MEM_SIZE});
  const auto forget = [](cl_mem gone, void* self) {
    auto& recorder = *static_cast<Recorder*>(self);
    const std::lock_guard lock{recorder.buffers_mutex_};
    if (--recorder.buffers_[gone].generations <= 0)
      recorder.buffers_.erase(gone);
  };
  REAL(clSetMemObjectDestructorCallback)(buffer, forget, this);
  const std::lock_guard lock{buffers_mutex_};
  buffers_[buffer].size = size;
  ++buffers_[buffer].generations;
}

void Recorder::program_built(cl_program program) {
  const std::lock_guard lock{mutex_};
  source_hashes_.erase(program);
}

void Recorder::kernel_made(cl_kernel kernel, cl_kernel original) {
  const auto count = info<cl_uint>(REAL(clGetKernelInfo), kernel, cl_kernel_info{CL_KERNEL_NUM_ARGS});
  const std::lock_guard lock{mutex_};
  kernels_[kernel] = original != nullptr ? kernels_[original] : KernelObject{std::vector<Argument>(count)};
}

void Recorder::argument_set(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  Argument argument{value != nullptr ? Argument::Kind::value : Argument::Kind::local, size};
  if (value != nullptr)
    argument.value.assign(static_cast<const char*>(value), size);
  if (value != nullptr && size == sizeof(void*)) {
    std::memcpy(&argument.buffer, value, size);
    const std::lock_guard lock{buffers_mutex_};
    if (const auto found = buffers_.find(argument.buffer); found != buffers_.end())
      argument = {Argument::Kind::buffer, found->second.size, {}, found->first};
  }
  const std::lock_guard lock{mutex_};
  kernels_[kernel].arguments.at(index) = std::move(argument);
}

void Recorder::pointer_set(cl_kernel kernel, std::optional<cl_uint> index) {
  const std::lock_guard lock{mutex_};
  if (index)
    kernels_[kernel].arguments.at(*index) = {Argument::Kind::shared_virtual};
  else
    kernels_[kernel].uses_pointers = true;
}

Recorder::Function& Recorder::function_of(const Call& call, KernelObject& kernel) {
  auto* device =
      info<cl_device_id>(REAL(clGetCommandQueueInfo), call.queue, cl_command_queue_info{CL_QUEUE_DEVICE});
  if (kernel.function != nullptr && kernel.device == device)
    return *kernel.function;
  auto* program = info<cl_program>(REAL(clGetKernelInfo), call.kernel, cl_kernel_info{CL_KERNEL_PROGRAM});
  const auto [hash, unseen] = source_hashes_[program].try_emplace(device);
  if (unseen)
    hash->second = std::hash<std::string>{}(
        info_text(REAL(clGetProgramInfo), program, cl_program_info{CL_PROGRAM_SOURCE}) +
        info_text(REAL(clGetProgramBuildInfo), program, device,
                  cl_program_build_info{CL_PROGRAM_BUILD_OPTIONS}));
  const std::string name =
      info_text(REAL(clGetKernelInfo), call.kernel, cl_kernel_info{CL_KERNEL_FUNCTION_NAME});
  if (name.empty() || device == nullptr)
    throw std::invalid_argument("the driver will refuse this call");
  Function& function = functions_[{name, hash->second, device}];
  if (function.identity.is_null()) {
    auto* platform = info<cl_platform_id>(REAL(clGetDeviceInfo), device, cl_device_info{CL_DEVICE_PLATFORM});
    function.identity = {
        {"kernel", name},
        {"source", hash->second},
        {"device", info_text(REAL(clGetDeviceInfo), device, cl_device_info{CL_DEVICE_NAME})},
        {"platform", info_text(REAL(clGetPlatformInfo), platform, cl_platform_info{CL_PLATFORM_NAME})},
        {"driver", info_text(REAL(clGetDeviceInfo), device, cl_device_info{CL_DRIVER_VERSION})}};
    function.wanted = outbox_.wants_saved(name);
  }
  kernel.device = device;
  return *(kernel.function = &function);
}

capture::spool::Tally* Recorder::tally_of(Function& function, const Range& range) {
  const bool own_slot =
      function.tallies.size() < capture::spool::most_shapes || function.tallies.contains(range);
  const auto [entry, unseen] = function.tallies.try_emplace(own_slot ? range : Range{});
  if (unseen)
    entry->second = outbox_.new_tally(with_range(function.identity, entry->first));
  return entry->second;
}

// A lighter kernel's call gives way, but only to a kernel that has taken clearly more time.
bool Recorder::make_room_for(const Function& function) {
  Function* lightest = nullptr;
  for (auto& [key, other] : functions_)
    if (other.saved && !other.saving && (lightest == nullptr || other.total < lightest->total))
      lightest = &other;
  if (lightest == nullptr || lightest->total * 2 >= function.total)
    return false;
  lightest->saved.reset();
  lightest->others.clear();
  lightest->lacks_room = true;
  give_reason(*lightest, NoRoom{"its data gave way to a heavier kernel's; raise --max-size"});
  return true;
}

// A call's inputs must be saved before its time is known, so this goes by its size and by the calls so far.
bool Recorder::worth_saving(Function& function, const Call& call, const KernelObject& kernel,
                            std::size_t signature) {
  if (!function.wanted || function.saving)
    return false;
  if (kernel.uses_pointers)
    throw NotSaved("it uses shared virtual memory");
  if (open_user_events > 0 || in_callback)
    throw NotSaved("it was launched from a callback or with a user event open, where waiting is unsafe");
  double work_items = 1;
  double bytes = 0;
  for (const std::size_t side : call.range.global)
    work_items *= static_cast<double>(std::max<std::size_t>(side, 1));
  for (const Argument& argument : kernel.arguments)
    bytes += static_cast<double>(argument.size);
  const bool larger =
      work_items > function.most_work_items * clearly_more || bytes > function.most_bytes * clearly_more;
  const bool guess = function.guessed.size() < most_guesses && function.guessed.insert(signature).second;
  if (larger) {
    function.most_work_items = std::max(function.most_work_items, work_items);
    function.most_bytes = std::max(function.most_bytes, bytes);
  }
  if (larger || guess)
    return true;
  if (!function.saved)
    return function.lacks_room && function.retries < most_retries && make_room_for(function) &&
           ++function.retries > 0;
  const bool known_slower = signature == function.slowest_signature &&
                            signature != function.saved_signature &&
                            function.slowest_time > function.saved_time * 2;
  // Each retry needs twice the evidence, so that a call which keeps growing is followed a long way.
  const bool grown = function.latest_time > function.saved_time * (4U << function.retries);
  return (known_slower || grown) && function.retries < most_retries && ++function.retries > 0;
}

void Recorder::give_reason(Function& function, const std::exception& failure) {
  const std::lock_guard lock{mutex_};
  if (function.reason == failure.what())
    return;
  function.reason = failure.what();
  Json line = function.identity;
  line["reason"] = function.reason;
  outbox_.note(line);
}

void Recorder::keep_if_heaviest(const Pending& pending, const Range& range,
                                std::unique_ptr<Snapshot> snapshot) {
  Function& function = *pending.function;
  if (REAL(clWaitForEvents)(1, &pending.event) != CL_SUCCESS)
    throw NotSaved("its launch failed");
  const Nanoseconds time = duration_of(pending.event).value_or(0);
  // Other calls may take only a part of the room, which a heavier one may need.
  const auto is_wanted_too = [&](std::size_t signature) {
    return signature != function.saved_signature && !function.others.contains(signature) &&
           function.others.size() + 1 < most_guesses && outbox_.ledger->saved_bytes < outbox_.most_bytes / 2;
  };
  const auto is_heaviest = [&] { return !function.saved || time > function.saved_time; };
  if (const std::lock_guard lock{mutex_}; !is_heaviest() && !is_wanted_too(pending.signature))
    return;
  Json facts = with_range(function.identity, range);
  facts["nanoseconds"] = time;
  snapshot->complete(facts);
  const std::lock_guard lock{mutex_};
  std::size_t signature = pending.signature;
  if (is_heaviest()) {
    function.saved.swap(snapshot);
    std::swap(function.saved_signature, signature);
    function.saved_time = time;
  }
  if (snapshot && is_wanted_too(signature))
    function.others[signature] = std::move(snapshot);
}

cl_int Recorder::launch(const Call& call, cl_event* event, const std::function<cl_int(cl_event*)>& enqueue) {
  Pending pending{};
  std::unique_ptr<Snapshot> snapshot;
  bool saving = false;
  // No failure of ours may reach the program.
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const std::exception& failure) {
      const std::lock_guard lock{mutex_};
      if (pending.function != nullptr) {
        pending.function->lacks_room = dynamic_cast<const NoRoom*>(&failure) != nullptr;
        give_reason(*pending.function, failure);
      }
    }
  };
  attempt([&] {
    std::unique_lock lock{mutex_};
    KernelObject& kernel = kernels_[call.kernel];
    pending.function = &function_of(call, kernel);
    pending.signature = signature_of(call.range, kernel.arguments);
    if (!worth_saving(*pending.function, call, kernel, pending.signature))
      return;
    saving = pending.function->saving = true;
    std::vector<Argument> arguments = kernel.arguments;
    lock.unlock();
    snapshot = std::make_unique<Snapshot>(outbox_, call, std::move(arguments));
  });
  if (pending.function == nullptr)
    return enqueue(event);

  const cl_int status = enqueue(&pending.event);
  if (status == CL_SUCCESS && event != nullptr)
    REAL(clRetainEvent)(*event = pending.event);
  if (status == CL_SUCCESS && snapshot)
    attempt([&] { keep_if_heaviest(pending, call.range, std::move(snapshot)); });
  attempt([&] {
    const std::lock_guard lock{mutex_};
    if (saving)
      pending.function->saving = false;
    if (status != CL_SUCCESS)
      return;
    pending.tally = tally_of(*pending.function, call.range);
    if (pending.tally != nullptr)
      ++pending.tally->calls;
    else
      ++outbox_.ledger->unlisted_calls;
    pending_[call.queue].push_back(pending);
  });
  // Registered this late, it runs before the driver's own clean-up.
  [[maybe_unused]] static const int once = std::atexit([] { get()->collect(); });
  collect();
  return status;
}

void Recorder::collect_after_wait() {
  constexpr std::uint64_t calls_of_a_loop = 64;
  const std::lock_guard lock{mutex_};
  // The device idles now. In a loop the next launch takes this time at no cost, and a kill loses one of many.
  if (pending_.size() == 1)
    if (const auto& calls = pending_.begin()->second;
        calls.size() == 1 && calls.front().tally != nullptr && calls.front().tally->calls > calls_of_a_loop)
      return;
  collect();
}

void Recorder::collect() {
  const std::lock_guard lock{mutex_};
  if (std::exchange(collecting_, true))
    return;
  for (auto& [queue, calls] : pending_) {
    for (; !calls.empty(); calls.pop_front()) {
      const auto [event, function, tally, signature] = calls.front();
      if (info<cl_int>(REAL(clGetEventInfo), event, cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS}) >
          CL_COMPLETE)
        break;
      const auto time = duration_of(event);
      REAL(clReleaseEvent)(event);
      if (!time || tally == nullptr)
        continue;
      ++tally->timed_calls;
      tally->nanoseconds += *time;
      tally->longest = std::max(tally->longest, *time);
      function->total += function->latest_time = *time;
      if (*time > function->slowest_time) {
        function->slowest_time = *time;
        function->slowest_signature = signature;
      }
    }
  }
  std::erase_if(pending_, [](const auto& entry) { return entry.second.empty(); });
  collecting_ = false;
}

}  // namespace clsweep::preload
