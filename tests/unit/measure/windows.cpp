#include <algorithm>
#include <random>

#include "measure/moving_window.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

constexpr Elements long_array{1 << 28};

bool meets_recent(Window window, const std::vector<Window>& history) {
  Elements between;
  for (auto old = history.rbegin(); old != history.rend() && between < long_array / 4; ++old) {
    // Both run upward: the rest of the old window and the start of the new one lie between too.
    const Elements old_end = old->first + old->count;
    if (old->first < window.first + window.count && window.first < old_end &&
        between + old_end - window.first < long_array / 4)
      return true;
    between = between + old->count;
  }
  return false;
}

}  // namespace

TEST_CASE("windows of any length stay aligned and inside arrays of any length") {
  std::mt19937_64 random{6};
  MovingWindow moving;
  for (int trial = 0; trial < 20'000; ++trial) {
    const Elements array{2 + random() % (2ULL << (random() % 34))};
    const Elements count{1 + random() % std::max<std::uint64_t>(1, array.value >> (1 + random() % 12))};
    const Window window = moving.next(count, array);
    REQUIRE((window.count == count && window.first + count <= array && window.first.value % 1024 == 0));
  }
}

TEST_CASE("windows of one length never meet what was read within the last quarter of the array") {
  const Elements count = long_array / GENERATE(2U, 3U, 7U, 8U, 11U, 100U, 1000U);
  MovingWindow moving;
  std::vector<Window> history;
  for (const Window& window : moving.next(count, long_array, 3000)) {
    REQUIRE_FALSE(meets_recent(window, history));
    history.push_back(window);
  }
}

TEST_CASE("where the length changes from point to point, too few do so to move a median") {
  std::mt19937_64 random{7};
  MovingWindow moving;
  std::vector<Window> history;
  std::size_t meetings = 0;
  for (int point = 0; point < 2000; ++point) {
    const Elements count{1 + random() % (long_array.value >> (1 + random() % 10))};
    if (MovingWindow::is_long(count, long_array))
      history.push_back(moving.next(count, long_array));
    for (const Window& window : moving.next(count, long_array, 6 + random() % 6)) {
      meetings += meets_recent(window, history) ? 1U : 0U;
      history.push_back(window);
    }
  }
  CHECK(meetings < history.size() / 100);
}

TEST_CASE("in a large array, short windows start on whole rounds of a lean launch") {
  constexpr Elements round{16'384};
  for (const Window& window : MovingWindow{}.next(round * 999, long_array, 100))
    REQUIRE(window.first.value % round.value == 0);
}

TEST_CASE("five short windows in a row span most of the array") {
  MovingWindow moving;
  for (int point = 0; point < 500; ++point) {
    const auto windows = moving.next(Elements{300'000}, long_array, 5);
    const auto [lowest, highest] = std::ranges::minmax(windows, {}, &Window::first);
    REQUIRE(highest.first - lowest.first > long_array / 2);
  }
}

}  // namespace clsweep
