// A file that is open for writing is locked, since no other writer is let in.

#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <sys/stat.h>

#include <cerrno>
#include <random>
#include <utility>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "base/os/windows_api.hpp"

namespace clsweep::os {
namespace {

// A virus scanner or an indexer opens each new file for a moment, in which it cannot be moved or replaced.
template <class Attempt>
bool patiently(const Attempt& attempt) {
  constexpr Seconds patience{2};
  for (const Stopwatch clock; !attempt(); Sleep(20))
    if (const DWORD error = GetLastError();
        (error != ERROR_SHARING_VIOLATION && error != ERROR_ACCESS_DENIED) || clock.elapsed() > patience)
      return false;
  return true;
}

int open_locked(const std::filesystem::path& path) {
  int descriptor = -1;
  if (patiently([&] {
        SetLastError(ERROR_SUCCESS);
        descriptor = _wsopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_APPEND | _O_BINARY | _O_NOINHERIT,
                             _SH_DENYWR, _S_IREAD | _S_IWRITE);
        return descriptor >= 0;
      }))
    return descriptor;
  if (GetLastError() == ERROR_SHARING_VIOLATION)
    throw InputError(fmt::format(
        "another run is writing {}, or a program has it open; wait for it or choose another output",
        path.string()));
  throw InputError(fmt::format("cannot write {}: {}; choose another output", path.string(),
                               std::generic_category().message(errno)));
}

void move_onto(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (!patiently([&] { return MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0; }))
    throw InputError(
        fmt::format("cannot replace {}: {}; close any program that has it open, or choose another output",
                    to.string(), windows_reason()));
}

// A handle has 32 bits that count, and the same value in a child that inherits it.
int nameless_file() {
  const auto name = this_system().temporary_folder / fmt::format("clsweep-{:08x}", std::random_device{}());
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  HANDLE file = CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, &inherited, CREATE_NEW,
                            FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  if (file == INVALID_HANDLE_VALUE)
    throw InputError(fmt::format("cannot write in {}: {}; set TMP to another folder",
                                 name.parent_path().string(), windows_reason()));
  return HandleToLong(file);
}

}  // namespace

bool is_writable(const std::filesystem::path& path) {
  return _waccess(path.c_str(), W_OK) == 0;
}

// A new file takes its rights from its folder.
AppendFile::AppendFile(std::filesystem::path path, std::filesystem::perms)
    : path_(std::move(path)), descriptor_(open_locked(path_)) {}

// An open file can be neither moved nor replaced, so for this moment there is no lock.
void AppendFile::give_way_to(AppendFile& draft, const std::filesystem::path& name,
                             const std::filesystem::path& target) {
  _close(std::exchange(draft.descriptor_, -1));
  _close(std::exchange(descriptor_, -1));
  try {
    move_onto(name, target);
  } catch (const InputError&) {
    descriptor_ = open_locked(target);
    throw;
  }
  descriptor_ = open_locked(target);
}

void move_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (std::error_code missing; std::filesystem::exists(to, missing))
    const AppendFile unlocked{to};
  move_onto(from, to);
}

SharedFile::SharedFile() : handle_(nameless_file()) {}

SharedFile::~SharedFile() {
  CloseHandle(LongToHandle(handle_));
}

// The position is shared too, and a child reads its standard input from there.
void SharedFile::write(std::string_view bytes) const {
  OVERLAPPED at_start{};
  DWORD written = 0;
  if (WriteFile(LongToHandle(handle_), bytes.data(), static_cast<DWORD>(bytes.size()), &written, &at_start) ==
          0 ||
      written != bytes.size())
    throw InputError("cannot write a temporary file: " + windows_reason());
  SetFilePointer(LongToHandle(handle_), 0, nullptr, FILE_BEGIN);
}

std::string SharedFile::read() const {
  LARGE_INTEGER size{};
  GetFileSizeEx(LongToHandle(handle_), &size);
  std::string bytes(static_cast<std::size_t>(size.QuadPart), '\0');
  OVERLAPPED at_start{};
  DWORD got = 0;
  if (!bytes.empty() && (ReadFile(LongToHandle(handle_), bytes.data(), static_cast<DWORD>(bytes.size()), &got,
                                  &at_start) == 0 ||
                         got != bytes.size()))
    throw InputError("cannot read a temporary file: " + windows_reason());
  return bytes;
}

}  // namespace clsweep::os
