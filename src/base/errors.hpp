#pragma once
// What ends a command. `main` turns each into its exit code. A message says what happened, to what, and
// what to try.

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace clsweep {

// A bad option or input file, or an output that cannot be written.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// No usable device, or the device failed.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// How a command ends. The values are the exit codes.
enum class Outcome {
  success = 0,
  finding = 1,
  bad_input = 2,
  device_failed = 3,
  undecided = 4,
  own_fault = 70,
  sigint = 130,
  sigterm = 143
};

inline constexpr auto outcome_meanings = std::to_array<std::pair<Outcome, std::string_view>>({
    {Outcome::success, "Success, also when some points were skipped"},
    {Outcome::finding, "A finding: a wrong result, a regression or a slow device"},
    {Outcome::bad_input, "Bad usage or input"},
    {Outcome::device_failed, "No usable device, or the device failed"},
    {Outcome::undecided, "'compare' or a health check could not decide"},
    {Outcome::own_fault, "A fault in clsweep itself"},
    {Outcome::sigint, "Interrupted by SIGINT"},
    {Outcome::sigterm, "Ended by SIGTERM"},
});

// An exception as a value, which can pass between processes.
struct Failure {
  Outcome outcome;
  std::string message;

  // Throws the exception that has this outcome.
  [[noreturn]] void raise() const;
};

// A signal asked for the end, here or in a worker. Not a runtime_error, so that no handler of failures
// swallows it.
struct Interrupted : std::exception {
  explicit Interrupted(Failure how) : failure(std::move(how)) {}
  Failure failure;
};

// Of the exception that is being handled.
Failure current_failure();

// Tells the user, and returns its outcome.
Outcome report(const Failure& failure);

}  // namespace clsweep
