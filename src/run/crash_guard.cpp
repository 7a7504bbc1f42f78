#include "run/crash_guard.hpp"

#include <cstdlib>
#include <utility>

namespace clsweep {

CrashGuard::CrashGuard(Worker& worker)
    : worker_(worker),
      fatal_(worker.input().at("fatal_trials").get<std::set<std::string>>()),
      watchdog_(Seconds{worker.input().at("timeout").get<double>()}, [] { std::_Exit(EXIT_FAILURE); }) {}

bool CrashGuard::attempt(const std::string& name, const std::function<bool()>& trial) {
  if (fatal_.contains(name))
    return false;
  const std::string outer = std::exchange(current_, name);
  worker_.tell(name);
  watchdog_.expect();
  const bool passed = trial();
  current_ = outer;
  worker_.tell(outer.empty() ? Json{} : Json(outer));
  if (outer.empty())
    watchdog_.rest();
  return passed;
}

Json run_guarded(std::string_view kind, Json input, Seconds timeout) {
  constexpr std::size_t most_crashes = 8;
  input["timeout"] = timeout.count();
  for (Json fatal = Json::array();;) {
    input["fatal_trials"] = fatal;
    const WorkerEnd end = run_worker(kind, input);
    if (end.result)
      return *end.result;
    if (end.blame_risk(input))
      continue;
    if (end.activity.is_null() || fatal.size() == most_crashes)
      throw InputError(end.failure ? end.failure->message : "its replay crashed or hung");
    fatal.push_back(end.activity);
  }
}

}  // namespace clsweep
