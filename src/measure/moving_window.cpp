#include "measure/moving_window.hpp"

#include <algorithm>
#include <bit>

namespace clsweep {
namespace {

constexpr std::uint64_t window_places = 5;

// To whole vectors, cache lines and pages, and in a large array to whole rounds of a lean launch: one whose
// rounds straddle powers of two, as they do not from the array's start, is 8% slower on an H100.
Elements aligned_up(Elements elements, Elements array) {
  const std::uint64_t alignment = std::max<std::uint64_t>(1024, std::bit_floor(array.value / 4096));
  return Elements{divide_up(elements.value, alignment) * alignment};
}

}  // namespace

void MovingWindow::end_round(Elements array) {
  front_ = aligned_up(front_ + longest_, array);
  longest_ = Elements{0};
  turn_ = 0;
}

// Within a point, a quarter of the array passes before an element is met again. Just after a change of
// length, under 1% of the launches meet one sooner.
Window MovingWindow::next(Elements count, Elements array) {
  const Elements cycle = aligned_up(array, array);
  // The last place stays a quarter of the array behind what long windows have just read.
  const Elements spacing = aligned_up(array * 3 / 4 / (window_places - 1), array);
  while (!is_long(count, array)) {
    if (turn_ == window_places)
      end_round(array);
    longest_ = std::max(longest_, count);
    const Elements first{(front_ + spacing * turn_++).value % cycle.value};
    if (first + count <= array)
      return {first, count};
  }
  end_round(array);
  front_ = Elements{front_.value % cycle.value};
  if (front_ + count > array)
    front_ = Elements{0};
  longest_ = count;
  const Window window{front_, count};
  end_round(array);
  return window;
}

std::vector<Window> MovingWindow::next(Elements count, Elements array, std::size_t launches) {
  std::vector<Window> windows(launches);
  for (Window& window : windows)
    window = next(count, array);
  return windows;
}

}  // namespace clsweep
