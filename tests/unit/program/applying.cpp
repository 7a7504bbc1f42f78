#include <cmath>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <boost/algorithm/string/replace.hpp>

#include "base/files.hpp"
#include "intercept/spool.hpp"
#include "studies/program/proofs.hpp"
#include "studies/program/run_comparison.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep::capture {
namespace {

// Ten calls of 0.1 s, which the advised launch makes five times as fast.
KernelRow row_with_advice() {
  return {.stamp = stamp_of("Model A"),
          .kernel = "add",
          .build = "b1",
          .calls = 10,
          .seconds = Seconds{1},
          .groups = Workgroups{256},
          .global_size = "1024x1",
          .local_size = "4x1",
          .file = "add.cl",
          .replay_seconds = Seconds{0.1},
          .best_seconds = Seconds{0.02},
          .best_groups = Workgroups{16},
          .best_local_size = "64",
          .holds_for = HoldsFor::these_arguments};
}

KernelRow row_as_advised(std::uint64_t calls, double seconds) {
  return {.stamp = stamp_of("Model A"),
          .kernel = "add",
          .build = "b1",
          .calls = calls,
          .seconds = Seconds{seconds},
          .groups = Workgroups{16},
          .global_size = "1024x1",
          .local_size = "64x1"};
}

// The host takes 1 s, and so do we.
Profile run_of(const std::vector<KernelRow>& rows) {
  const Stamp stamp = stamp_of("Model A");
  return {.kernels = rows,
          .time = ProgramTime{{.stamp = stamp, .reads = 1, .read_digest = "x1"},
                              {{stamp, Activity::kernels, device_time(rows)},
                               {stamp, Activity::host, Seconds{1}},
                               {stamp, Activity::clsweep, Seconds{1}}}}};
}

}  // namespace

TEST_CASE("only a launch that was proven, and needs nothing else, is applied") {
  const TemporaryFolder folder;
  const auto write_source = [&](const std::string& text) {
    replace_file(folder.path / spool::sources_file, spool::packed(spool::Sources{{{text}}}));
  };
  write_source("#include \"../1/a.h\"\n  # include <b.h>\n");
  std::vector<SavedCall> calls(
      3, {.folder = folder.path, .global = {1024, 1}, .local = {4, 1}, .fingerprint = 1});
  calls[1].fingerprint = 2;
  calls[2].fingerprint = 3;
  calls[2].offset = {8};
  Advice advice{.shape = {{64, 1, 1}},
                .holds_for = HoldsFor::these_arguments,
                .global = {1024, 1, 1},
                .is_only_a_launch = true};
  KernelRow row = row_with_advice();
  const auto read = [&] { return read_proofs(folder.path, {&row, 1}).at(0); };

  CHECK(read().obstacle == Obstacle::proofs_missing);
  row.holds_for.reset();
  CHECK(read().obstacle == Obstacle::never_proven);
  row = row_with_advice();
  write_proofs(folder.path, std::vector{advised_launch(row, advice, calls)});
  CHECK(written_by_clsweep(folder.path / proofs_file));
  CHECK(!read().obstacle);
  CHECK(read().launch.arguments == std::set<std::uint64_t>{1, 2});
  CHECK(read().launch.new_local == Grid{64, 1, 0});
  row.holds_for = HoldsFor::every_call;
  CHECK(read().obstacle == Obstacle::row_edited);
  row = row_with_advice();
  row.best_local_size = "128";
  CHECK(read().obstacle == Obstacle::row_edited);
  row = row_with_advice();
  for (const std::string& text :
       {boost::replace_all_copy(read_file(folder.path / proofs_file, MiB), "false", "true"),
        std::string{"[1]"}, std::string{}}) {
    replace_file(folder.path / proofs_file, text);
    CHECK(read().obstacle == Obstacle::proofs_edited);
  }

  write_source("\xEF\xBB\xBF#include \"../1/a.h\" // a\r\n// #include NAME\n/*\n#include NAME\n*/");
  CHECK(!advised_launch(row, advice, calls).obstacle);
  for (const char* text :
       {"  # include NAME\n", "#/**/include \"a.h\"", "/* a\n b */ #include <a.h>", "#\\\ninclude \"a.h\"",
        "%:include \"a.h\"", "int a;\r#include \"a.h\"", "f(\"\\\"/*\");\n#include NAME\n/**/"}) {
    CAPTURE(text);
    write_source(text);
    CHECK(advised_launch(row, advice, calls).obstacle == Obstacle::unseen_header);
  }
  advice.is_only_a_launch = false;
  write_proofs(folder.path, std::vector{advised_launch(row, advice, calls)});
  CHECK(read().obstacle == Obstacle::needs_more_than_a_launch);
  advice.holds_for = HoldsFor::if_folded;
  CHECK(advised_launch(row, advice, calls).obstacle == Obstacle::changes_results);
}

TEST_CASE("a gain is foretold for the calls that took the advice, and our own time is no part of it") {
  const auto rounded = [](std::optional<double> gain) { return std::lround(gain.value_or(0) * 1000); };
  const Profile before = run_of({row_with_advice()});
  const RunComparison all = compare_profiles(before, run_of({row_as_advised(10, 0.25)}));
  CHECK(rounded(all.gain()) == 1600);
  CHECK(rounded(all.foretold_gain()) == 1667);
  CHECK(rounded(all.kernels.at(0).gain()) == 4000);
  CHECK(rounded(all.kernels.at(0).foretold_gain) == 5000);
  CHECK(all.activities.size() == 2);
  CHECK(all.cautions == std::set{RunCaution::saved_before});

  KernelRow other_build = row_as_advised(5, 0.1);
  other_build.build = "b2";
  const RunComparison half = compare_profiles(before, run_of({row_as_advised(5, 0.1), other_build}));
  CHECK(half.kernels.size() == 2);
  CHECK(rounded(half.foretold_gain()) == 1250);
  CHECK(compare_profiles(before, run_of({other_build})).kernels.size() == 1);
  CHECK(!compare_profiles(before, before).foretold_gain());
}

TEST_CASE("two runs have the same results only if all that both read back is known") {
  const auto judged = [](const ProgramRow& second) {
    const Profile before = run_of({row_with_advice()});
    Profile after = before;
    after.time.value().program = second;
    const RunComparison comparison = compare_profiles(before, after);
    return std::pair{comparison.read_back, comparison.outcome()};
  };
  using enum ReadBack;
  CHECK(judged({.reads = 1, .read_digest = "x1"}) == std::pair{same, Outcome::success});
  CHECK(judged({.reads = 1, .read_digest = "x2"}) == std::pair{different, Outcome::finding});
  CHECK(judged({.reads = 1}) == std::pair{not_hashed, Outcome::undecided});
  CHECK(judged({.reads = 2, .read_digest = "x1", .unhashed_reads = 1}) ==
        std::pair{partly_hashed, Outcome::undecided});
  CHECK(judged({.exit_code = 139, .signal = "Segmentation fault", .read_digest = "x0"}) ==
        std::pair{cut_short, Outcome::finding});
}

}  // namespace clsweep::capture
