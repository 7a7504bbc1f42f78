#pragma once
// An exception as a value, which can pass between processes.

#include <string>

#include "base/errors.hpp"

namespace clsweep {

struct Failure {
  Outcome outcome;
  std::string message;

  // Throws the exception of errors.hpp that has this outcome.
  [[noreturn]] void raise() const;
};

// A worker was sent a signal that asks for the end, such as SIGHUP or SIGPIPE. The command ends as it did.
struct WorkerStopped : Interrupted {
  explicit WorkerStopped(int its_code) : Interrupted(Signal::terminate), exit_code(its_code) {}
  int exit_code;
};

// Of the exception that is being handled.
Failure current_failure();

// Tells the user, and returns its outcome.
Outcome report(const Failure& failure);

}  // namespace clsweep
