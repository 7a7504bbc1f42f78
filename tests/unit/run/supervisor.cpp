#include "run/supervisor.hpp"

#include <array>
#include <cstdlib>
#include <string>
#include <thread>

#include "support/catch.hpp"

namespace clsweep {
namespace {

// Each point does what its name starts with.
Json measure_points(Worker& worker) {
  const Arguments arguments = worker.input().at("arguments");
  Supervisor supervisor{worker};
  Run run{supervisor.options(arguments), "test", {DeviceInfo{.name = "Model A"}}, arguments.text("output")};
  run.jobs.front().plan.array_sizes = {MiB};
  run.prepare(RecordNeed::required);
  const auto work = [&](const DeviceJob& job, Task& task) {
    for (const std::string& point : arguments.texts("points")) {
      if (task.file()->text().find(point + ",") != std::string::npos)
        continue;
      task.begin(point, point == "crash between points" ? Cells{} : Cells{point, "failed", "", ""});
      task.watchdog().expect();
      if (point.starts_with("crash"))
        std::_Exit(0);
      if (point.starts_with("hang"))
        std::this_thread::sleep_for(Seconds{600});
      const Share before = supervisor.done_before(job.device);
      task.write(std::array{NewRow{{point, "ok", point == "tell" ? csv_cell(before.value) : "", ""}}});
      if (point == "half")
        task.show(Share{0.5}, point);
    }
  };
  return outcome_of({}, run.measure({{"point", "status", "note", "timeout_seconds"}, {0}}, nullptr, work));
}

const JobKind measuring{"measure", measure_points};

// The rows, without their header.
std::string supervised_rows(const std::string& points, Outcome expected) {
  const TemporaryFolder folder;
  const std::string csv = (folder.path / "run.csv").string();
  const Arguments arguments{
      .values = {{"output", {csv}}, {"timeout", {"1"}}, {"points", split(points, ",")}}};
  CHECK(supervise(measuring.name, {{"arguments", arguments}}) == expected);
  const std::string text = read_file(csv, MiB);
  return text.substr(text.find('\n') + 1);
}

TEST_CASE("a crash or a hang costs one point") {
  CHECK(supervised_rows("one,crash,two,hang,three", Outcome::success) ==
        "one,ok,,\n"
        "crash,failed,the process ended with exit code 0,\n"
        "two,ok,,\n"
        "hang,failed,no answer within the --timeout of 1 s,1\n"
        "three,ok,,\n");
}

TEST_CASE("the share that was done outlasts every crash") {
  CHECK(supervised_rows("half,crash 1,crash 2,tell", Outcome::success).ends_with("tell,ok,0.5,\n"));
}

TEST_CASE("a crash that no point is to blame for ends the run") {
  CHECK(supervised_rows("one,crash between points,two", Outcome::device_failed) == "one,ok,,\n");
}

}  // namespace
}  // namespace clsweep
