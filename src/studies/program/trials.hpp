// Makes an ordinary kernel of a saved call, and finds out which other launches are worth a search.
#pragma once

#include <optional>
#include <string>

#include "device/device_info.hpp"
#include "run/crash_guard.hpp"
#include "studies/program/call_descriptor.hpp"
#include "studies/program/saved_source.hpp"

namespace clsweep::capture {

struct TriedCall {
  DescribedSource kernel;  // Its data files are those in the spool.
  LaunchRules rules;
  std::optional<Bytes> bytes;  // As counted.
  bool can_be_searched = false;
  bool is_racy = false;
  std::string note;  // Why there can be no advice, if there can be none.
};

// Both throw an InputError, which says why, for a call that no descriptor can hold.
TriedCall try_call(const SavedCall& call, const DeviceInfo& device, CrashGuard& guard);
// Whether a launch that another call of the kernel was advised under these rules is proven for this one too.
// Where the rules leave the count of groups open, it has these `groups`.
bool holds_for_call(const SavedCall& call, const LaunchRules& rules, Workgroups groups, Shape shape,
                    const DeviceInfo& device, CrashGuard& guard);

}  // namespace clsweep::capture
