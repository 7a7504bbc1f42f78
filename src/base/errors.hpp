#pragma once
// What ends a command. `main` turns each into its exit code. A message says what happened, to what, and
// what to try.

#include <stdexcept>

namespace clsweep {

// A bad option or input file, or an output that cannot be written.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// No usable device, or the device failed.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Signal { interrupt, terminate };

// Not a runtime_error, so that no handler of failures swallows it.
struct Interrupted : std::exception {
  explicit Interrupted(Signal received) : signal(received) {}
  Signal signal;
};

}  // namespace clsweep
