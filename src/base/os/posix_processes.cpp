// Child processes, and the signals that reach them through us.

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <future>
#include <system_error>
#include <thread>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "base/text.hpp"

namespace clsweep::os {
namespace {

// Unlike its target's name, this link leads to the running program even after an upgrade.
constexpr const char* running_program = "/proc/self/exe";

// A signal handler can reach nothing but globals.
std::atomic<int> received_signal{0};
std::array<std::atomic<pid_t>, 64> awaited_children{};
// A terminal's interrupt reaches a child twice, once through its parent, which does the counting.
std::atomic<bool> has_waiting_parent{false};

// As under nohup. Asked at the start, since a driver's compiler may set a handler of its own.
const bool ignores_hangups = [] {
  struct sigaction inherited {};
  return sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler == SIG_IGN;
}();

void on_interrupt(int signal) {
  const int interrupted_error = errno;
  int none = 0;
  // A terminal that closes may hang up twice, through the shell and through the kernel.
  const bool is_second =
      !received_signal.compare_exchange_strong(none, signal) && !has_waiting_parent && signal != SIGHUP;
  bool passed_on = false;
  for (const pid_t child : awaited_children)
    if (child != 0)
      passed_on |= kill(child, is_second ? SIGKILL : signal) == 0;
  if (is_second && !passed_on) {
    std::signal(signal, SIG_DFL);
    raise(signal);
  }
  errno = interrupted_error;
}

std::vector<std::string> present_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry)
    entries.emplace_back(*entry);
  return entries;
}

// CUDA's OpenCL loader cuts OCL_ICD_FILENAMES at its first colon, in place.
const std::vector<std::string> starting_environment = present_environment();

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

// `streams` are the child's standard ones, if not ours. Throws std::system_error.
pid_t spawn(const std::string& program, std::vector<std::string> words, const Variables& variables,
            std::span<const SharedFile> streams) {
  std::vector<std::string> environment = starting_environment;
  std::erase_if(environment, [&](const std::string& entry) {
    return variables.contains(entry.substr(0, entry.find('=')));
  });
  for (const auto& [variable, value] : variables)
    environment.push_back(fmt::format("{}={}", variable, value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t i = 0; i < streams.size(); ++i)
    posix_spawn_file_actions_adddup2(&actions, streams[i].handle(), static_cast<int>(i));
  sigset_t none_blocked;
  sigemptyset(&none_blocked);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &none_blocked);
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, there would be no status to wait for.
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &actions, &attributes, pointers_to(words).data(),
                                 pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category());
  return child;
}

ChildEnd end_from(int status) {
  if (!WIFSIGNALED(status))
    return {WEXITSTATUS(status), false, ""};
  constexpr std::array requests{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGUSR1, SIGUSR2, SIGXCPU};
  const int signal = WTERMSIG(status);
  return {128 + signal, std::ranges::count(requests, signal) > 0, strsignal(signal)};
}

// Sleeps rather than polls, since the child may be measuring this very processor.
ChildEnd wait_for(pid_t child, std::optional<Seconds> limit) {
  std::promise<void> ending;
  const std::future<void> end_seen = ending.get_future();
  bool ran_too_long = false;
  std::jthread keeper;
  if (limit)
    keeper = std::jthread{[&] {
      ran_too_long = end_seen.wait_for(*limit) == std::future_status::timeout && kill(child, SIGKILL) == 0;
    }};
  auto* const place = std::ranges::find_if(awaited_children, [&](std::atomic<pid_t>& entry) {
    pid_t vacant = 0;
    return entry.compare_exchange_strong(vacant, child);
  });
  if (received_signal != 0)
    kill(child, received_signal);
  // The child keeps its id until no signal can be sent to it any more.
  siginfo_t ended{};
  while (waitid(P_PID, static_cast<id_t>(child), &ended, WEXITED | WNOWAIT) != 0 && errno == EINTR)
    continue;
  if (place != awaited_children.end())
    *place = 0;
  ending.set_value();
  keeper = {};
  int status = 0;
  waitpid(child, &status, 0);
  ChildEnd end = end_from(status);
  end.ran_too_long = ran_too_long;
  return end;
}

// With no `input` it has our streams. Files, unlike pipes, cannot fill up and block either side.
ProcessResult run_to_end(const std::string& program, const std::vector<std::string>& words,
                         const Variables& variables, std::optional<std::string_view> input,
                         std::optional<Seconds> limit = {}) {
  const std::vector<SharedFile> streams(input ? 3 : 0);
  if (input)
    streams[0].write(*input);
  const ChildEnd end = wait_for(spawn(program, words, variables, streams), limit);
  return {end.exit_code == 0, end, input ? streams[1].read() : "", input ? streams[2].read() : ""};
}

}  // namespace

std::vector<std::string> start(int count, char** words) {
  return {words + 1, words + count};
}

void exit_at_once(int exit_code) {
  std::_Exit(exit_code);
}

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  if (!ignores_hangups)  // A closed terminal interrupts too, so that no scratch data is left behind.
    sigaction(SIGHUP, &action, nullptr);
  // A file-size limit must fail the write, as a full disk does, so that the half row can be taken back.
  std::signal(SIGXFSZ, SIG_IGN);
}

void throw_if_interrupted() {
  if (const int signal = received_signal; signal != 0)
    throw Interrupted({static_cast<Outcome>(128 + signal), "interrupted"});
}

std::optional<ProcessResult> run_process(const std::vector<std::string>& command, std::string_view input,
                                         const Variables& variables, std::optional<Seconds> limit) try {
  ProcessResult result = run_to_end(command.front(), command, variables, input, limit);
  throw_if_interrupted();  // It got the signal too, so its failure says nothing about it.
  return result;
} catch (const std::system_error&) {
  return std::nullopt;
}

ChildEnd run_attached(const std::vector<std::string>& command, const Variables& variables) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2})
    sigaddset(&awaited, signal);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  pid_t child = 0;
  try {
    child = spawn(command.front(), command, variables, {});
  } catch (const std::system_error& error) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    throw InputError(fmt::format("cannot run '{}': {}", printable(command.front()), error.code().message()));
  }
  int status = 0;
  siginfo_t sent{};
  while (waitpid(child, &status, WNOHANG) == 0)
    // What the terminal sends has reached the program already.
    if (const int signal = sigwaitinfo(&awaited, &sent);
        signal > 0 && signal != SIGCHLD && sent.si_code <= SI_USER && sent.si_pid != child)
      kill(child, signal);
  // Those still pending were meant for the program too.
  for (const timespec no_wait{}; sigtimedwait(&awaited, nullptr, &no_wait) > 0;)
    continue;
  sigprocmask(SIG_SETMASK, &before, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
  return end_from(status);
}

ProcessResult run_self(std::vector<std::string> arguments, Streams streams, const Variables& variables) try {
  arguments.insert(arguments.begin(), own_executable().string());
  return run_to_end(running_program, arguments, variables,
                    streams == Streams::captured ? std::optional<std::string_view>{""} : std::nullopt);
} catch (const std::system_error& error) {
  throw InputError("cannot start a process: " + error.code().message());
}

void bind_to_parent(int parent) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
    raise(SIGKILL);
  prctl(PR_SET_NAME, own_executable().filename().c_str());  // Or `top` would call it "exe".
  has_waiting_parent = true;
}

int process_id() {
  return getpid();
}

std::filesystem::path own_executable() {
  return std::filesystem::read_symlink(running_program);
}

}  // namespace clsweep::os
