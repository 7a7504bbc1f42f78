#include <csignal>
#include <fstream>
#include <string>
#include <utility>

#include "base/os/background.hpp"

namespace clsweep::os {

std::jthread thread_without_signals(std::function<void(const std::stop_token&)> work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  std::jthread thread{std::move(work)};
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

// The first thread is a zombie as soon as it ends, while the last may still be closing the driver.
bool has_ended(unsigned process) {
  std::ifstream status{"/proc/" + std::to_string(process) + "/status"};
  bool is_zombie = false;
  for (std::string line; std::getline(status, line);) {
    is_zombie = is_zombie || line.starts_with("State:\tZ");
    if (line.starts_with("Threads:"))
      return is_zombie && line == "Threads:\t1";
  }
  return true;
}

}  // namespace clsweep::os
