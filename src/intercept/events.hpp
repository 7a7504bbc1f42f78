#pragma once
// What observers hear of. An observer has a `before` or an `after`, or both, for each event that concerns it.
// What its `before` returns is handed to its `after`. It hears of calls that fail too, on any thread.

#include <array>
#include <optional>
#include <span>
#include <tuple>

#include "intercept/loader.hpp"
#include "intercept/records.hpp"

namespace clsweep::preload {

using capture::spool::Nanoseconds;
using capture::spool::Record;
using Spent = capture::Activity;

// What the host does in a call.
enum class Activity { startup, build, allocate, enqueue, transfer, wait, bookkeeping };

// An observer that takes this hears of every function of the table.
struct AnyCall {
  const char* name;
  Activity activity;
  bool blocks = false;  // It returns only when a command has ended.
  bool succeeded = false;
  const void* caller = nullptr;
  // For the timeline, unless it is bookkeeping.
  Record record{};
  Spent awaited = Spent::latency;  // What goes on if the process dies in it.
  capture::spool::OpenCall* open = nullptr;
  cl_event own_event = nullptr;  // Of a transfer for which the program wants none.
};

template <auto Function, class Pointer = decltype(Function)>
struct Call;

template <auto Function, class R, class... Parameters>
struct Call<Function, R (*)(Parameters...)> : AnyCall {
  using Declared = R;
  using Result = Returned<R>;
  using Arguments = std::tuple<Parameters...>;

  Arguments arguments;  // The driver gets them as `before` leaves them.
  Result result{};      // The program gets it as `after` leaves it.
  bool is_answered = false;

  // In `before`: the driver is not asked.
  void answer(Result in_its_place) {
    result = in_its_place;
    is_answered = true;
  }
};

template <class Event, auto... Functions>
concept CallOf = (std::is_same_v<Event, Call<Functions>> || ...);

using Sides = std::array<std::size_t, 3>;

// Unused dimensions are 0, and so is `local` where the driver chooses.
struct Range {
  Sides global{};
  Sides local{};
  friend auto operator<=>(const Range&, const Range&) = default;
};

struct Function;

// Between the `before` and the `after` of a call that launches a kernel, with what the driver is given.
struct Launch {
  // If the driver refuses an advised range, the call gives a second event, with its own.
  enum class Advice { none, given, refused };

  cl_command_queue queue;
  cl_kernel kernel;
  Range range;
  Sides offset{};
  std::span<const cl_event> waits;
  const Function* function = nullptr;  // `Kernels` tells. Null if the driver knows no such kernel or queue.
  std::size_t signature = 0;           // `Saving` tells: a hash of the range, the values and the sizes.
  cl_event event = nullptr;            // In `after`, if it succeeded. Retain it to keep it.
  Advice advice = Advice::none;        // `Overriding` tells, and sets `range`.
};

}  // namespace clsweep::preload
