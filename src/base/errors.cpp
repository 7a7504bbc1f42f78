#include "base/errors.hpp"

#include <filesystem>
#include <new>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/embedded.hpp"

namespace clsweep {

void Failure::raise() const {
  switch (outcome) {
    case Outcome::bad_input: throw InputError(message);
    case Outcome::device_failed: throw DeviceError(message);
    case Outcome::own_fault: throw std::logic_error(message);
    default: throw Interrupted(*this);
  }
}

Failure current_failure() try { throw; } catch (const Interrupted& interrupted) {
  return interrupted.failure;
} catch (const DeviceError& error) {
  return {Outcome::device_failed, error.what()};
} catch (const std::bad_alloc&) {
  return {Outcome::bad_input, "out of host memory; use a smaller size or input"};
} catch (const InputError& error) {
  return {Outcome::bad_input, error.what()};
} catch (const std::filesystem::filesystem_error& error) {
  return {Outcome::bad_input, error.what()};
} catch (const std::exception& error) {
  return {Outcome::own_fault, error.what()};
}

Outcome report(const Failure& failure) {
  if (failure.outcome == Outcome::own_fault)
    print_error(fmt::format(
        "this is a fault in clsweep {}, not in your input: {}. Please report it, with the command", version(),
        failure.message));
  else if (!failure.message.empty())
    print_error(failure.message);
  return failure.outcome;
}

}  // namespace clsweep
