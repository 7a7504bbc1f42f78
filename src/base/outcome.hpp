#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace clsweep {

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
    {Outcome::undecided, "compare could not decide"},
    {Outcome::own_fault, "A fault in clsweep itself"},
    {Outcome::sigint, "Interrupted by SIGINT"},
    {Outcome::sigterm, "Ended by SIGTERM"},
});

}  // namespace clsweep
