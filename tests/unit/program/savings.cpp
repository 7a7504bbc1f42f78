#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "base/lists.hpp"
#include "studies/program/excerpt.hpp"
#include "studies/program/tracks.hpp"
#include "studies/program/views.hpp"
#include "studies/program/words.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep::capture {
namespace {

// Its calls take a second in all, and the best launch is twice as fast.
KernelRow halved(const std::string& kernel, HoldsFor holds_for = HoldsFor::every_call) {
  return {.stamp = stamp_of("Model A"),
          .kernel = kernel,
          .calls = 4,
          .seconds = Seconds{1},
          .global_size = "1024",
          .replay_seconds = Seconds{0.25},
          .best_seconds = Seconds{0.125},
          .best_groups = Workgroups{4},
          .best_local_size = "256",
          .holds_for = holds_for,
          .note = "Launch it so."};
}

// We took a further 100 s.
Profile profile_of(std::vector<KernelRow> rows, double kernels, double host, double hidden_host = 0) {
  const Stamp stamp = stamp_of("Model A");
  return {.kernels = std::move(rows),
          .time = ProgramTime{.program = {stamp},
                              .account = {{stamp, Activity::kernels, Seconds{kernels}},
                                          {stamp, Activity::clsweep, Seconds{100}},
                                          {.stamp = stamp,
                                           .activity = Activity::host,
                                           .seconds = Seconds{host},
                                           .busy_seconds = Seconds{host + hidden_host}}}}};
}

std::vector<double> seconds_saved(const Profile& profile) {
  return vector_of(ranked_advice(profile).advice, [](const Saving& one) { return one.saves.count(); });
}

std::string said_of(const Profile& profile) {
  return join(split(profile_text(profile), "\n"), " ");
}

}  // namespace

TEST_CASE("the program's gain is of its wall time, less ours and less what changes the results") {
  const Profile profile = profile_of({halved("a"), halved("b", HoldsFor::if_folded)}, 2, 8);
  const Ranking ranking = ranked_advice(profile);
  CHECK((ranking.whole == Seconds{10} && ranking.time_after() == Seconds{9.5}));
  CHECK(ranking.if_folded.size() == 1);
  CHECK_THAT(said_of(profile), mentions("9.5 s in place of 10 s: 1.05 times") && mentions("2.00x if folded"));
  CHECK_THAT(said_of({.kernels = {halved("a")}}),
             mentions("the kernels would take") && !mentions("the program would"));
}

TEST_CASE("a launch that saves under 2% is no advice, but stays with its kernel") {
  const Profile profile = profile_of({halved("a")}, 1, 29);
  CHECK(seconds_saved(profile).empty());
  CHECK_THAT(said_of(profile), mentions("97%, goes to the host's own work") && mentions("Launch it so.") &&
                                   !mentions("--apply"));
}

TEST_CASE("a launch that --apply cannot give is advised, with no offer to apply it") {
  Profile profile = profile_of({halved("a")}, 1, 1);
  CHECK_THAT(said_of(profile), mentions("--apply"));
  profile.beyond_apply = profile.kernels;
  CHECK_THAT(said_of(profile), mentions("Change the launch of a") && !mentions("--apply"));
}

TEST_CASE("a launch that was proven for some calls saves at most its time, and --apply saves their share") {
  KernelRow row = halved("a", HoldsFor::these_arguments);
  row.matching_calls = 1;
  CHECK(ranked_advice(profile_of({row}, 1, 1)).applied == Seconds{0.125});
  CHECK_THAT(said_of(profile_of({row}, 1, 1)), mentions("saves at most 500 ms"));
  row.holds_for = HoldsFor::every_call;
  CHECK(ranked_advice(profile_of({row}, 1, 1)).applied == Seconds{0.5});
  CHECK_THAT(said_of(profile_of({row}, 1, 1)), mentions("saves 500 ms"));
}

TEST_CASE("a bound on a kernel's accesses leaves out what its launch saves") {
  KernelRow row = halved("a");
  row.diagnosis = {.limit = Limit::scattered_requests, .most_gain = 8};
  CHECK(seconds_saved(profile_of({row}, 1, 1)) == std::vector{0.5, 0.375});
  CHECK_THAT(said_of(profile_of({row}, 1, 1)), mentions("at most 375 ms beyond its new launch"));
  row.best_seconds.reset();
  CHECK(seconds_saved(profile_of({row}, 1, 1)) == std::vector{0.875});
  for (const Limit limit : {Limit::memory, Limit::not_memory, Limit::cache, Limit::unknown}) {
    row.diagnosis.limit = limit;
    CHECK(seconds_saved(profile_of({row}, 1, 1)).empty());
  }
}

TEST_CASE("kernels that overlap save less wall time than device time") {
  CHECK(seconds_saved(profile_of({halved("a"), halved("b")}, 1, 1)) == std::vector{0.25, 0.25});
  CHECK(seconds_saved(profile_of({halved("a")}, 1, 1, 0.25)) == std::vector{0.5});
  CHECK(seconds_saved(profile_of({halved("a")}, 1, 1, 0.75)) == std::vector{0.25});
  CHECK_THAT(said_of(profile_of({halved("a")}, 1, 1, 1)),
             mentions("Nothing was found") && mentions("overlap"));
}

TEST_CASE("a launch saves the program the time that it saves the replay, and no larger a share") {
  KernelRow row = halved("a");
  row.seconds = Seconds{2.5};  // As when each call first touches its pages.
  CHECK(seconds_saved({.kernels = {row}}) == std::vector{0.5});
  CHECK_THAT(said_of({.kernels = {row}}), mentions("expect 1.25 times"));
  row.seconds = Seconds{1.03};
  CHECK((expected_gain(row) == 2 && against_replay(row) == InProgram::alike));
  row.seconds = Seconds{0.2};
  CHECK(seconds_saved({.kernels = {row}}) == std::vector{0.1});
  CHECK_THAT(said_of({.kernels = {row}}), mentions("may differ"));
}

TEST_CASE("a slow replay promises no call that is quicker than the best launch was") {
  KernelRow row = halved("a");
  row.matching_calls = row.calls;
  row.replay_seconds = Seconds{2};
  CHECK(seconds_saved({.kernels = {row}}) == std::vector{0.5});
  CHECK_THAT(said_of({.kernels = {row}}), mentions("may differ"));
  row.best_seconds = Seconds{0.5};
  CHECK(seconds_saved({.kernels = {row}}).empty());
}

TEST_CASE("kernels never save more than the host waited for them") {
  std::mt19937 random{1};
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution{low, high}(random);
  };
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<KernelRow> rows;
    for (const char* kernel : {"a", "b", "c"}) {
      KernelRow& row = rows.emplace_back(halved(kernel));
      row.seconds = Seconds{between(0.1, 3)};
      row.best_seconds = Seconds{between(0.001, 0.25)};
      row.diagnosis = {.limit = Limit::wasted_fetches, .most_gain = between(1, 100)};
    }
    const double kernels = device_time(rows).count() * between(0.3, 1);
    const double hidden = kernels * between(0, 1);
    const Ranking ranking = ranked_advice(profile_of(rows, kernels, 1, hidden));
    CHECK(ranking.least_time_after().count() >= 1 + hidden - 1e-9);
    CHECK(std::ranges::is_sorted(ranking.advice, std::greater{}, &Saving::saves));
  }
}

TEST_CASE("an excerpt follows #line marks, and marks no line of a kernel that has no fault") {
  const std::string source =
      "#line 1 \"a.h\"\nfloat get(global float* a, int i) {\n  return a[8 * i];\n}\n"
      "#line 2 \"k.cl\"\nkernel void other() {}\nkernel void k(global float* a) {\n  a[0] = get(a, 1);\n}\n" +
      std::string(9000, '\n');
  KernelRow row{.kernel = "k", .file = "k-2.cl"};
  row.diagnosis = {
      .limit = Limit::wasted_fetches, .blamed_file = "a.h", .blamed_line = 2, .blamed_array = "a"};
  const std::vector<AccessRow> accesses{{{.file = "a.h", .line = 2, .array = "a"}}};
  const Excerpt excerpt = excerpt_of(source, row, accesses);
  REQUIRE(excerpt.size() == 2);
  CHECK((excerpt[0].at(1).text == "  return a[8 * i];" && excerpt[0].at(1).costly.size() == 1));
  CHECK((excerpt[1].back().file == "k.cl" && excerpt[1].back().number == 5));
  row.diagnosis.limit = Limit::memory;
  CHECK(excerpt_of(source, row, accesses).at(0).at(1).costly.empty());
}

TEST_CASE("an excerpt is short, however long the kernel and its lines") {
  std::string source = std::string(5000, ' ') + "kernel void k() {" + std::string(5000, ';') + "\n";
  std::vector<AccessRow> accesses;
  for (std::uint64_t line = 2; line < 5000; ++line) {
    source += "a[0] = 1;\n";
    accesses.push_back({{.file = "k.cl", .line = line}});
  }
  const Excerpt excerpt = excerpt_of(source, {.kernel = "k", .file = "k.cl"}, accesses);
  REQUIRE(excerpt.size() == 1);
  CHECK(excerpt[0].size() <= 120);
  CHECK((excerpt[0][0].text.starts_with("... kernel void k()") && excerpt[0][0].text.size() < 500));
}

TEST_CASE("a trace's lanes are one track, and its calls are cut into slices") {
  const std::vector<Track> tracks = tracks_in(R"({"traceEvents": [
    {"ph": "M", "name": "thread_name", "pid": 9, "tid": 1, "args": {"name": "Queue 1"}},
    {"ph": "M", "name": "thread_name", "pid": 9, "tid": 2, "args": {"name": "Queue 1"}},
    {"ph": "M", "name": "thread_name", "pid": 9, "tid": 3, "args": {"name": "Thread 1"}},
    {"ph": "X", "cat": "kernels", "pid": 9, "tid": 1, "ts": 500000, "dur": 2000000},
    {"ph": "X", "cat": "upload", "pid": 9, "tid": 2, "ts": 199000000, "dur": 1e300},
    {"ph": "X", "cat": "build", "pid": 9, "tid": 3, "ts": 0, "dur": 250000}]})",
                                              Seconds{slice_count});
  REQUIRE(vector_of(tracks, &Track::name) == std::vector<std::string>{"Thread 1", "Queue 1"});
  CHECK(vector_of(tracks[1].slices, [](const SliceRow& row) { return row.seconds.count(); }) ==
        std::vector{0.5, 1.0, 0.5, 1.0});
}

}  // namespace clsweep::capture
