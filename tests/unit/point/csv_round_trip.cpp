#include <random>
#include <tuple>

#include <fmt/format.h>

#include "files/csv_table.hpp"
#include "point/sweep_csv.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

// Rows with awkward text, and with numbers of the seven digits that the file keeps.
class RowMaker {
 public:
  Row row() {
    SeriesFacts series{std::make_shared<Origin>(Origin{{text(), "d" + text(), text()}, text(), text()}),
                       {text(), "float", Width{count()}, Unroll{count()}, "strided", text(), "atomic",
                        "window", Bytes{count()}},
                       ComputeUnits{count()}};
    RowDetail detail{.timestamp = "2026-01-01T00:00:00Z", .note = text()};
    Row made{.launch = launch_of({.groups = Workgroups{count()}, .group_size = GroupSize{count()}}),
             .status = static_cast<Status>(random_() % names_of(Status{}).size())};
    made.flags.set(static_cast<Flag>(random_() % names_of(Flag{}).size()));
    made.flags.set(Flag::noisy, random_() % 2 == 0);
    if (made.status == Status::ok) {
      detail.bytes_per_launch = Bytes{count()};
      detail.seconds_per_launch = Seconds{real()};
      detail.samples = count();
      made.bandwidth = series.pin = Gbps{real()};
      made.interval = Interval{*made.bandwidth, *made.bandwidth};
      detail.timer = Timer::host;
    }
    made.series = std::make_shared<SeriesFacts>(series);
    made.detail = std::make_shared<RowDetail>(detail);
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
    std::string text = join(sweep_header().names, ",") + "\n";
    while (rows.size() < 10)
      text += join(sweep_cells(rows.emplace_back(maker.row())), ",") + "\n";
    INFO(text);
    const std::array loaded{load_text("x.csv", text, std::array{sweep_file()})};
    REQUIRE(loaded[0].completion == Completion::finished);
    const auto values = [](const Row& row) {
      const SeriesFacts& series = *row.series;
      return std::tie(*series.origin, series.work, series.compute_units, series.pin, row.launch,
                      row.bandwidth, row.interval, row.status, row.flags, *row.detail);
    };
    REQUIRE(std::ranges::equal(content_of<Row>(loaded), rows, {}, values, values));
  }
}

TEST_CASE("a cell is never a formula to a spreadsheet") {
  CHECK(csv_cell(std::string_view{"=1+1"}) == "'=1+1");
  CHECK(csv_cell(std::string_view{"a;@b"}) == "\"a;@b\"");
}

}  // namespace clsweep
