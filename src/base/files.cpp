#include "base/files.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "base/text.hpp"

namespace clsweep {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() {
  return {errno, std::generic_category()};
}

[[noreturn]] void cannot_write(const fs::path& path, std::error_code error) {
  throw InputError(fmt::format("cannot write {}: {}; choose another output", path.string(), error.message()));
}

// Writes a hidden file beside `path`, where a rename onto it is atomic.
fs::path write_draft(const fs::path& path, std::string_view content) {
  fs::path draft = path.parent_path() / fmt::format(".clsweep-{:08x}.tmp", std::random_device{}());
  std::ofstream file{draft, std::ios::binary};
  file << content;
  file.close();
  if (!file) {
    const std::error_code error = last_error();
    std::error_code ignored;
    fs::remove(draft, ignored);
    cannot_write(path, error);
  }
  return draft;
}

}  // namespace

bool same_file(const fs::path& one, const fs::path& other) {
  return fs::weakly_canonical(fs::absolute(one)) == fs::weakly_canonical(fs::absolute(other));
}

void prepare_output(const fs::path& path, Overwrite overwrite) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status))
    cannot_write(path, error);
  if (!path.has_filename() || (fs::exists(status) && !fs::is_regular_file(status)))
    throw InputError(fmt::format("the output '{}' is not a regular file; name a file", path.string()));
  if (std::error_code unrelated; fs::equivalent(path, "/dev/stdout", unrelated))
    throw InputError(
        fmt::format("this command writes {} itself; send its standard output elsewhere", path.string()));
  if (fs::exists(status))
    const os::AppendFile unlocked{path};
  if (fs::exists(status) && overwrite == Overwrite::refuse)
    throw InputError(
        fmt::format("{} exists; choose another name, or replace it with --force", path.string()));

  if (path.has_parent_path() && (fs::create_directories(path.parent_path(), error), error))
    cannot_write(path, error);
  fs::remove(write_draft(path, ""), error);
}

void replace_file(const fs::path& path, std::string_view content) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);  // A link stays a link.
  if (error)
    cannot_write(path, error);
  std::optional<os::AppendFile> lock;  // A run may have started on this file since it was prepared.
  if (fs::exists(target, error))
    lock.emplace(target);
  const fs::path draft = write_draft(target, content);
  fs::rename(draft, target, error);
  if (error) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    cannot_write(path, error);
  }
}

std::string read_file(const fs::path& path, Bytes limit) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size > limit.value)
      throw InputError(fmt::format("{} is over the limit of {}; split it", path.string(), describe(limit)));
  };
  std::string content;
  std::error_code unknown_size;
  if (const auto size = fs::file_size(path, unknown_size); !unknown_size) {
    check_size(size);
    content.reserve(size);
  }
  std::ifstream file{path, std::ios::binary};
  for (std::array<char, 1 << 16> block{}; file.read(block.data(), block.size()) || file.gcount() > 0;) {
    content.append(block.data(), static_cast<std::size_t>(file.gcount()));
    check_size(content.size());
  }
  if (!file.eof())
    throw InputError(fmt::format("cannot read {}: {}", path.string(), last_error().message()));
  return content;
}

fs::path new_private_folder(const fs::path& parent, std::string_view prefix) {
  fs::path folder = fs::absolute(parent) / fmt::format("{}{:08x}", prefix, std::random_device{}());
  if (!fs::create_directory(folder))
    throw InputError(folder.string() + " exists; try again");
  fs::permissions(folder, fs::perms::owner_all);
  return folder;
}

}  // namespace clsweep
