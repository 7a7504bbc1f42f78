#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/rows.hpp"
#include "views/text/standings.hpp"

namespace clsweep {

TEST_CASE("a cell writes its number by its type, and leaves text alone") {
  const TableRow row{"1,024",
                     WorkItems{131072},
                     CountRange{1024, 4096},
                     CountRange{2048},
                     CountRange{.to = 1056},
                     Gbps{3085.54},
                     Share{0.92},
                     MiB * 64,
                     std::optional<Gbps>{}};
  CHECK(join(cell_texts(row), "|") ==
        "1,024|131,072|1,024 to 4,096|2,048 or more|1,056 or fewer|3085.5|92%|64 MiB|");
  CHECK(join(cell_texts(row, Digits::plain), "|") ==
        "1,024|131072|1024 to 4096|2048 or more|1056|3085.5|0.92|67108864|");
}

TEST_CASE("a table gives the smallest count tried as a bound, and to programs as a number") {
  const auto rows = rows_of({{1024, 1000}, {2048, 1000}, {4096, 1000}}, {.device = "A, B"});
  CHECK(exported_table({list_of(rows), default_threshold}, TableFormat::csv)
            .ends_with("\"A, B\",add,1000.0,,262144,1024,256,saturated\n"));
  for (const TableFormat format : {TableFormat::markdown, TableFormat::latex})
    CHECK_THAT(exported_table({list_of(rows), default_threshold}, format), mentions("1,024 or fewer"));
}

TEST_CASE("needs in workgroups and in work-items share a clause only if the same device wins both") {
  const auto said = [](GroupSize size) {
    const auto rows =
        rows_of({{1, 100}, {2, 200}, {4, 400}, {8, 400}, {16, 400}}, {.device = "A", .size = size}) +
        rows_of({{1, 50}, {4, 200}, {8, 400}, {16, 400}, {32, 400}}, {.device = "B"});
    const std::vector<Series> series = group_series(list_of(rows), default_threshold);
    return standings_sentences(standings_of(series), Labels{series}).at(0);
  };
  CHECK_THAT(said(GroupSize{256}),
             mentions("A needs fewer workgroups (4 against 8) and work-items (1,024 against 2,048)."));
  CHECK_THAT(
      said(GroupSize{1024}),
      mentions("A needs fewer workgroups (4 against 8); B needs fewer work-items (2,048 against 4,096)."));
}

}  // namespace clsweep
