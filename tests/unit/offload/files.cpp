#include <algorithm>
#include <random>

#include "analyze/offload_verdict.hpp"
#include "example.hpp"
#include "present/offload_figures.hpp"
#include "present/offload_section.hpp"
#include "record/csv_table.hpp"
#include "record/offload_csv.hpp"
#include "record/offload_json.hpp"
#include "support/catch.hpp"

namespace clsweep::offload {
namespace {

std::string csv_of_study(const Study& study) {
  return record::offload_csv(std::vector{conclude(study)});
}

std::vector<Study> studies_in(const std::string& text) {
  record::CsvTable table{"x.csv", text};
  return record::read_offload_csv(table);
}

}  // namespace

TEST_CASE("a study reads back whole, in any order of rows and from a doubled file") {
  Study study = example_study(100);
  study.job.workload = Workload::jacobi;
  study.reduction = {{{Seconds{1}, Seconds{2}, Seconds{3}, Seconds{4}}},
                     {{Seconds{5}, Seconds{6}, Seconds{7}}}};
  study.real_runs.emplace_back()[Phase::kernel] = Seconds{0.5};
  const std::string text = csv_of_study(study);
  std::vector<std::string> lines = split(trimmed(text), "\n");
  std::shuffle(lines.begin() + 1, lines.end(), std::mt19937{1});

  for (const std::string& file : {text, join(lines, "\r\n") + "\r\n", text + text}) {
    const std::vector<Study> studies = studies_in(file);
    REQUIRE(studies.size() == 1);
    CHECK(studies.front().source == study.source);
    CHECK(studies.front().reduction == study.reduction);
    CHECK(studies.front().real_runs == study.real_runs);
    CHECK(csv_of_study(studies.front()) == text);
  }
}

TEST_CASE("a file that has lost any measurement is refused") {
  const std::vector<std::string> lines = split(trimmed(csv_of_study(example_study(1))), "\n");
  for (std::size_t lost = 1; lines.at(lost).find(",predicted,") == std::string::npos; ++lost) {
    std::vector<std::string> rest = lines;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(lost));
    CHECK_THROWS_WITH(studies_in(join(rest, "\n") + "\n"), mentions("lacks"));
  }
}

TEST_CASE("times that a spreadsheet rounded to zero are refused") {
  Study study = example_study(1);
  study.sizes.back().device[Phase::launch] = Seconds{0};
  CHECK_THROWS_WITH(studies_in(csv_of_study(study)), mentions("zero"));
  study.one_core = Seconds{0};
  CHECK_THROWS_WITH(studies_in(csv_of_study(study)), mentions("unrounded"));
}

TEST_CASE("a study without figures keeps its reason, as text") {
  Study study = example_study(1);
  study.status = Status::wrong;
  study.note = "<script>differs";
  const std::vector findings{conclude(studies_in(csv_of_study(study)).at(0))};
  CHECK_THAT(present::offload_section(findings).body.str(),
             mentions("&lt;script&gt;differs") && !mentions("<svg"));
}

TEST_CASE("the sample of format 1 opens, and makes both figures") {
  record::CsvTable table{CLSWEEP_SOURCE_DIR "/tests/samples/offload-1.csv"};
  std::vector<Finding> findings;
  for (const Study& study : record::read_offload_csv(table))
    findings.push_back(conclude(study));
  REQUIRE(findings.size() == 1);
  CHECK(findings.front().conclusion.value().comparison);
  CHECK(present::offload_break_even_figure(findings).panels.size() == 2);
  const auto bars = std::get<present::Bars>(present::offload_time_figure(findings).panels.at(0).content);
  double whole = 0;
  for (const present::Segment& segment : bars.bars.at(1).segments)
    whole += segment.value;
  CHECK(whole == Approx(1));
  CHECK_THAT(present::offload_section(findings).body.str(), mentions("<svg") && mentions("Real run"));
}

TEST_CASE("a run's times are found among a driver's own output") {
  record::OffloadRun run;
  run.phases[Phase::kernel] = Seconds{0.25};
  CHECK(record::find_offload_run("driver says\n1\n" + record::offload_run_json(run)).value().phases ==
        run.phases);
  CHECK_FALSE(record::find_offload_run("Segmentation fault\n"));
}

}  // namespace clsweep::offload
