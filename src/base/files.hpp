#pragma once
// Reading and writing whole files, under the rule that nothing is overwritten without --force.
// Failures are InputErrors.

#include <filesystem>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace clsweep {

// `never` is for a file that the user did not name and that no run of ours wrote, which --force does not
// cover.
enum class Overwrite { refuse, allow, never };

// However the paths are spelled, and whether or not the file exists yet.
bool same_file(const std::filesystem::path& one, const std::filesystem::path& other);

// Creates the file's folder, and proves that the file can be written and that no run holds its lock, before
// any work is spent on it.
void prepare_output(const std::filesystem::path& path, Overwrite overwrite);

// By what this release and earlier ones put in each kind of file that they write under a name of their own
// choosing: rows, records, analysis.json, pages, figures, gnuplot scripts and emitted kernels.
bool written_by_clsweep(const std::filesystem::path& path);

// `prepare_output` for a name that clsweep derived, where --force covers only what clsweep wrote.
void prepare_unnamed_output(const std::filesystem::path& path, Overwrite overwrite);

// The file has all of the new content or, after any failure, its old one.
void replace_file(const std::filesystem::path& path, std::string_view content);

// The same, and only its owner can read it, even for a moment.
void write_private(const std::filesystem::path& path, std::string_view content);

// Pipes are read too. A regular file over the limit is refused unread.
std::string read_file(const std::filesystem::path& path, Bytes limit);

// For its owner alone, under a name that no other process has. It goes with this object, with all that is in
// it.
class TemporaryFolder {
 public:
  // Under TMPDIR, or TMP on Windows.
  TemporaryFolder();
  TemporaryFolder(const std::filesystem::path& parent, std::string_view prefix);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path path;
};

}  // namespace clsweep
