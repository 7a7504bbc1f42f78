#include "intercept/hooks.hpp"

#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <utility>

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>

#include "intercept/overriding.hpp"
#include "intercept/queues.hpp"
#include "intercept/repeats.hpp"
#include "intercept/saving.hpp"
#include "intercept/transfers.hpp"

// Each with the count of its parameters. A row is all that it takes for observers to hear of a function.
#define CLSWEEP_HOOKS(ROW)                                      \
  ROW(clGetExtensionFunctionAddressForPlatform, 2, bookkeeping) \
  ROW(clGetPlatformIDs, 3, startup)                             \
  ROW(clGetPlatformInfo, 5, startup)                            \
  ROW(clGetDeviceIDs, 5, startup)                               \
  ROW(clCreateSubDevices, 5, startup)                           \
  ROW(clCreateContext, 6, startup)                              \
  ROW(clCreateContextFromType, 5, startup)                      \
  ROW(clReleaseContext, 1, startup)                             \
  ROW(clReleaseCommandQueue, 1, startup)                        \
  ROW(clCreateCommandQueue, 4, startup)                         \
  ROW(clCreateCommandQueueWithProperties, 4, startup)           \
  ROW(clCreateCommandQueueWithPropertiesKHR, 4, startup)        \
  ROW(clGetCommandQueueInfo, 5, bookkeeping)                    \
  ROW(clGetEventInfo, 5, bookkeeping)                           \
  ROW(clGetEventProfilingInfo, 5, bookkeeping)                  \
  ROW(clCreateProgramWithSource, 5, build)                      \
  ROW(clCreateProgramWithBinary, 7, build)                      \
  ROW(clCreateProgramWithIL, 4, build)                          \
  ROW(clCreateProgramWithILKHR, 4, build)                       \
  ROW(clCreateProgramWithBuiltInKernels, 5, build)              \
  ROW(clBuildProgram, 6, build)                                 \
  ROW(clCompileProgram, 9, build)                               \
  ROW(clLinkProgram, 9, build)                                  \
  ROW(clGetProgramInfo, 5, build)                               \
  ROW(clCreateKernel, 3, build)                                 \
  ROW(clCreateKernelsInProgram, 4, build)                       \
  ROW(clReleaseKernel, 1, build)                                \
  ROW(clReleaseProgram, 1, build)                               \
  ROW(clCloneKernel, 2, bookkeeping)                            \
  ROW(clCreateBuffer, 5, allocate)                              \
  ROW(clCreateBufferWithProperties, 6, allocate)                \
  ROW(clCreateSubBuffer, 5, allocate)                           \
  ROW(clCreateImage, 6, allocate)                               \
  ROW(clCreateImage2D, 8, allocate)                             \
  ROW(clCreateImage3D, 10, allocate)                            \
  ROW(clCreateImageWithProperties, 7, allocate)                 \
  ROW(clCreateSampler, 5, allocate)                             \
  ROW(clCreateSamplerWithProperties, 3, allocate)               \
  ROW(clRetainMemObject, 1, bookkeeping)                        \
  ROW(clReleaseMemObject, 1, allocate)                          \
  ROW(clSVMAlloc, 4, allocate)                                  \
  ROW(clSVMFree, 2, allocate)                                   \
  ROW(clSetMemObjectDestructorCallback, 3, bookkeeping)         \
  ROW(clSetKernelArg, 4, bookkeeping)                           \
  ROW(clSetKernelArgSVMPointer, 3, bookkeeping)                 \
  ROW(clSetKernelArgMemPointerINTEL, 3, bookkeeping)            \
  ROW(clSetKernelExecInfo, 4, bookkeeping)                      \
  ROW(clCreateUserEvent, 2, bookkeeping)                        \
  ROW(clSetUserEventStatus, 2, enqueue)                         \
  ROW(clReleaseEvent, 1, bookkeeping)                           \
  ROW(clSetEventCallback, 4, bookkeeping)                       \
  ROW(clEnqueueNDRangeKernel, 9, enqueue)                       \
  ROW(clEnqueueTask, 5, enqueue)                                \
  ROW(clEnqueueNativeKernel, 10, enqueue)                       \
  ROW(clEnqueueSVMFree, 8, enqueue)                             \
  ROW(clEnqueueWaitSemaphoresKHR, 7, enqueue)                   \
  ROW(clEnqueueCopyBuffer, 9, enqueue)                          \
  ROW(clEnqueueCopyBufferRect, 13, enqueue)                     \
  ROW(clEnqueueCopyImage, 9, enqueue)                           \
  ROW(clEnqueueCopyImageToBuffer, 9, enqueue)                   \
  ROW(clEnqueueCopyBufferToImage, 9, enqueue)                   \
  ROW(clEnqueueFillBuffer, 9, enqueue)                          \
  ROW(clEnqueueFillImage, 8, enqueue)                           \
  ROW(clEnqueueSVMMemFill, 8, enqueue)                          \
  ROW(clEnqueueMigrateMemObjects, 7, enqueue)                   \
  ROW(clEnqueueUnmapMemObject, 6, enqueue)                      \
  ROW(clEnqueueSVMUnmap, 5, enqueue)                            \
  ROW(clEnqueueMarkerWithWaitList, 4, enqueue)                  \
  ROW(clEnqueueBarrierWithWaitList, 4, enqueue)                 \
  ROW(clFlush, 1, enqueue)                                      \
  ROW(clEnqueueSVMMemcpy, 8, transfer)                          \
  ROW(clEnqueueSVMMap, 8, transfer)                             \
  ROW(clEnqueueWriteBuffer, 9, transfer)                        \
  ROW(clEnqueueWriteBufferRect, 14, transfer)                   \
  ROW(clEnqueueWriteImage, 11, transfer)                        \
  ROW(clEnqueueReadBuffer, 9, transfer)                         \
  ROW(clEnqueueReadBufferRect, 14, transfer)                    \
  ROW(clEnqueueReadImage, 11, transfer)                         \
  ROW(clEnqueueMapBuffer, 10, transfer)                         \
  ROW(clEnqueueMapImage, 12, transfer)                          \
  ROW(clFinish, 1, wait)                                        \
  ROW(clWaitForEvents, 2, wait)

namespace clsweep::preload {
namespace {

// A program that asks for an extension's function gets ours, as it does from dlsym.
struct Extensions {
  static void after(Call<clGetExtensionFunctionAddressForPlatform>& call) {
    const Hook* hook = call.succeeded ? hook_named(std::get<1>(call.arguments)) : nullptr;
    if (hook == nullptr || call.result == hook->ours)
      return;
    // We can pass calls on to only one platform's.
    if (void* known = nullptr;
        hook->real->compare_exchange_strong(known, call.result) || known == call.result)
      call.result = hook->ours;
  }
};

// No failure of ours may reach the program, and neither may our errno.
template <class Step>
void harmless(const Step& step) {
  const int programs_error = errno;
  try {
    step();
  } catch (const std::exception&) {  // The kernel is then missing from the list, or not saved.
  }
  errno = programs_error;
}

template <class Event, class Act>
void notify(Event&, const Act& act) {
  act();
}

// The first observer is the first to hear before `act`, and the last after it. A null one hears nothing.
template <class Event, class Act, class Observer, class... Others>
void notify(Event& event, const Act& act, Observer* observer, Others*... others) {
  if (observer == nullptr)
    return notify(event, act, others...);
  if constexpr (requires { observer->after(event, observer->before(event)); }) {
    std::optional<decltype(observer->before(event))> kept;
    harmless([&] { kept.emplace(observer->before(event)); });
    notify(event, act, others...);
    if (kept)
      harmless([&] { observer->after(event, std::move(*kept)); });
  } else {
    if constexpr (requires { observer->before(event); })
      harmless([&] { observer->before(event); });
    notify(event, act, others...);
    if constexpr (requires { observer->after(event); })
      harmless([&] { observer->after(event); });
  }
}

class Observers {
 public:
  // Null outside `capture`. A forked child gets its own.
  static Observers* get();

  // With --top 0 only the observers that time and count are there: none waits, hashes or saves.
  template <class Event, class Act>
  void around(Event& event, const Act& act) {
    Saving* saving = saving_ ? &*saving_ : nullptr;
    Overriding* overriding = overriding_ ? &*overriding_ : nullptr;
    Hashes* hashes = hashes_ ? &*hashes_ : nullptr;
    notify(event, act, &timeline_, &extensions_, &queues_, &rebuilds_, &reallocations_, &programs_, &kernels_,
           hashes != nullptr ? &waiting_ : nullptr,
           hashes != nullptr || overriding != nullptr ? &arguments_ : nullptr, overriding, saving, hashes,
           &transfers_, &tally_);
  }

  // The rest of a call's time is ours.
  template <class Event, class Ask>
  void in_driver(Event& call, const Ask& ask) {
    Timeline::enter_driver(call);
    if constexpr (CallOf<Event, clFinish>)
      harmless([&] { tally_.collect_while_waiting(std::get<0>(call.arguments)); });
    ask();
    Timeline::leave_driver(call);
  }

  // Exit handlers run in reverse, and a driver registers its own as it loads, and as it first runs a command
  // or a kernel.
  static void watch_exit(std::optional<Spent> command) {
    static constinit std::array<std::atomic<bool>, 3> is_watched{};
    if (std::atomic<bool>& done = is_watched.at(!command                    ? 0
                                                : command == Spent::kernels ? 1
                                                                            : 2);
        done || done.exchange(true))
      return;
    std::ignore = std::atexit([] {
      if (Observers* observers = current)
        harmless([&] { observers->at_exit(); });
    });
  }

 private:
  void at_exit() {
    if (timeline_.begin_exit())
      tally_.collect();
  }

  explicit Observers(const Outbox& outbox)
      : timeline_(outbox),
        programs_(outbox),
        tally_(outbox, timeline_),
        waiting_(outbox.patience, arguments_),
        hashes_(outbox.hashes ? std::optional<Hashes>{std::in_place, outbox, waiting_} : std::nullopt),
        transfers_(outbox, timeline_, tally_, hashes_ ? &*hashes_ : nullptr) {
    if (outbox.saves)
      saving_.emplace(outbox, arguments_, waiting_, tally_);
    if (!outbox.launches.empty())
      overriding_.emplace(outbox, arguments_);
  }

  static inline constinit std::atomic<Observers*> current{nullptr};

  Timeline timeline_;
  Extensions extensions_;
  Queues queues_;
  Programs programs_;
  Kernels kernels_{programs_};
  Rebuilds rebuilds_{programs_};
  Reallocations reallocations_{timeline_};
  Tally tally_;
  Arguments arguments_;
  Waiting waiting_;
  std::optional<Hashes> hashes_;
  Transfers transfers_;
  std::optional<Overriding> overriding_;
  std::optional<Saving> saving_;
};

Observers* Observers::get() {
  Observers* observers = current;
  if (observers != nullptr)
    return observers;
  harmless([&] {
    if (Outbox::get() == nullptr)
      return;
    // The parent's are abandoned, with their locks, events and folders. None is ever destroyed, since threads
    // may launch while the process exits.
    [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { current = nullptr; });
    std::unique_ptr<Observers> made{new Observers{*Outbox::get()}};
    if (current.compare_exchange_strong(observers, made.get()))
      observers = made.release();
  });
  return observers;
}

template <auto Function>
void ask_driver(Call<Function>& call) {
  if (!call.is_answered)
    call.result = std::apply(Real<Function>{call.name}, call.arguments);
  if constexpr (std::is_pointer_v<decltype(call.result)>)
    call.succeeded = call.result != nullptr;
  else
    call.succeeded = call.result == CL_SUCCESS;
}

// Nothing if it has no work-item: since OpenCL 2.1 such a call succeeds, and runs no kernel.
std::optional<Launch> launch_of(const Call<clEnqueueNDRangeKernel>& call) {
  const auto& [queue, kernel, dimensions, offset, global, local, waits, events, event] = call.arguments;
  if (global == nullptr || dimensions == 0 || dimensions > Sides{}.size() ||
      std::count(global, global + dimensions, 0U) > 0)
    return std::nullopt;
  Launch launch{queue, kernel, {}, {}, {events, events != nullptr ? waits : 0}};
  for (std::size_t i = 0; i < dimensions; ++i) {
    launch.range.global.at(i) = global[i];
    launch.range.local.at(i) = local != nullptr ? local[i] : 0;
    launch.offset.at(i) = offset != nullptr ? offset[i] : 0;
  }
  return launch;
}

std::optional<Launch> launch_of(const Call<clEnqueueTask>& call) {
  const auto& [queue, kernel, waits, events, event] = call.arguments;
  return Launch{queue, kernel, {{1}, {1}}, {}, {events, events != nullptr ? waits : 0}};
}

// With the launch's range in the place of the call's own. That of a task too.
template <class LaunchCall>
void ask_driver_as_advised(LaunchCall& call, const Launch& launch) {
  constexpr std::size_t waits = std::tuple_size_v<typename LaunchCall::Arguments> - 3;
  const auto& [global, local] = launch.range;
  call.result = REAL(clEnqueueNDRangeKernel)(
      launch.queue, launch.kernel, static_cast<cl_uint>(std::ranges::find(global, 0U) - global.begin()),
      launch.offset != Sides{} ? launch.offset.data() : nullptr, global.data(), local.data(),
      std::get<waits>(call.arguments), std::get<waits + 1>(call.arguments),
      std::get<waits + 2>(call.arguments));
  call.succeeded = call.result == CL_SUCCESS;
}

// Observers get the launch's event, whether or not the program asked for it.
template <class LaunchCall>
void launch_observed(Observers& observers, LaunchCall& call) {
  const std::optional<Launch> wanted = launch_of(call);
  if (!wanted)
    return observers.in_driver(call, [&] { ask_driver(call); });
  call.record.command = Spent::kernels;
  call.record.is_timed = true;
  Launch launch = *wanted;
  cl_event own = nullptr;
  cl_event*& place = std::get<cl_event*>(call.arguments);
  cl_event* const asked = std::exchange(place, place != nullptr ? place : &own);
  const auto enqueue = [&] {
    observers.in_driver(call, [&] {
      if (launch.advice == Launch::Advice::given)
        ask_driver_as_advised(call, launch);
      else
        ask_driver(call);
    });
    launch.event = call.succeeded ? *place : nullptr;
  };
  observers.around(launch, enqueue);
  if (launch.advice == Launch::Advice::given && !call.succeeded) {
    launch = *wanted;
    launch.advice = Launch::Advice::refused;
    observers.around(launch, enqueue);
  }
  place = asked;
  if (asked == nullptr && launch.event != nullptr)
    REAL(clReleaseEvent)(own);
}

template <auto Function, Activity activity, class... Parameters>
auto observed(const char* name, const void* caller, Parameters... arguments) {
  Observers* observers = Observers::get();
  if (observers == nullptr)
    return Real<Function>{name}(arguments...);
  Call<Function> call{{name, activity, activity == Activity::wait, false, caller}, {arguments...}};
  if constexpr (activity == Activity::transfer)
    call.blocks = std::get < CallOf<decltype(call), clEnqueueSVMMemcpy, clEnqueueSVMMap>
                      ? 1
                      : 2 > (call.arguments) != CL_FALSE;
  observers->around(call, [&] {
    if constexpr (CallOf<decltype(call), clEnqueueNDRangeKernel, clEnqueueTask>)
      launch_observed(*observers, call);
    else
      observers->in_driver(call, [&] { ask_driver(call); });
  });
  if constexpr (activity == Activity::startup || activity == Activity::enqueue ||
                activity == Activity::transfer)
    Observers::watch_exit(call.record.command);
  return call.result;
}

}  // namespace
}  // namespace clsweep::preload

// NOLINTBEGIN(bugprone-macro-parentheses): these are names and types.
#define CLSWEEP_PARAMETER(z, index, name) \
  std::tuple_element_t<index, clsweep::preload::Call<name>::Arguments> argument##index
#define CLSWEEP_DEFINE(name, count, activity)                                                             \
  extern "C" clsweep::preload::Call<name>::Declared name(BOOST_PP_ENUM(count, CLSWEEP_PARAMETER, name)) { \
    using namespace clsweep::preload;                                                                     \
    return static_cast<Call<name>::Declared>(observed<name, Activity::activity>(                          \
        #name, __builtin_return_address(0), BOOST_PP_ENUM_PARAMS(count, argument)));                      \
  }
CLSWEEP_HOOKS(CLSWEEP_DEFINE)

const clsweep::preload::Hook* clsweep::preload::hook_named(const char* name) {
#define CLSWEEP_LIST(name, count, activity) Hook{#name, reinterpret_cast<void*>(&name), &real_address<name>},
  static const std::array hooks{CLSWEEP_HOOKS(CLSWEEP_LIST)};
  const auto* found =
      std::ranges::find_if(hooks, [&](const Hook& hook) { return std::strcmp(hook.name, name) == 0; });
  return found != hooks.end() ? found : nullptr;
}
// NOLINTEND(bugprone-macro-parentheses)
