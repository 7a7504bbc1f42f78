#include "run/crash_guard.hpp"

#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "support/catch.hpp"

namespace clsweep {
namespace {

// Does what its name starts with.
bool trial(const std::string& name) {
  if (name.starts_with("crash"))
    std::_Exit(1);
  if (name == "throw")
    throw DeviceError("the driver refused");
  if (name == "hang")
    std::this_thread::sleep_for(Seconds{600});
  return true;
}

const JobKind trying{"try", [](Worker& worker) {
                       CrashGuard guard{worker};
                       std::vector<bool> passed;
                       for (const std::string name : worker.input().at("trials"))
                         passed.push_back(guard.attempt("outer " + name, [&] {
                           return guard.attempt(name, [&] { return trial(name); });
                         }));
                       trial(worker.input().at("afterwards"));
                       return Json(passed);
                     }};

std::vector<bool> outcomes(const std::vector<std::string>& trials, const std::string& afterwards = "") {
  return run_guarded(trying.name, {{"trials", trials}, {"afterwards", afterwards}}, Seconds{1});
}

TEST_CASE("a trial that crashes, throws or hangs costs only itself") {
  CHECK(outcomes({"first", "crash", "second", "throw", "hang", "third"}) ==
        std::vector{true, false, true, false, false, true});
}

TEST_CASE("an end outside any trial, or too many, ends the job") {
  CHECK_THROWS_WITH(outcomes({"first"}, "throw"), "the driver refused");
  CHECK_THROWS_WITH(outcomes({"first"}, "crash"), mentions("crashed or hung"));
  std::vector<std::string> crashes(9);
  for (std::size_t i = 0; i < crashes.size(); ++i)
    crashes[i] = "crash " + std::to_string(i);
  CHECK_THROWS_AS(outcomes(crashes), InputError);
}

}  // namespace
}  // namespace clsweep
