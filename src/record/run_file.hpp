#pragma once
// The CSV and sidecar of a run in progress. A row reaches the file as soon as it is added.

#include <filesystem>
#include <map>
#include <mutex>
#include <tuple>

#include "core/os.hpp"
#include "record/sidecar.hpp"

namespace clsweep::record {

Row make_row(const DevicePlan& plan, const Measurement& measurement);

// What to do if the file exists.
enum class Opening { refuse, replace, resume };

// Several threads may use one. Failures are InputErrors.
class RunFile {
 public:
  // Makes sure that the run could open the file, and changes no file. For a run that resumes, it also takes
  // the plans' array sizes from the earlier one.
  static void prepare(const std::filesystem::path& csv, Opening opening, std::vector<DevicePlan>& plans);

  RunFile(std::filesystem::path csv, Opening opening, const std::string& command,
          std::vector<DevicePlan> plans, Privacy privacy);

  // The row that an earlier run wrote for this point, if there is one. `device` indexes the plans.
  [[nodiscard]] const Row* recall(std::size_t device, const Point& point, Method method) const;
  [[nodiscard]] const std::vector<Row>& earlier_rows() const { return earlier_rows_; }

  void add(std::size_t device, const Measurement& measurement);
  // Brings the sidecar up to date.
  void save(bool finished);

 private:
  using RowKey = std::tuple<std::string, WorkKey, std::optional<Workgroups>, std::optional<GroupSize>>;

  void take_up_earlier_run();

  std::filesystem::path csv_;
  std::vector<DevicePlan> plans_;
  os::AppendFile file_;
  Sidecar sidecar_;
  std::vector<Row> earlier_rows_;
  std::map<RowKey, const Row*> earlier_points_;
  std::mutex mutex_;
  std::size_t row_count_ = 0;
  Stopwatch since_save_;
  Seconds save_cost_{};
};

}  // namespace clsweep::record
