#pragma once

// The CSV and record of a run in progress, locked against other runs. A row reaches the file as soon as it is
// added.

#include <mutex>

#include "base/os/os.hpp"
#include "files/columns.hpp"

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

std::string csv_line(const Cells& cells);

struct NewRow {
  Cells cells;
  std::vector<Seconds> samples;  // For the record.
};

// What becomes of an earlier row of the same point.
enum class EarlierRow { stays, is_replaced };

// A run that resumes a file of an earlier release first rewrites it in today's format.
// Several threads may use one. Failures are InputErrors.
class RunFile {
 public:
  RunFile(const RunOutput& output, Header header, const std::string& command_line);

  // The file as it stands, and how the run that left it there ended.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Completion earlier_completion() const { return earlier_completion_; }

  // All of the rows or, after a kill, none. `device` indexes the plans.
  void add(std::size_t device, std::span<const NewRow> rows, EarlierRow earlier);
  // Brings the record up to date.
  void save(Completion completion);

 private:
  struct Line {  // NOLINT(bugprone-exception-escape): destroying a Json may allocate.
    std::string text;
    std::string point;
    std::size_t device = 0;
    Json nanoseconds;
  };

  [[nodiscard]] Line line_from(std::string text) const;
  void put(Line line, EarlierRow earlier);
  [[nodiscard]] std::string whole_text() const;
  void take_up_earlier_run(const Cells& outdated_kernels);
  void save_record();

  std::filesystem::path csv_;
  os::AppendFile file_;
  Header header_;
  std::optional<Json> record_;
  Completion earlier_completion_ = Completion::unfinished;
  std::vector<Line> lines_;
  mutable std::mutex mutex_;
  Stopwatch since_save_;
  Seconds save_cost_{};
};

}  // namespace clsweep
