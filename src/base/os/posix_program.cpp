#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "base/os/posix_environment.hpp"
#include "base/text.hpp"

namespace clsweep::os {
namespace {

std::vector<std::string> present_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry)
    entries.emplace_back(*entry);
  return entries;
}

// CUDA's OpenCL loader cuts OCL_ICD_FILENAMES at its first colon, in place.
const std::vector<std::string> starting_environment = present_environment();

}  // namespace

std::vector<std::string> environment_with(const std::map<std::string, std::string>& settings) {
  std::vector<std::string> environment = starting_environment;
  std::erase_if(environment, [&](const std::string& entry) {
    return settings.contains(entry.substr(0, entry.find('=')));
  });
  for (const auto& [setting, value] : settings)
    environment.push_back(fmt::format("{}={}", setting, value));
  return environment;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

ChildEnd run_attached(std::vector<std::string> command, const std::map<std::string, std::string>& settings) {
  std::vector<std::string> environment = environment_with(settings);
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2})
    sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &before);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.front().c_str(), nullptr, &attributes,
                                 pointers_to(command).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);

  int status = 0;
  siginfo_t sent{};
  while (error == 0 && waitpid(child, &status, WNOHANG) == 0)
    // What the terminal sends has reached the program already.
    if (const int signal = sigwaitinfo(&awaited, &sent);
        signal > 0 && signal != SIGCHLD && sent.si_code <= SI_USER && sent.si_pid != child)
      kill(child, signal);
  // Those still pending were meant for the program too.
  for (const timespec no_wait{}; sigtimedwait(&awaited, nullptr, &no_wait) > 0;)
    continue;
  sigprocmask(SIG_SETMASK, &before, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
  if (error != 0)
    throw InputError(fmt::format("cannot run '{}': {}", printable(command.front()),
                                 std::generic_category().message(error)));
  return WIFSIGNALED(status) ? ChildEnd{128 + WTERMSIG(status), false, strsignal(WTERMSIG(status))}
                             : ChildEnd{WEXITSTATUS(status), false, ""};
}

}  // namespace clsweep::os
