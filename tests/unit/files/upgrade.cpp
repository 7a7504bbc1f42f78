#include "files/upgrade.hpp"

#include <map>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

const std::vector<std::string> first_header = split("hints,status,flags,note", ",");
const std::vector<std::string> todays_header =
    split("hints,status,flags,note,finish,timeout_seconds,stride,offset", ",");

std::string upgraded(const std::string& line, const std::vector<std::string>& found = first_header) {
  CsvRecords records{line};
  records.next();
  return upgraded_line(records, found, todays_header);
}

using Plan = std::map<std::string, std::string>;

Plan upgraded_options(const Plan& recorded, const DevicePlan& plan) {
  Json json = recorded;
  upgrade_options(json, plan);
  return json;
}

TEST_CASE("an older row gains today's cells and keeps its own") {
  CHECK(upgraded("nt-load,ok,from_the_future,\"a, \"\"b\"\"\"\r\n") ==
        "nt-load,ok,from_the_future,\"a, \"\"b\"\"\",none,,1,0\n");
  CHECK(upgraded("nt-load second-pass,ok\n") == "nt-load,ok,,,launch,,1,0\n");
  CHECK(upgraded("MODE=second-pass,ok,,\n") == "MODE=second-pass,ok,,,none,,1,0\n");
  CHECK(upgraded(",failed,,no answer within the --timeout of 500 ms\n") ==
        ",failed,,no answer within the --timeout of 500 ms,none,0.5,1,0\n");
}

TEST_CASE("today's rows and damaged ones stay as they are") {
  for (const char* line :
       {",ok,,,atomic,,8,3\n", ",failed,,no answer within the --timeout of 123 s,none,123.4,1,0\n"})
    CHECK(upgraded(line, todays_header) == line);
  for (const char* line : {"nt-load\n", ",ok,,,one too many\n"})
    CHECK(upgraded(line) == line);
}

TEST_CASE("a released header is a start of today's that reaches the note") {
  CHECK(is_released_header(first_header, todays_header));
  CHECK(is_released_header(todays_header, todays_header));
  for (const char* header : {"hints,status", "status,hints,flags,note", "hints,status,flags,note,mine"})
    CHECK_FALSE(is_released_header(split(header, ","), todays_header));
}

TEST_CASE("a recorded second pass is a finish") {
  for (const auto& [then, now] :
       Plan{{"second-pass", "default"}, {"second-pass,nt-load second-pass", ",nt-load"}}) {
    const DevicePlan plan{.options = {{"--hints", now}, {"--finish", "launch"}, {"--timing", "default"}}};
    CHECK(upgraded_options({{"--hints", then}}, plan) == plan.options);
  }
  const DevicePlan no_hints{.options = {{"--hints", ""}, {"--finish", "launch"}}};
  CHECK(upgraded_options({{"--hints", "second-pass"}, {"--finish", "default"}}, no_hints) ==
        no_hints.options);
}

TEST_CASE("only the older spelling of the same value is taken for it") {
  const DevicePlan plan{.options = {{"--kernel", "k@new"}}, .older_spellings = {{"--kernel", "k@old"}}};
  CHECK(upgraded_options({{"--kernel", "k@old"}}, plan).at("--kernel") == "k@new");
  CHECK(upgraded_options({{"--kernel", "k@other"}}, plan).at("--kernel") == "k@other");
}

}  // namespace
}  // namespace clsweep
