// Makes an ordinary kernel of a saved call, and finds out which other launches are worth a search.
#pragma once

#include <optional>
#include <string>

#include "device/watchdog.hpp"
#include "kernel/exec/device.hpp"
#include "studies/program/call_descriptor.hpp"

namespace clsweep::capture {

// A trial may well crash or hang, since it gives a kernel what it was not written for. Each is a risk of the
// worker, under the watchdog's eye.
struct CallOnDevice {
  Workbench& bench;
  Watchdog& watchdog;
  const SavedCall& call;
  DescribedSource source;  // The call's, under a name that no other call has.
};

struct TriedCall {
  DescribedSource kernel;  // Its data files are those in the spool.
  LaunchRules rules;
  std::optional<Bytes> bytes;  // As counted.
  Seconds launch_time{};       // Of its own launch, roughly.
  bool can_be_searched = false;
  bool is_racy = false;
  std::string note;     // Why there can be no advice, if there can be none.
  std::string padding;  // What to do about a range that has no useful divisor.
};

// All throw an InputError, which says why, or a Fault, for a call that no descriptor can hold.

// With its own launch alone, which has not run yet.
DescribedSource describe_call(const CallOnDevice& call);
TriedCall try_call(const CallOnDevice& call);
// Whether a launch that the kernel's `first` call was advised is proven for this one too.
// Where the rules leave the count of groups open, it has these `groups`.
bool holds_for_call(const CallOnDevice& call, const TriedCall& first, Workgroups groups, Shape shape);

}  // namespace clsweep::capture
