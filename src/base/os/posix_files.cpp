#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"

namespace clsweep::os {
namespace {

std::string reason(int error) {
  return std::generic_category().message(error);
}

// In memory, so that it needs no TMPDIR. It never takes the place of a standard stream that is closed.
int nameless_file() {
  const auto first = static_cast<int>(syscall(SYS_memfd_create, "clsweep", 0));
  const int handle = first < 0 ? first : fcntl(first, F_DUPFD, STDERR_FILENO + 1);
  const int error = errno;
  close(first);
  if (handle < 0)
    throw InputError("cannot open a file in memory: " + reason(error));
  return handle;
}

}  // namespace

bool is_writable(const std::filesystem::path& path) {
  return access(path.c_str(), W_OK) == 0;
}

void keep_new_files_private() {
  umask(umask(0) | S_IRWXG | S_IRWXO);
}

AppendFile::AppendFile(std::filesystem::path path, std::filesystem::perms if_new)
    : path_(std::move(path)),
      descriptor_(
          open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, static_cast<mode_t>(if_new))) {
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

void AppendFile::give_way_to(AppendFile& draft, const std::filesystem::path& name,
                             const std::filesystem::path& target) {
  std::filesystem::rename(name, target);
  std::swap(descriptor_, draft.descriptor_);
}

void move_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::optional<AppendFile> lock;
  if (std::filesystem::is_regular_file(std::filesystem::symlink_status(to, error)))
    lock.emplace(to);
  if (std::filesystem::rename(from, to, error); error)
    throw InputError(fmt::format("cannot write {}: {}; choose another output", to.string(), error.message()));
}

SharedFile::SharedFile() : handle_(nameless_file()) {}

SharedFile::~SharedFile() {
  close(handle_);
}

void SharedFile::write(std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(handle_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    if (written < 0)
      throw InputError("cannot write a file in memory: " + reason(errno));
    done += static_cast<std::size_t>(written);
  }
}

std::string SharedFile::read() const {
  struct stat file {};
  std::string bytes(fstat(handle_, &file) == 0 ? static_cast<std::size_t>(file.st_size) : 0, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got = pread(handle_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    if (got <= 0)
      throw InputError("cannot read a file in memory: " + reason(errno));
    done += static_cast<std::size_t>(got);
  }
  return bytes;
}

}  // namespace clsweep::os
