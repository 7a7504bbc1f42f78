#pragma once
// A worker is this executable, started again with a job as data, for work that may crash or hang or that
// needs a new process. It dies with its parent and is passed its interrupts. Strings arrive byte for byte.
//
//   const JobKind doubling{"double", [](Worker& worker) -> Json { return 2 * worker.input().get<int>(); }};
//   const int four = run_worker(doubling.name, 2).value();

#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/json.hpp"
#include "base/os/os.hpp"

namespace clsweep {

// A worker's own view of its job. Several threads may use it.
class Worker {
 public:
  // `handle` is that of the file that holds the job, and then the worker's reports.
  explicit Worker(int handle);

  // Null in a process that is no worker.
  static Worker* current();

  [[nodiscard]] const Json& input() const { return job_.at("input"); }
  // What it is in the middle of, for its parent to blame should it get no further.
  void tell(Json activity);
  // Ends the process at once, from any thread, as if the job had returned this.
  [[noreturn]] void conclude(Json result);
  // The same, as if it had thrown this.
  [[noreturn]] void abandon(const Failure& failure);
  void serve();

 private:
  friend bool take_risk(const std::string& name, const std::function<void()>& work);
  void leave(const char* key, Json value);

  const os::SharedFile file_;
  const Json job_;
  std::mutex mutex_;
  Json report_;
  Json risk_;
};

// Does work that the job can do without, unless work of this name has ended an earlier worker of the job.
// Returns whether it did. Risks may nest, on one thread. If `work` throws, it keeps the blame until another
// risk begins or ends.
bool take_risk(const std::string& name, const std::function<void()>& work);

// To add a kind of job, define one of these at namespace scope, in the file that starts it.
struct JobKind {
  JobKind(std::string_view its_name, Json (*work)(Worker&));
  std::string_view name;
};

// With neither a result nor a failure, it crashed.
struct WorkerEnd {  // NOLINT(bugprone-exception-escape): destroying a Json may allocate.
  std::optional<Json> result;
  std::optional<Failure> failure;
  Json activity;  // The last that it told, or null.
  Json risk;      // The innermost that it was taking, or null.
  os::ProcessResult process;

  // If a risk ended it, tells the next worker's `input` to do without that, and returns true.
  bool blame_risk(Json& input) const;
  // "the process ended with Segmentation fault"
  [[nodiscard]] std::string crash_cause() const;
  // The result. A failure is thrown as it was in the worker, and a crash is a DeviceError.
  [[nodiscard]] Json value() const;
};

// Starts a worker, from any thread, and waits for it. From then on this process catches interrupts. Throws
// Interrupted if one ended the worker.
WorkerEnd run_worker(std::string_view kind, const Json& input, os::Streams streams = os::Streams::ours,
                     const os::Variables& variables = {});

// For the top of `main`. If the program's arguments are those of a worker, does its job and returns true.
bool serve_as_worker(std::span<const std::string> arguments);

}  // namespace clsweep
