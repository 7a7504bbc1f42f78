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

constexpr fs::perms owner_only{0600};
constexpr fs::perms as_umask_allows{0666};

std::error_code last_error() {
  return {errno, std::generic_category()};
}

[[noreturn]] void cannot_write(const fs::path& path, std::error_code error) {
  throw InputError(fmt::format("cannot write {}: {}; choose another output", path.string(), error.message()));
}

// Creates a hidden file beside `path`, where a rename onto it is atomic.
fs::path create_draft(const fs::path& path, fs::perms permissions) {
  fs::path draft = path.parent_path() / fmt::format(".clsweep-{:08x}.tmp", std::random_device{}());
  try {
    const os::AppendFile created{draft, permissions};
  } catch (const InputError&) {
    cannot_write(path, last_error());
  }
  return draft;
}

void write_whole(const fs::path& path, std::string_view content, fs::perms permissions) {
  const fs::path draft = create_draft(path, permissions);
  try {
    std::ofstream file{draft, std::ios::binary};
    file << content;
    file.close();
    if (!file)
      cannot_write(path, last_error());
    os::move_file(draft, path);  // A run may have started on this file since it was prepared.
  } catch (const InputError&) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace

bool same_file(const fs::path& one, const fs::path& other) {
  const auto resolved = [](const fs::path& path) {
    std::error_code leads_nowhere;  // As the name of a pipe does.
    const fs::path target = fs::weakly_canonical(fs::absolute(path), leads_nowhere);
    return leads_nowhere ? path : target;
  };
  std::error_code missing;
  return resolved(one) == resolved(other) || fs::equivalent(one, other, missing);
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
  if (fs::exists(status) && overwrite == Overwrite::never)
    throw InputError(fmt::format(
        "{} is in the way, and is not from a clsweep run; move it aside, or choose another output",
        path.string()));
  if (fs::exists(status) && overwrite == Overwrite::refuse)
    throw InputError(
        fmt::format("{} exists; choose another name, or replace it with --force", path.string()));

  if (path.has_parent_path() && (fs::create_directories(path.parent_path(), error), error))
    cannot_write(path, error);
  fs::remove(create_draft(path, owner_only), error);
}

bool written_by_clsweep(const fs::path& path) {
  if (std::error_code missing; !fs::is_regular_file(path, missing))
    return false;
  std::string head(4096, '\0');
  std::ifstream{path, std::ios::binary}.read(head.data(), std::ssize(head));
  const auto has = [&](std::string_view text) { return head.find(text) != std::string::npos; };
  // gnuplot signs no PNG. Ours have the background chunk that it writes, and an SVG of ours beside them.
  if (path.extension() == ".png")
    return head.substr(37, 4) == "bKGD" && written_by_clsweep(fs::path{path}.replace_extension(".svg"));
  if (head.starts_with("<!DOCTYPE html>"))
    return read_file(path, GiB).find("<footer>Written by clsweep ") != std::string::npos;
  if (head.starts_with("<svg "))
    return has(R"(font-family="Helvetica, Arial, sans-serif" role="img" aria-label=)");
  // An editor or jq may have laid it out anew.
  if (head.starts_with("{"))
    return (has("\"threshold\":") && has("\"series\":")) || (has("\"format\":") && has("\"clsweep "));
  return head.starts_with("format,timestamp,host,device,") || head.starts_with("# A figure from clsweep,") ||
         head.starts_with("// Found by clsweep tune ");
}

void prepare_unnamed_output(const fs::path& path, Overwrite overwrite) {
  // An empty file, which a shell may have just made, holds nothing to lose.
  std::error_code missing;
  prepare_output(path,
                 fs::is_empty(path, missing) || written_by_clsweep(path) ? overwrite : Overwrite::never);
}

void replace_file(const fs::path& path, std::string_view content) {
  write_whole(os::through_link(path), content, as_umask_allows);
}

void write_private(const fs::path& path, std::string_view content) {
  write_whole(path, content, owner_only);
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

TemporaryFolder::TemporaryFolder() : TemporaryFolder(os::this_system().temporary_folder, "clsweep-") {}

TemporaryFolder::TemporaryFolder(const fs::path& parent, std::string_view prefix)
    : path((parent.has_root_directory() ? parent : fs::absolute(parent)) /
           fmt::format("{}{:08x}", prefix, std::random_device{}())) {
  if (!fs::create_directory(path))
    throw InputError(path.string() + " exists; try again");
  fs::permissions(path, fs::perms::owner_all);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code already_gone;
  fs::remove_all(path, already_gone);
}

}  // namespace clsweep
