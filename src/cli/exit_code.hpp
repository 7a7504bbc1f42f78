#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace clsweep::cli {

enum class ExitCode {
  success = 0,
  finding = 1,
  bad_input = 2,
  device_failed = 3,
  undecided = 4,
  sigint = 130,
  sigterm = 143
};

inline constexpr auto exit_code_meanings = std::to_array<std::pair<ExitCode, std::string_view>>({
    {ExitCode::success, "Success, also when some points were skipped"},
    {ExitCode::finding, "A finding: a wrong result, a regression or a slow device"},
    {ExitCode::bad_input, "Bad usage or input"},
    {ExitCode::device_failed, "No usable device, or the device failed"},
    {ExitCode::undecided, "compare could not decide"},
    {ExitCode::sigint, "Interrupted by SIGINT"},
    {ExitCode::sigterm, "Ended by SIGTERM"},
});

// Ends the process from any thread, for when the main one is stuck in a driver and cannot return an exit
// code.
[[noreturn]] void abandon_hung_device(std::string_view message);

}  // namespace clsweep::cli
