#pragma once
// What a device throws when one piece of work fails. The device may still be usable.

#include "base/errors.hpp"

namespace clsweep {

// An API call failed.
struct Fault : DeviceError {
  using DeviceError::DeviceError;
};

// The device cannot do this: a group size, a type or a grid beyond its limits.
struct Refusal : Fault {
  using Fault::Fault;
};

// Every call succeeded, but the device's memory does not hold what it should.
struct Mismatch : Fault {
  using Fault::Fault;
};

// Not even a trivial launch works any more. Only a new process may get the device back.
struct DeviceLost : DeviceError {
  using DeviceError::DeviceError;
};

// A program did not compile. The message ends with the driver's log.
struct BuildFault : Fault {
  using Fault::Fault;
};

}  // namespace clsweep
