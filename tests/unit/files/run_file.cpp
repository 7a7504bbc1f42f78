#include "files/run_file.hpp"

#include <array>
#include <filesystem>
#include <memory>
#include <string>

#include "base/files.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

struct RunFolder {
  RunFile open(Opening opening, const std::string& groups = "1,2") const {
    const DevicePlan plan{.origin = std::make_shared<Origin>(Origin{{"", "Model A"}}),
                          .options = {{"--groups", groups}},
                          .array_sizes = {MiB}};
    RunOutput output{csv, opening, RecordNeed::required, {plan}};
    prepare_run_output(output);
    return {output, {{"point", "status", "note"}, {0}}, "clsweep sweep"};
  }
  [[nodiscard]] std::string rows() const { return read_file(csv, MiB); }

  TemporaryFolder folder;
  std::filesystem::path csv = folder.path / "run.csv";
};

void add_row(RunFile&& file, const std::string& cells, EarlierRow earlier = EarlierRow::stays) {
  file.add(0, std::array{NewRow{split(cells, ",")}}, earlier);
}

TEST_CASE_METHOD(RunFolder, "resuming drops half a row, and keeps one row for a point that failed later") {
  add_row(open(Opening::refuse), "1,ok,");
  add_row(open(Opening::resume), "2,ok,");
  os::AppendFile{csv}.append("1,failed,crashed\n3,o");
  CHECK(open(Opening::resume).text() == "point,status,note\n1,failed,crashed\n2,ok,\n");
  add_row(open(Opening::resume), "1,ok,again", EarlierRow::is_replaced);
  CHECK(rows() == "point,status,note\n1,ok,again\n2,ok,\n");
}

TEST_CASE_METHOD(RunFolder, "a run that is refused changes nothing") {
  add_row(open(Opening::refuse), "1,ok,");
  CHECK_THROWS_WITH(open(Opening::refuse), mentions("--force"));
  CHECK_THROWS_WITH(open(Opening::resume, "4"), mentions("--groups"));
  {
    const RunFile running = open(Opening::resume);
    CHECK_THROWS_WITH(open(Opening::replace), mentions("another run"));
  }
  replace_file(record_path(csv), "{}");
  CHECK_THROWS_WITH(open(Opening::replace), mentions("not from a clsweep run"));
  CHECK(read_file(record_path(csv), MiB) == "{}");
  CHECK(rows() == "point,status,note\n1,ok,\n");
}

}  // namespace
}  // namespace clsweep
