// The host's code against the formulas, since it is the reference for the device's.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <set>

#include "studies/offload/measuring.hpp"
#include "studies/offload/vector_math.hpp"
#include "support/catch.hpp"

namespace clsweep::offload {
namespace {

template <class T>
std::vector<T> copy_of(std::span<const std::byte> bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

std::unique_ptr<HostWork> filled_work(Workload workload, Dims dims) {
  auto work = make_work(workload, dims);
  work->fill(Seed{7});
  return work;
}

}  // namespace

TEST_CASE("add and expsin follow their formulas to the last element") {
  const Cores cores = GENERATE(Cores::one, Cores::all);
  const Dims dims{1, GENERATE(1U, 211U)};
  const auto add = filled_work(Workload::add, dims);
  const auto expsin = filled_work(Workload::expsin, dims);
  add->call(cores);
  expsin->call(cores);
  for (std::size_t i = 0; i < dims.columns; ++i) {
    CHECK(copy_of<float>(add->array(0))[i] ==
          copy_of<float>(add->array(1))[i] + copy_of<float>(add->array(2))[i]);
    const double angle = copy_of<float>(expsin->array(1))[i];
    CHECK(copy_of<float>(expsin->array(0))[i] == Approx(std::exp(std::sin(angle))).epsilon(1e-6));
  }
}

TEST_CASE("our own sin and exp are right to a few units in the last place") {
  double worst_sine = 0;
  double worst_power = 0;
  for (int step = -100'000; step < 100'000; ++step) {
    const float angle = static_cast<float>(step) * 0.08F;
    const float exponent = static_cast<float>(step) * 0.00086F;
    worst_sine = std::max(worst_sine, std::abs(vector_sin(angle) - std::sin(double{angle})));
    worst_power = std::max(worst_power, std::abs(vector_exp(exponent) / std::exp(double{exponent}) - 1));
  }
  CHECK(worst_sine < 2 * 0x1p-23);
  CHECK(worst_power < 3 * 0x1p-23);
}

TEST_CASE("rank1 adds the outer product") {
  const Dims dims{5, 23};
  const auto work = filled_work(Workload::rank1, dims);
  const auto before = copy_of<double>(work->array(0));
  const auto x = copy_of<double>(work->array(1));
  const auto y = copy_of<double>(work->array(2));
  work->call(GENERATE(Cores::one, Cores::all));
  const auto after = copy_of<double>(work->array(0));
  const std::size_t pitch = pitch_of(Workload::rank1, dims);
  for (std::size_t i = 0; i < after.size(); ++i)
    CHECK(after[i] == Approx(before[i] + 0.5 * x[i / pitch] * y[i % pitch]).epsilon(1e-14));
}

TEST_CASE("jacobi averages the interior, keeps the edges and finds the largest change") {
  const Dims dims = GENERATE(Dims{3, 3}, Dims{3, 70}, Dims{9, 16}, Dims{11, 37});
  const auto work = filled_work(Workload::jacobi, dims);
  const auto old = copy_of<float>(work->array(0));
  const float change = work->call(GENERATE(Cores::one, Cores::all));
  const auto relaxed = copy_of<float>(work->array(0));
  const std::size_t pitch = pitch_of(Workload::jacobi, dims);
  float largest = 0;
  for (std::size_t i = 0; i < old.size(); ++i) {
    const bool inner =
        i / pitch > 0 && i / pitch + 1 < dims.rows && i % pitch > 0 && i % pitch + 1 < dims.columns;
    CHECK(relaxed[i] ==
          Approx(inner ? (old[i - 1] + old[i + 1] + old[i - pitch] + old[i + pitch]) / 4 : old[i]));
    largest = std::max(largest, std::abs(relaxed[i] - old[i]));
  }
  CHECK(change == largest);
}

TEST_CASE("inputs do not repeat, so they cannot be compressed") {
  const auto work = filled_work(Workload::add, {1, 1000});
  std::set<float> values;
  for (std::size_t array = 0; array < 3; ++array)
    for (const float value : copy_of<float>(work->array(array)))
      values.insert(value);
  CHECK(values.size() > 2990);
}

TEST_CASE("one element that is slightly off, or not a number, is a mismatch") {
  const auto work = filled_work(GENERATE(Workload::add, Workload::expsin, Workload::jacobi), {1, 100});
  work->call(Cores::one);
  std::vector<float> answer = copy_of<float>(work->array(0));
  const auto mismatches = [&] {
    std::memcpy(work->answer().data(), answer.data(), work->answer().size());
    return work->mismatches().value;
  };
  CHECK(mismatches() == 0);
  answer.back() *= 1.00001F;
  CHECK(mismatches() == 1);
  answer.front() = std::numeric_limits<float>::quiet_NaN();
  CHECK(mismatches() == 2);
}

}  // namespace clsweep::offload
