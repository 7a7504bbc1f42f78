#include <fmt/format.h>

#include <random>

#include "record/csv.hpp"
#include "record/csv_table.hpp"
#include "support/catch.hpp"

namespace clsweep::record {
namespace {

// Rows with awkward text, and with numbers of the seven digits that the file keeps.
class RowMaker {
 public:
  Row row() {
    Row made{.timestamp = "2026-01-01T00:00:00Z",
             .source = {text(), "d" + text(), text()},
             .platform = text(),
             .driver = text(),
             .compute_units = ComputeUnits{count()},
             .work = {text(), "float", Width{count()}, Unroll{count()}, "strided", text(), "window",
                      Bytes{count()}},
             .groups = Workgroups{count()},
             .group_size = GroupSize{count()},
             .status = static_cast<Status>(random_() % names_of(Status{}).size()),
             .note = text()};
    made.work_items = *made.groups * *made.group_size;
    made.flags.set(static_cast<Flag>(random_() % names_of(Flag{}).size()));
    made.flags.set(Flag::noisy, random_() % 2 == 0);
    if (made.status == Status::ok) {
      made.bytes_per_launch = Bytes{count()};
      made.seconds_per_launch = Seconds{real()};
      made.samples = count();
      made.bandwidth = made.pin = Gbps{real()};
      made.interval = Interval{*made.bandwidth, *made.bandwidth};
      made.timer = Timer::host;
    }
    return made;
  }

 private:
  std::uint64_t count() { return 1 + random_() % (2ULL << (random_() % 26)); }
  double real() { return std::stod(fmt::format("{}e-{}", 1 + random_() % 9'999'999, random_() % 10)); }

  std::string text() {
    constexpr std::array pieces{",", ";", "\t", "\"", "'", "\n", "\r\n", "=",
                                "-", "@", "#",  " ",  "ß", "7",  "|"};
    std::string made;
    for (std::uint64_t left = random_() % 6; left > 0; --left)
      made += pieces[random_() % pieces.size()];
    return std::string{trimmed(made)};
  }

  std::mt19937_64 random_{5};
};

}  // namespace

TEST_CASE("any rows read back as they were written") {
  RowMaker maker;
  for (int file = 0; file < 100; ++file) {
    std::vector<Row> rows;
    std::string text = csv_header();
    while (rows.size() < 10)
      text += csv_line(rows.emplace_back(maker.row()));
    INFO(text);
    CsvTable table{"x.csv", text};
    const CsvFile read = read_csv(table);
    REQUIRE(read.warnings.empty());
    REQUIRE(read.rows == rows);
  }
}

TEST_CASE("a cell is never a formula to a spreadsheet") {
  CHECK(csv_cell(std::string_view{"=1+1"}) == "'=1+1");
  CHECK(csv_cell(std::string_view{"a;@b"}) == "\"a;@b\"");
}

}  // namespace clsweep::record
