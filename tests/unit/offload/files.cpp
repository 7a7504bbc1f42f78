#include <random>

#include "base/files.hpp"
#include "example.hpp"
#include "studies/offload/model.hpp"
#include "studies/offload/study.hpp"
#include "support/catch.hpp"

namespace clsweep::offload {
namespace {

std::string csv_of_survey(const Survey& survey) {
  std::string text = join(offload_header().names, ",") + "\n";
  for (const NewRow& row : offload_rows(conclude(survey)))
    text += join(row.cells, ",") + "\n";
  return text;
}

std::vector<Survey> surveys_in(const std::string& text) {
  std::vector<Survey> surveys;
  for (const Finding& finding :
       content_of<Finding>(std::array{load_text("x.csv", text, std::array{offload_file()})}))
    surveys.push_back(finding.survey);
  return surveys;
}

}  // namespace

TEST_CASE("a survey reads back whole, in any order of rows and from a doubled file") {
  Survey survey = example_survey(100);
  survey.job.workload = Workload::jacobi;
  survey.reduction = {{{Seconds{1}, Seconds{2}, Seconds{3}, Seconds{4}}},
                      {{Seconds{5}, Seconds{6}, Seconds{7}}}};
  survey.real_runs.emplace_back()[Phase::kernel] = Seconds{0.5};
  const std::string text = csv_of_survey(survey);
  std::vector<std::string> lines = split(trimmed(text), "\n");
  std::shuffle(lines.begin() + 1, lines.end(), std::mt19937{1});

  for (const std::string& file : {text, join(lines, "\r\n") + "\r\n", text + text}) {
    const std::vector<Survey> surveys = surveys_in(file);
    REQUIRE(surveys.size() == 1);
    CHECK(surveys.front().stamp.source() == survey.stamp.source());
    CHECK(surveys.front().reduction == survey.reduction);
    CHECK(surveys.front().real_runs == survey.real_runs);
    CHECK(csv_of_survey(surveys.front()) == text);
  }
}

TEST_CASE("a file that has lost any measurement is refused") {
  const std::vector<std::string> lines = split(trimmed(csv_of_survey(example_survey(1))), "\n");
  for (std::size_t lost = 1; lines.at(lost).find(",predicted,") == std::string::npos; ++lost) {
    std::vector<std::string> rest = lines;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(lost));
    CHECK_THROWS_WITH(surveys_in(join(rest, "\n") + "\n"), mentions("lacks"));
  }
}

TEST_CASE("times that a spreadsheet rounded to zero are refused") {
  Survey survey = example_survey(1);
  survey.sizes.back().device[Phase::launch] = Seconds{0};
  CHECK_THROWS_WITH(surveys_in(csv_of_survey(survey)), mentions("zero"));
  survey.one_core = Seconds{0};
  CHECK_THROWS_WITH(surveys_in(csv_of_survey(survey)), mentions("unrounded"));
}

TEST_CASE("a survey without figures keeps its reason, as text") {
  Survey survey = example_survey(1);
  survey.status = Status::wrong;
  survey.note = "<script>differs";
  const std::vector findings{conclude(surveys_in(csv_of_survey(survey)).at(0))};
  CHECK_THAT(offload_section(findings).body.str(), mentions("&lt;script&gt;differs") && !mentions("<svg"));
}

TEST_CASE("the sample of format 1 opens, and makes both figures") {
  std::vector<Finding> findings;
  for (const Survey& survey : surveys_in(read_file(CLSWEEP_SOURCE_DIR "/tests/samples/offload-1.csv", MiB)))
    findings.push_back(conclude(survey));
  REQUIRE(findings.size() == 1);
  CHECK(findings.front().conclusion.value().comparison);
  CHECK(break_even_figure(findings).panels.size() == 2);
  const auto bars = std::get<Bars>(time_figure(findings).panels.at(0).content);
  double whole = 0;
  for (const Segment& segment : bars.bars.at(1).segments)
    whole += segment.value;
  CHECK(whole == Approx(1));
  CHECK_THAT(offload_section(findings).body.str(), mentions("<svg") && mentions("Real run"));
}

}  // namespace clsweep::offload
