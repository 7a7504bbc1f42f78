#include <string>
#include <vector>

#include "studies/program/advice.hpp"
#include "studies/program/row.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep::capture {
namespace {

// Its calls take a second in all, and the best launch is twice as fast.
KernelRow searched_row(const std::string& kernel, HoldsFor holds_for) {
  return {.stamp = stamp_of("Model A"),
          .kernel = kernel,
          .calls = 4,
          .seconds = Seconds{1},
          .groups = Workgroups{64},
          .group_size = GroupSize{16},
          .global_size = "1024",
          .local_size = "16",
          .constraint = LaunchConstraint::same_groups,
          .replay_seconds = Seconds{0.25},
          .best_seconds = Seconds{0.125},
          .best_groups = Workgroups{4},
          .best_local_size = "256",
          .holds_for = holds_for,
          .note = "Launch it \"so\", and not otherwise."};
}

std::vector<KernelRow> rows_in(const std::string& text) {
  return content_of<KernelRow>(std::array{load_text("kernels.csv", text, std::array{kernels_file()})});
}

}  // namespace

TEST_CASE("a program's kernels read back whole") {
  std::vector rows{searched_row("a", HoldsFor::every_call), searched_row("b", HoldsFor::these_arguments),
                   searched_row("c", HoldsFor::if_folded),
                   KernelRow{.stamp = stamp_of("Model B"), .kernel = "untimed", .calls = 1}};
  rows[1].flags.set(Flag::counted);
  rows[2].flags.set(Flag::counted);
  rows[2].flags.set(Flag::racy);
  const std::vector<KernelRow> read = rows_in(kernels_csv(rows));
  REQUIRE(read.size() == rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    CHECK(read[i].holds_for == rows[i].holds_for);
    CHECK(read[i].flags == rows[i].flags);
    CHECK(read[i].gain() == rows[i].gain());
    CHECK(read[i].note == rows[i].note);
  }
  CHECK(kernels_csv(read) == kernels_csv(rows));
}

TEST_CASE("a time of zero, which would give an endless gain, is refused") {
  std::vector rows{searched_row("a", HoldsFor::every_call)};
  rows[0].best_seconds = Seconds{0};
  CHECK_THROWS_WITH(rows_in(kernels_csv(rows)), mentions("above zero"));
}

TEST_CASE("advice comes back whole from a worker") {
  const Advice advice{.conclusion = Conclusion::faster,
                      .own = Seconds{0.25},
                      .proven = 7,
                      .ran_out_of_budget = true,
                      .best = Seconds{0.125},
                      .groups = Workgroups{12},
                      .shape = {{16, 4, 2}},
                      .holds_for = HoldsFor::if_folded,
                      .change = "Launch it so."};
  const auto read = Json::parse(Json(advice).dump()).get<Advice>();
  CHECK(read.conclusion == Conclusion::faster);
  CHECK((read.own == advice.own && read.best == advice.best && read.proven == 7));
  CHECK((read.groups == advice.groups && read.shape == advice.shape));
  CHECK(read.holds_for == HoldsFor::if_folded);
  CHECK_THAT(note_for(read), mentions("Launch it so.") && mentions("--budget"));
}

TEST_CASE("only a faster launch is advised, and only a whole search calls the program's own good") {
  for (const Conclusion conclusion :
       {Conclusion::own_launch_failed, Conclusion::inconsistent, Conclusion::nothing_else_proven,
        Conclusion::nothing_faster, Conclusion::faster_only_once, Conclusion::suits_one_call})
    CHECK_THAT(note_for({.conclusion = conclusion, .change = "Launch it so."}), !mentions("Launch it so."));
  CHECK_THAT(note_for({.conclusion = Conclusion::nothing_faster}, "", Limit::memory),
             mentions("already good"));
  CHECK_THAT(note_for({.conclusion = Conclusion::nothing_faster}, "", Limit::wasted_fetches),
             !mentions("already good"));
  CHECK_THAT(note_for({.conclusion = Conclusion::nothing_faster, .ran_out_of_budget = true}),
             !mentions("already good") && mentions("--budget"));
}

}  // namespace clsweep::capture
