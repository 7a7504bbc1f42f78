#include "studies/program/time_rows.hpp"

#include <string>
#include <vector>

#include "base/errors.hpp"
#include "support/catch.hpp"
#include "support/rows.hpp"

namespace clsweep::capture {

TEST_CASE("the files of a program's time are read back as they were written") {
  const Stamp stamp = stamp_of("Model A");
  const ProgramTime time{
      {.stamp = stamp,
       .name = "=a,b",
       .command = "./a 'b c'",
       .wall_seconds = Seconds{3},
       .read_digest = "x01"},
      {{stamp, Activity::upload, Seconds{2}, 4, Bytes{8'000'000'000}, Seconds{4}},
       {stamp, Activity::clsweep, Seconds{1}}},
      {{.stamp = stamp, .kind = WasteKind::pageable, .saves = Seconds{1}, .rate = Gbps{2}, .line = 7}},
      {{stamp, Seconds{0}, Seconds{3}, Activity::upload, Seconds{2}}}};
  std::vector<Input> files;
  for (const std::string& text : time_csvs(time))
    files.push_back(load_text("file.csv", text, time_files()));
  const ProgramTime read = time_in(files).value_or(ProgramTime{{stamp}});
  CHECK(time_csvs(read) == time_csvs(time));
  CHECK(read.program.name == "=a,b");
  CHECK(read.own_seconds() == Seconds{2});
  CHECK(read.of(Activity::upload).rate() == Gbps{2});
  CHECK(!time_in({}));
  CHECK_THROWS_AS(load_text("account.csv", "activity,seconds,calls\nhost,-1,0\n", time_files()), InputError);
}

}  // namespace clsweep::capture
