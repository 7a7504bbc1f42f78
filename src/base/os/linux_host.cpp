// The host: its name, its libraries, its memory and its cores.

#include <dlfcn.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <system_error>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "base/text.hpp"

namespace clsweep::os {
namespace {

// The number after `key` in the file, or its first word if the key is empty.
std::optional<std::uint64_t> number_in(const std::filesystem::path& path, std::string_view key = "") {
  std::ifstream file{path};
  for (std::string word; word != key && file >> word;) {
  }
  std::uint64_t number = 0;
  return file >> number ? std::optional{number} : std::nullopt;
}

struct GroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;
};
constexpr GroupFiles cgroup_v2{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"};
constexpr GroupFiles cgroup_v1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                               "total_inactive_file"};

constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

std::uint64_t room_in(const std::filesystem::path& group, const GroupFiles& files) {
  const std::uint64_t limit = number_in(group / files.limit).value_or(no_limit);
  std::uint64_t used = number_in(group / files.usage).value_or(0);
  used -= std::min(used, number_in(group / "memory.stat", files.reclaimable).value_or(0));
  return limit - std::min(limit, used);
}

}  // namespace

System this_system() {
  const auto home = variable("HOME");
  return {
      .can_preload = true,
      .has_sysfs = true,
      .null_device = "/dev/null",
      .nvml = {"libnvidia-ml.so.1"},
      .nvidia_cache = home ? std::optional{std::filesystem::path{*home} / ".nv/ComputeCache"} : std::nullopt,
      .temporary_folder = variable("TMPDIR").value_or("/tmp"),
      .where_drivers_are =
          "on Debian and Ubuntu: nvidia-opencl-icd or libnvidia-compute-* (NVIDIA), mesa-opencl-icd or "
          "AMD's own ROCm (AMD), intel-opencl-icd (Intel), or pocl-opencl-icd for the CPU",
      .where_gnuplot_is = "Debian: gnuplot-nox"};
}

std::optional<Desktop> started_from_desktop() {
  return std::nullopt;  // A file manager gives a program no terminal.
}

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

bool write_to(Stream stream, std::string_view text) {
  std::FILE* file = stream == Stream::output ? stdout : stderr;
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

std::optional<Library> Library::load(const char* name) {
  void* handle = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  return handle != nullptr ? std::optional{Library{handle}} : std::nullopt;
}

void* Library::symbol(const char* name) const {
  return dlsym(handle_, name);
}

Bytes available_memory(const std::filesystem::path& root) {
  const auto kibibytes = number_in(root / "proc/meminfo", "MemAvailable:");
  std::uint64_t room = kibibytes ? *kibibytes * KiB.value : no_limit;

  std::ifstream memberships{root / "proc/self/cgroup"};
  for (std::string line; std::getline(memberships, line);) {
    const auto fields = split(line, ":");  // hierarchy:controllers:path
    if (fields.size() < 3 || !(fields[1].empty() || fields[1] == "memory"))
      continue;
    // A batch system sets the limit on an ancestor of the process's own group.
    const GroupFiles& files = fields[1].empty() ? cgroup_v2 : cgroup_v1;
    std::filesystem::path group = root / files.mount;
    room = std::min(room, room_in(group, files));
    for (const auto& part : std::filesystem::path{fields[2]}.relative_path())
      room = std::min(room, room_in(group /= part, files));
  }
  return Bytes{room};
}

Pages::Pages(Bytes size, Placement placement) : start_(nullptr, Unmap{size.value}) {
  void* start =
      mmap(nullptr, size.value + mapping_gap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)  // NOLINT(cppcoreguidelines-pro-type-cstyle-cast,performance-no-int-to-ptr)
    throw InputError(fmt::format("cannot allocate {} of host memory: {}; use a smaller size", describe(size),
                                 std::generic_category().message(errno)));
  start_.reset(static_cast<std::byte*>(start));
  // Both are requests: a kernel without huge pages or NUMA refuses them, and nothing is lost.
  madvise(start, size.value, MADV_HUGEPAGE);
  if (placement == Placement::interleaved) {
    constexpr long interleave_policy = 3;  // MPOL_INTERLEAVE
    const unsigned long every_node = ~0UL;
    syscall(SYS_mbind, start, size.value, interleave_policy, &every_node, 8 * sizeof every_node, 0L);
  }
}

void Pages::Unmap::operator()(std::byte* start) const {
  munmap(start, size + mapping_gap);
}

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
