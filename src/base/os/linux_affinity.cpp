#include <sched.h>

#include <filesystem>

#include "base/os/os.hpp"

namespace clsweep::os {

// A thread that has just ended, or that the system will not move, is left alone.
OnOneCore::OnOneCore() {
  const int core = sched_getcpu();
  if (core < 0)
    return;
  cpu_set_t here{};
  CPU_SET(static_cast<std::size_t>(core), &here);
  std::error_code unlisted;
  for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task", unlisted}) {
    const pid_t thread = std::stoi(task.path().filename().string());
    cpu_set_t before{};
    if (sched_getaffinity(thread, sizeof before, &before) == 0 &&
        sched_setaffinity(thread, sizeof here, &here) == 0)
      releases_.emplace_back([thread, before] { sched_setaffinity(thread, sizeof before, &before); });
  }
}

OnOneCore::~OnOneCore() {
  for (const auto& release : releases_)
    release();
}

}  // namespace clsweep::os
