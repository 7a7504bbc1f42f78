#include "base/worker.hpp"

#include <csignal>
#include <cstdlib>
#include <future>
#include <string>
#include <vector>

#include "base/console.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

const JobKind echoing{"echo", [](Worker& worker) { return worker.input(); }};

const JobKind nesting{"nest",
                      [](Worker& worker) { return run_worker(echoing.name, worker.input()).value(); }};

const JobKind talking{"talk", [](Worker&) {
                        print(os::variable("CLSWEEP_TEST_WORD").value_or(""));
                        notice("aside");
                        return Json{};
                      }};

const JobKind ending{"end", [](Worker& worker) -> Json {
                       worker.tell("a first step, with a longer name");
                       worker.tell("the last step");
                       const std::string how = worker.input();
                       if (how == "input")
                         throw InputError("no such file");
                       if (how == "device")
                         throw DeviceError("no such device");
                       if (how == "abandon")
                         worker.abandon({Outcome::device_failed, "it hung"});
                       if (how != "exit")
                         std::raise(how == "kill" ? SIGKILL : SIGTERM);
                       std::_Exit(0);
                     }};

// Does what its name starts with.
void risk(const std::string& name) {
  if (name.starts_with("crash"))
    std::_Exit(1);
  if (name == "lose the device")
    throw DeviceError("it is gone");
  if (name == "bad input")
    throw InputError("no such file");
}

// For each risk, and then for one around it, whether it was taken.
const JobKind risking{"risk", [](Worker& worker) {
                        std::vector<bool> taken;
                        for (const Json& names : worker.input().at("risks"))
                          taken.push_back(take_risk("around " + names.dump(), [&] {
                            taken.push_back(take_risk(names[0], [&] { risk(names[0]); }));
                            risk(names[1]);
                          }));
                        risk(worker.input().at("afterwards"));
                        return Json(taken);
                      }};

std::vector<bool> risks_taken(const std::vector<std::vector<std::string>>& risks,
                              const std::string& afterwards = "") {
  for (Json input{{"risks", risks}, {"afterwards", afterwards}};;)
    if (const WorkerEnd end = run_worker(risking.name, input); !end.blame_risk(input))
      return end.value();
}

TEST_CASE("a risk that ends a worker costs only itself") {
  CHECK(risks_taken({{"first", ""}, {"crash", ""}, {"lose the device", ""}, {"last", "crash"}}) ==
        std::vector{true, true, false, true, false, true, false});
}

TEST_CASE("bad input, or an end outside any risk, ends the job") {
  CHECK_THROWS_AS(risks_taken({{"bad input", ""}}), InputError);
  CHECK_THROWS_WITH(risks_taken({{"first", ""}}, "crash"), mentions("exit code 1"));
}

TEST_CASE("a worker's input and result arrive byte for byte") {
  const Json input{{"path", std::string{"caf\xe9\0\xff", 6}}, {"large", std::string(3'000'000, 'x')}};
  CHECK((run_worker(echoing.name, input).value() == input));
  CHECK((run_worker(nesting.name, input).value() == input));
  CHECK(Worker::current() == nullptr);
}

TEST_CASE("several threads can each have a worker") {
  std::vector<std::future<Json>> results(4);
  for (std::size_t i = 0; i < results.size(); ++i)
    results[i] = std::async(std::launch::async, [i] { return run_worker(echoing.name, i).value(); });
  for (std::size_t i = 0; i < results.size(); ++i)
    CHECK(results[i].get().get<std::size_t>() == i);
}

TEST_CASE("a worker's streams can be captured") {
  const WorkerEnd end = run_worker(talking.name, {}, os::Streams::captured, {{"CLSWEEP_TEST_WORD", "hello"}});
  CHECK(end.process.output == "hello");
  CHECK(end.process.errors == "aside\n");
}

TEST_CASE("a worker's failure keeps its type") {
  CHECK_THROWS_AS(run_worker(ending.name, "input").value(), InputError);
  CHECK_THROWS_AS(run_worker(ending.name, "device").value(), DeviceError);
  CHECK_THROWS_WITH(run_worker(ending.name, "abandon").value(), "it hung");
  CHECK_THROWS_AS(run_worker(ending.name, "terminate"), Interrupted);
}

TEST_CASE("a worker that ends without a result has crashed, in what it last told") {
  for (const auto& [how, cause] : {std::pair{"kill", "Killed"}, {"exit", "exit code 0"}}) {
    const WorkerEnd end = run_worker(ending.name, how);
    CHECK_FALSE(end.result.has_value());
    CHECK_FALSE(end.failure.has_value());
    CHECK(end.activity.get<std::string>() == "the last step");
    CHECK_THROWS_WITH(end.value(), mentions(cause));
  }
}

}  // namespace
}  // namespace clsweep
