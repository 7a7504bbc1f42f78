#pragma once

// The one way in which result files are read: any mix of kinds, each with the record of its run.

#include <any>
#include <filesystem>
#include <functional>
#include <map>

#include "files/csv_table.hpp"
#include "files/run_record.hpp"

namespace clsweep {

struct Input {
  std::string name;
  std::filesystem::path folder;  // Where it lies, with the other files of its run. Not for showing.
  std::string_view kind;         // Its command; empty if the file could not be read,
  std::string error;             // for this reason.
  std::optional<RunRecord> run;
  Completion completion = Completion::finished;  // By its record, and by its last line.
  std::vector<std::string> warnings;
  std::size_t row_count = 0;
  std::any content;                                   // A vector of its kind's rows.
  std::map<Origin, std::shared_ptr<Origin>> origins;  // By what the file says; the rows point to them.
  std::string first_time;
  std::string last_time;
  // A hash of what each row with no host name measured, if there are other files to tell this one from.
  std::optional<std::vector<std::size_t>> anonymous_points;
};

// Among the many files of a fleet, one that cannot be read must not hide the rest.
enum class Unreadable { refuse, set_aside };

// A folder stands for the files that one command left in it: the last of `kinds` that can be read and has
// one. Prints the files' warnings. Cards in different machines share PCI addresses, so an anonymous file
// whose points are mostly in another too lends its name as the host. A device's sweep, search and size scan
// differ in their points, and stay one device.
std::vector<Input> load(std::span<const std::filesystem::path> paths, std::span<const FileKind> kinds,
                        Unreadable unreadable, const Import& import = {});

// One file from its text, as if it had no record.
Input load_text(const std::string& name, std::string text, std::span<const FileKind> kinds);

// Gives the file's name to those of its devices that have no host name.
void lend_host_name(Input& file, const std::string& file_name);

// The rows of all files that hold this type.
template <class Content>
std::vector<Content> content_of(std::span<const Input> files) {
  std::vector<Content> all;
  for (const Input& file : files)
    if (const auto* rows = std::any_cast<std::vector<Content>>(&file.content))
      all.insert(all.end(), rows->begin(), rows->end());
  return all;
}

inline constexpr auto stamp_columns = std::to_array<std::string_view>(
    {"format", "timestamp", "host", "device", "device_id", "platform", "driver"});

std::vector<std::string> stamp_cells(const Stamp& stamp);

// Reads those columns of each row, and counts the row in its file.
class StampReader {
 public:
  StampReader(CsvTable& table, Input& input);
  // `key` spells what the row measured.
  Stamp read(const std::function<std::string()>& key);

 private:
  CsvTable& table_;
  Input& input_;
  std::vector<CsvTable::Column> columns_;
  std::string nameless_device_;
};

}  // namespace clsweep
