#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

#include "base/errors.hpp"
#include "base/list.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

using Counts = std::vector<std::uint64_t>;

Counts counts_in(std::string_view text) {
  return parse_counts("groups", text, 1'000'000);
}

}  // namespace

TEST_CASE("each form of a list, and a mix") {
  CHECK(counts_in("4, 1,2,4") == Counts{1, 2, 4});
  CHECK(counts_in("3..6") == Counts{3, 4, 5, 6});
  CHECK(counts_in("8..30+8") == Counts{8, 16, 24});
  CHECK(counts_in("1..20x2,5..6") == Counts{1, 2, 4, 5, 6, 8, 16});
  CHECK(parse_sizes("size", "4096,1.5kB,1MiB..16mibx4,1GB") ==
        std::vector{Bytes{1500}, Bytes{4096}, MiB, MiB * 4, MiB * 16, Bytes{1'000'000'000}});
}

TEST_CASE("a bad list names the option and the cause") {
  const auto [text, cause] = GENERATE(table<const char*, const char*>({{"0", "zero or negative"},
                                                                       {"-1", "zero or negative"},
                                                                       {"1..8+0", "zero or negative"},
                                                                       {"1000001", "too large"},
                                                                       {"18446744073709551617", "too large"},
                                                                       {"8..1", "backwards"},
                                                                       {"1..8x1", "never grows"},
                                                                       {"1..1000000", "over 100,000 points"},
                                                                       {"1.5", "not a whole number"},
                                                                       {"4MiB", "not a whole number"},
                                                                       {"1,,2", "not a whole number"},
                                                                       {"nan", "not a whole number"}}));
  CHECK_THROWS_WITH(counts_in(text), mentions("--groups") && mentions(cause));
}

TEST_CASE("any mix of items gives the union of their values") {
  std::mt19937_64 random{1};
  for (int trial = 0; trial < 500; ++trial) {
    std::set<std::uint64_t> wanted;
    std::string text;
    for (std::uint64_t items = 1 + random() % 4; items > 0; --items) {
      const std::uint64_t first = 1 + random() % 300;
      const std::uint64_t last = first + random() % 300;
      const std::uint64_t step = 2 + random() % 9;
      const bool geometric = random() % 2 == 0;
      for (std::uint64_t value = first; value <= last; value = geometric ? value * step : value + step)
        wanted.insert(value);
      text += fmt::format("{}{}..{}{}{}", text.empty() ? "" : ",", first, last, geometric ? 'x' : '+', step);
    }
    INFO(text);
    REQUIRE(counts_in(text) == Counts(wanted.begin(), wanted.end()));
  }
}

TEST_CASE("any text gives ascending values within the limit, or an input error") {
  constexpr std::string_view letters = "00112789...,,+x- eK";
  std::mt19937_64 random{2};
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text(random() % 8, ' ');
    std::ranges::generate(text, [&] { return letters[random() % letters.size()]; });
    INFO(text);
    try {
      const Counts counts = parse_counts("groups", text, 5000);
      REQUIRE((!counts.empty() && counts.front() >= 1 && counts.back() <= 5000));
      REQUIRE(std::ranges::adjacent_find(counts, std::greater_equal{}) == counts.end());
      ++accepted;
    } catch (const InputError& error) {
      REQUIRE_THAT(error.what(), mentions("--groups"));
    }
  }
  CHECK(accepted > 200);
}

}  // namespace clsweep
