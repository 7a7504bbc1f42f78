#include <algorithm>

#include "example.hpp"
#include "studies/offload/job.hpp"
#include "studies/offload/model.hpp"
#include "studies/offload/study.hpp"
#include "support/catch.hpp"

namespace clsweep::offload {
namespace {

Verdict example_verdict(const Survey& survey, Way way) {
  return conclude(survey).conclusion.value().verdicts[way];
}

}  // namespace

TEST_CASE("each way of working pays for what it does") {
  const Survey survey = example_survey(100);
  CHECK(total(example_verdict(survey, Way::every_call).predicted).count() == Approx(0.5 + 1 + 0.011));
  CHECK(total(example_verdict(survey, Way::once).predicted).count() == Approx(0.5 + 0.01 + 0.011));
  CHECK(total(example_verdict(survey, Way::resident).predicted).count() == Approx(0.011));
}

TEST_CASE("the verdict names the largest cost") {
  const Survey survey = example_survey(100);
  CHECK(example_verdict(survey, Way::every_call).sentence ==
        "Stay on the CPU: the device takes 1.51 s against 211 ms on all cores, and 60% of its time goes to "
        "transfers.");
  CHECK(example_verdict(survey, Way::once).cause == Cause::startup);
  CHECK_THAT(example_verdict(survey, Way::resident).sentence, mentions("Offload: the device is 19.2 times"));
  CHECK(example_verdict(example_survey(260), Way::once).choice == Choice::either);
}

TEST_CASE("a CPU device is never recommended, however fast") {
  Survey survey = example_survey(100);
  survey.device_kind = DeviceKind::cpu;
  CHECK(example_verdict(survey, Way::resident).choice == Choice::cpu);
  CHECK_THAT(example_verdict(survey, Way::resident).sentence, mentions("the host's own CPU"));
}

TEST_CASE("the break-even number of calls pays off the fixed costs") {
  Survey survey = example_survey(1);
  survey.startup[Phase::build] = Seconds{0.001};
  CHECK(break_even_repeats(survey, Way::once) == Repeats{256});  // 0.511 s at 2 ms a call.
  CHECK(break_even_repeats(survey, Way::resident) == Repeats{1});
  CHECK_FALSE(break_even_repeats(survey, Way::every_call));
}

TEST_CASE("the break-even size says how it was found") {
  const auto between = break_even_size(example_survey(100), Way::once).value();
  CHECK(between.basis == Basis::interpolated);
  CHECK(between.elements.real() == Approx(1e6 * 0.501 / 0.191));

  Survey few_calls = example_survey(10);
  const auto beyond = break_even_size(few_calls, Way::once).value();
  CHECK(beyond.basis == Basis::extrapolated);
  Survey small = example_survey(1);
  small.sizes.resize(1);
  CHECK(break_even_size(small, Way::once).value().basis == Basis::more_than);
  CHECK(beyond.elements.real() == Approx(1e6 * 0.5001 / 0.0101));
  CHECK(break_even_text(beyond) == "50,000,000, extrapolated");

  CHECK(break_even_size(few_calls, Way::resident).value().basis == Basis::at_most);
  CHECK_FALSE(break_even_size(few_calls, Way::every_call));
  few_calls.capacity = Elements{40'000'000};
  CHECK_FALSE(break_even_size(few_calls, Way::once));
}

TEST_CASE("a chance win at a small size is not the break-even") {
  Survey survey = example_survey(1);
  survey.job.dims = survey.sizes[2].dims;
  survey.sizes[1].all_cores = Seconds{1e-4};
  CHECK(break_even_size(survey, Way::resident).value().elements > survey.sizes[1].dims.elements());
}

TEST_CASE("real runs do not move the prediction") {
  Survey survey = example_survey(100);
  for (const double seconds : {9.0, 1.042, 0.1})
    survey.real_runs.emplace_back()[Phase::kernel] = Seconds{seconds};
  const Conclusion conclusion = conclude(survey).conclusion.value();
  CHECK(total(conclusion.verdicts[Way::once].predicted).count() == Approx(0.521));
  CHECK(conclusion.comparison.value().error.value == Approx(-0.5));
}

TEST_CASE("advice follows from the costs") {
  Survey survey = example_survey(100);
  const auto advice = [&] { return join(conclude(survey).conclusion.value().advice, "\n"); };
  CHECK_THAT(advice(), mentions("takes 2.9 times as long"));
  CHECK_THAT(advice(), mentions("about 1.2 ms instead of 9 ms"));
  CHECK_THAT(advice(), !mentions("persistence"));
  survey.first_platform = Seconds{2};
  survey.transfers.front().time = Seconds{1e-3};
  CHECK_THAT(advice(), mentions("persistence") && !mentions("pinned"));
}

TEST_CASE("a size that does not fit is refused with the limit that it meets") {
  const Dims billion{1, 1'000'000'000};
  CHECK_FALSE(misfit(Workload::add, billion, {GiB * 15, GiB * 12, GiB * 4}));
  CHECK_THAT(misfit(Workload::add, billion, {GiB * 14, GiB * 12, GiB * 4}).value(), mentions("host memory"));
  CHECK_THAT(misfit(Workload::add, billion, {GiB * 15, GiB * 12, GiB * 4, true}).value(),
             mentions("host memory"));
  CHECK_THAT(misfit(Workload::add, billion, {GiB * 15, GiB * 11, GiB * 4}).value(),
             mentions("device memory"));
  CHECK_THAT(misfit(Workload::add, billion, {GiB * 15, GiB * 12, GiB * 3}).value(), mentions("buffer"));
  CHECK(largest_fitting(Workload::add, billion, {GiB, GiB, MiB}) == Dims{1, 262'144});
  CHECK(largest_fitting(Workload::jacobi, {9, 9}, {GiB, GiB, MiB}) == Dims{512, 512});
}

TEST_CASE("the sizes ascend through the job's own, within memory") {
  const Room room{GiB, GiB, MiB * 20};
  for (const Workload workload : values_of<Workload>()) {
    for (const Dims asked : {Dims{3, 3}, Dims{3, 100'003}, Dims{100'003, 3}, Dims{999, 1001}}) {
      const Dims dims = is_matrix(workload) ? asked : Dims{1, asked.elements().value};
      const std::vector<Dims> sizes = size_ladder({workload, dims}, std::nullopt, room);
      CHECK(std::ranges::count(sizes, dims) == 1);
      CHECK(std::ranges::adjacent_find(sizes, std::greater_equal{}, &Dims::elements) == sizes.end());
      CHECK(sizes.front().elements() < Elements{2100});
      CHECK(arrays_of(workload, sizes.back()).front().size > room.buffer / 5);
      CHECK_FALSE(misfit(workload, sizes.back(), room));
    }
  }
}

}  // namespace clsweep::offload
