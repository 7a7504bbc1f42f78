// How much host memory is left, from Linux's /proc and control-group files.

#include <algorithm>
#include <fstream>
#include <limits>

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

}  // namespace clsweep::os
