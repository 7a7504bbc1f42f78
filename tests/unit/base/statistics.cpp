#include <algorithm>
#include <random>
#include <vector>

#include "base/statistics.hpp"
#include "support/catch.hpp"

namespace clsweep::stats {

using Sample = std::vector<double>;

TEST_CASE("the median and the deviation ignore an outlier") {
  CHECK(median(Sample{4, 1, 100, 3, 2}) == 3);
  CHECK(median(Sample{4, 1, 3, 2}) == 2.5);
  CHECK(robust_deviation(Sample{1, 2, 3, 4, 100}) == Approx(1.4826).epsilon(1e-3));
}

TEST_CASE("the interval is the pair of order statistics that the binomial distribution gives") {
  CHECK_FALSE(median_interval(Sample{1, 2, 3, 4}));
  CHECK(median_interval(Sample{5, 4, 3, 2, 1}).value().low == 1);
  const Range of_eight = median_interval(Sample{1, 2, 3, 4, 5, 6, 7, 8}).value();
  CHECK((of_eight.low == 2 && of_eight.high == 7));
}

TEST_CASE("the interval holds the true median of a skewed distribution nine times in ten") {
  const std::size_t size = GENERATE(5U, 11U, 30U);
  std::mt19937 random{3};
  std::lognormal_distribution<> duration{0, 1};
  int held = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Sample sample(size);
    std::ranges::generate(sample, [&] { return duration(random); });
    const Range range = median_interval(sample).value();
    held += range.low <= 1 && 1 <= range.high ? 1 : 0;
  }
  CHECK((held >= 880 && held <= 970));
}

TEST_CASE("the central mean lies between two near levels, and ignores what is far from them") {
  CHECK(central_mean(Sample{100, 110, 100, 110, 500}, 0.15) == Approx(105));
  CHECK(central_mean(Sample{1, 9}, 0.15) == Approx(5));
}

}  // namespace clsweep::stats
