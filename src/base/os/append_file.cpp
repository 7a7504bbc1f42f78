// The part of AppendFile that every system's C library serves.

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"

namespace clsweep::os {

std::filesystem::path through_link(const std::filesystem::path& path) {
  std::error_code unreachable;
  return std::filesystem::is_symlink(path, unreachable) ? std::filesystem::weakly_canonical(path) : path;
}

AppendFile::~AppendFile() {
  close(descriptor_);
}

void AppendFile::append(std::string_view text) {
  const off_t before = lseek(descriptor_, 0, SEEK_END);
  while (!text.empty()) {
    constexpr unsigned most_at_once = 1U << 30;
    const auto written = write(descriptor_, text.data(),
                               static_cast<unsigned>(std::min<std::size_t>(text.size(), most_at_once)));
    if (written < 0) {
      const int error = errno;
      truncate(Bytes{static_cast<std::uint64_t>(before)});
      throw InputError(
          fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(error)));
    }
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void AppendFile::truncate(Bytes size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size.value)) != 0)
    throw InputError(
        fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(errno)));
}

void AppendFile::replace(std::string_view content) {
  const std::filesystem::path target = through_link(path_);
  const std::filesystem::path name =
      target.parent_path() / ("." + target.filename().string() + ".clsweep-tmp");
  std::optional<AppendFile> draft{name};
  draft->path_ = path_;
  try {
    draft->truncate(Bytes{0});
    draft->append(content);
    std::error_code no_permissions_here;
    std::filesystem::permissions(name, std::filesystem::status(target).permissions(), no_permissions_here);
    give_way_to(*draft, name, target);
  } catch (...) {
    draft.reset();  // Windows removes no open file.
    std::error_code already_gone;
    std::filesystem::remove(name, already_gone);
    throw;
  }
}

}  // namespace clsweep::os
