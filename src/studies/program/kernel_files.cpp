#include "studies/program/kernel_files.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include "base/files.hpp"

namespace clsweep::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view first_line = "# Saved by clsweep capture, with the program's own source and data.";

// The kernel's, the descriptor's own and those that it names, if a capture wrote it.
std::set<std::string> files_of_a_capture(const fs::path& stem) {
  std::ifstream descriptor{stem.string() + ".ini"};
  std::string line;
  if (!std::getline(descriptor, line) || line != first_line)
    return {};
  std::set files{stem.filename().string() + ".cl", stem.filename().string() + ".ini"};
  while (std::getline(descriptor, line))
    if (const auto parts = split(line, "=");
        parts.size() == 2 && (parts[0] == "file" || parts[0] == "expected"))
      files.insert(parts[1]);
  return files;
}

// Those of which `write_kernel_files` could write one.
std::vector<fs::path> files_named_after(const fs::path& stem) {
  const std::string start = lower_case(stem.filename().string()) + ".";
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator{stem.parent_path()})
    if (const std::string name = lower_case(file.filename().string());
        name == start + "cl" || name == start + "ini" ||
        (name.starts_with(start) && (name.ends_with(".in") || name.ends_with(".out"))))
      files.push_back(file);
  return files;
}

// A link to the spool's copy takes no time and no room.
void move_beside(DataFile& file, const fs::path& to) {
  std::error_code no_link;
  if (fs::file_size(file.path) == file.size.value)
    fs::create_hard_link(file.path, to, no_link);
  if (!fs::exists(to))
    write_private(to, file.read({}, file.size));
  file.path = to;
}

}  // namespace

fs::path free_stem(const fs::path& folder, const std::string& kernel, const std::set<std::string>& taken) {
  for (unsigned count = 1;; ++count) {
    const std::string name = kernel.substr(0, 100) + (count > 1 ? fmt::format("-{}", count) : "");
    const std::set<std::string> ours = files_of_a_capture(folder / name);
    if (!taken.contains(lower_case(name)) &&
        std::ranges::all_of(files_named_after(folder / name),
                            [&](const fs::path& file) { return ours.contains(file.filename().string()); }))
      return folder / name;
  }
}

void write_kernel_files(const fs::path& stem, DescribedSource kernel) {
  for (const fs::path& earlier : files_named_after(stem))
    fs::remove(earlier);
  for (Argument& argument : kernel.arguments) {
    const std::string name = fmt::format("{}.{}", stem.string(), argument.name);
    if (argument.file)
      move_beside(*argument.file, name + ".in");
    if (argument.expected_file)
      move_beside(*argument.expected_file, name + ".out");
  }
  write_private(stem.string() + ".cl", kernel.source);
  write_private(stem.string() + ".ini", fmt::format("{}\n{}", first_line, descriptor_text(kernel)));
}

}  // namespace clsweep::capture
