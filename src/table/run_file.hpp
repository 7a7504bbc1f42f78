#pragma once

// The CSV and record of a run in progress, locked against other runs. A row reaches the file as soon as it is
// added.

#include <mutex>

#include "base/os.hpp"
#include "table/columns.hpp"

namespace clsweep {

// What to do if the file exists.
enum class Opening { refuse, replace, resume };

// A run that can resume needs its record. Another gives way to a JSON of that name, such as its own --json.
enum class RecordNeed { required, where_free };

struct RunOutput {
  std::filesystem::path csv;
  Opening opening;
  RecordNeed record;
  std::vector<DevicePlan> plans;
};

// Makes sure that the run could open its files, and changes none. A run that resumes also takes the plans'
// array sizes from the earlier one.
void prepare_run_output(RunOutput& output);

// Several threads may use one. Failures are InputErrors.
class RunFile {
 public:
  RunFile(const RunOutput& output, const Cells& header, const std::string& command_line);

  // The whole file, as an earlier run left it; empty unless the run resumes.
  [[nodiscard]] const std::string& earlier_text() const { return earlier_text_; }
  // All of the rows or none. `device` indexes the plans; `samples` are those of the last row.
  void add(std::size_t device, std::span<const Cells> rows, std::span<const Seconds> samples);
  // Brings the record up to date.
  void save(Completion completion);

 private:
  void take_up_earlier_run(const Cells& header);
  void save_record();

  std::filesystem::path csv_;
  os::AppendFile file_;
  std::optional<Json> record_;
  std::string earlier_text_;
  std::size_t columns_;  // An earlier release's file has fewer.
  std::mutex mutex_;
  std::size_t row_count_ = 0;
  Stopwatch since_save_;
  Seconds save_cost_{};
};

}  // namespace clsweep
