#include "base/os/os.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/posix_environment.hpp"
#include "base/text.hpp"

namespace clsweep::os {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<int> received_signal{0};
// A terminal's interrupt reaches a child twice, once through its parent, which does the counting.
bool has_waiting_parent = false;

std::string reason(int error) {
  return std::generic_category().message(error);
}

using TemporaryFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

TemporaryFile temporary_file(std::string_view content = "") {
  TemporaryFile file{std::tmpfile(), std::fclose};
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fseek(file.get(), 0, SEEK_SET) != 0)
    throw InputError(fmt::format("cannot write a temporary file: {}", reason(errno)));
  return file;
}

std::string content_of(const TemporaryFile& file) {
  std::fseek(file.get(), 0, SEEK_END);
  std::string content(static_cast<std::size_t>(std::ftell(file.get())), '\0');
  std::rewind(file.get());
  content.resize(std::fread(content.data(), 1, content.size(), file.get()));
  return content;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> buffer{};
  gethostname(buffer.data(), buffer.size() - 1);
  return buffer.data();
}

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>{value} : std::nullopt;
}

std::optional<std::size_t> terminal_columns(Stream stream) {
  winsize size{};
  if (ioctl(stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO, TIOCGWINSZ, &size) != 0)
    return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : 80;
}

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { received_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESTART | (has_waiting_parent ? 0 : SA_RESETHAND));
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A file-size limit must fail the write, as a full disk does, so that the half row can be taken back.
  std::signal(SIGXFSZ, SIG_IGN);
}

void throw_if_interrupted() {
  if (const int signal = received_signal; signal != 0)
    throw Interrupted(signal == SIGINT ? Signal::interrupt : Signal::terminate);
}

AppendFile::AppendFile(std::filesystem::path path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0)
    throw InputError(
        fmt::format("cannot write {}: {}; choose another output", path_.string(), reason(errno)));
  // Some cluster file systems have no locks; only a lock that another process holds stops the run.
  // A file with no name left has just been replaced by the run that holds it.
  struct stat file {};
  if ((flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
      (fstat(descriptor_, &file) == 0 && file.st_nlink == 0)) {
    close(descriptor_);
    throw InputError(
        fmt::format("another run is writing {}; wait for it or choose another output", path_.string()));
  }
}

AppendFile::~AppendFile() {
  close(descriptor_);
}

void AppendFile::append(std::string_view text) {
  const off_t before = lseek(descriptor_, 0, SEEK_END);
  while (!text.empty()) {
    const ssize_t written = write(descriptor_, text.data(), text.size());
    if (written < 0) {
      const int error = errno;
      truncate(Bytes{static_cast<std::uint64_t>(before)});
      throw InputError(fmt::format("cannot write {}: {}", path_.string(), reason(error)));
    }
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void AppendFile::truncate(Bytes size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size.value)) != 0)
    throw InputError(fmt::format("cannot write {}: {}", path_.string(), reason(errno)));
}

void AppendFile::replace(std::string_view content) {
  const std::filesystem::path target = std::filesystem::canonical(path_);  // A link stays a link.
  const std::filesystem::path name = target.parent_path() / ("." + target.filename().string() + ".tmp");
  AppendFile draft{name};
  draft.path_ = path_;
  try {
    draft.truncate(Bytes{0});
    draft.append(content);
    std::error_code no_permissions_here;
    std::filesystem::permissions(name, std::filesystem::status(target).permissions(), no_permissions_here);
    std::filesystem::rename(name, target);
  } catch (...) {
    unlink(name.c_str());
    throw;
  }
  std::swap(descriptor_, draft.descriptor_);
}

SharedNote::SharedNote()
    : descriptor_(static_cast<int>(syscall(SYS_memfd_create, "clsweep", 1 /* MFD_CLOEXEC */))) {
  if (descriptor_ < 0)
    throw InputError("cannot open a file in memory: " + reason(errno));
}

SharedNote::~SharedNote() {
  close(descriptor_);
}

void SharedNote::write(std::string_view bytes) {
  if (pwrite(descriptor_, bytes.data(), bytes.size(), 0) < 0)
    throw InputError("cannot write a file in memory: " + reason(errno));
}

std::string SharedNote::read() const {
  std::string bytes(static_cast<std::size_t>(lseek(descriptor_, 0, SEEK_END)), '\0');
  return pread(descriptor_, bytes.data(), bytes.size(), 0) < 0 ? "" : bytes;
}

std::optional<ChildEnd> fork_and_wait() {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM})
    sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, there would be no status to wait for.
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child <= 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    if (child < 0)
      throw InputError("cannot start a process: " + reason(errno));
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
      raise(SIGKILL);
    has_waiting_parent = true;
    return std::nullopt;
  }
  int status = 0;
  int interrupt = 0;
  while (waitpid(child, &status, WNOHANG) == 0)
    if (const int signal = sigwaitinfo(&awaited, nullptr); signal == SIGINT || signal == SIGTERM)
      kill(child, std::exchange(interrupt, signal) == 0 ? signal : SIGKILL);
  sigprocmask(SIG_SETMASK, &before, nullptr);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (interrupt != 0 && (signal != 0 || WEXITSTATUS(status) != 0))
    return ChildEnd{128 + interrupt, true, ""};
  if (signal == 0)
    return ChildEnd{WEXITSTATUS(status), false, ""};
  constexpr std::array requests{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGUSR1, SIGUSR2, SIGXCPU};
  return ChildEnd{128 + signal, std::ranges::count(requests, signal) > 0, strsignal(signal)};
}

std::filesystem::path own_executable() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

std::optional<ProcessResult> run_process(const std::vector<std::string>& command, std::string_view input,
                                         std::string setting) {
  // Files, unlike pipes, cannot fill up and block either side.
  const std::array streams{temporary_file(input), temporary_file(), temporary_file()};
  std::vector<std::string> words = command;
  std::vector<std::string> environment = environment_with({});
  if (!setting.empty())
    environment.insert(environment.begin(), std::move(setting));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t i = 0; i < streams.size(); ++i)
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), static_cast<int>(i));
  pid_t child = 0;
  const int error = posix_spawnp(&child, words.front().c_str(), &actions, nullptr, pointers_to(words).data(),
                                 pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    return std::nullopt;

  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(child, &status, WNOHANG)) == 0) {
    if (received_signal != 0)
      kill(child, received_signal);
    usleep(5000);
  }
  const bool succeeded = ended == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
  return ProcessResult{succeeded, content_of(streams[1]), content_of(streams[2])};
}

std::optional<Library> Library::load(const char* name) {
  void* handle = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  return handle != nullptr ? std::optional{Library{handle}} : std::nullopt;
}

void* Library::symbol(const char* name) const {
  return dlsym(handle_, name);
}

// Mappings lie end to end, and arrays that are a multiple of 256 MiB apart evict each other from an AMD
// processor's L1 cache: an addition lost 15 to 30%. This untouched gap staggers them.
constexpr std::size_t mapping_gap = std::size_t{17} * 4096;

Pages::Pages(Bytes size, Placement placement) : start_(nullptr, Unmap{size.value}) {
  void* start =
      mmap(nullptr, size.value + mapping_gap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)  // NOLINT(cppcoreguidelines-pro-type-cstyle-cast,performance-no-int-to-ptr)
    throw InputError(fmt::format("cannot allocate {} of host memory: {}; use a smaller size", describe(size),
                                 reason(errno)));
  start_.reset(static_cast<std::byte*>(start));
#ifdef __linux__
  // Both are requests: a kernel without huge pages or NUMA refuses them, and nothing is lost.
  madvise(start, size.value, MADV_HUGEPAGE);
  if (placement == Placement::interleaved) {
    constexpr long interleave_policy = 3;  // MPOL_INTERLEAVE
    const unsigned long every_node = ~0UL;
    syscall(SYS_mbind, start, size.value, interleave_policy, &every_node, 8 * sizeof every_node, 0L);
  }
#endif
}

void Pages::Unmap::operator()(std::byte* start) const {
  munmap(start, size + mapping_gap);
}

}  // namespace clsweep::os
