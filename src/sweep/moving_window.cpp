#include "sweep/moving_window.hpp"

#include <algorithm>

namespace clsweep {
namespace {

constexpr std::uint64_t window_alignment = 1024;  // Elements: whole vectors, cache lines and pages.
constexpr std::uint64_t window_places = 5;

Elements aligned_up(Elements elements) {
  return Elements{divide_up(elements.value, window_alignment) * window_alignment};
}

}  // namespace

void MovingWindow::end_round() {
  front_ = aligned_up(front_ + longest_);
  longest_ = Elements{0};
  turn_ = 0;
}

Window MovingWindow::next(Elements count, Elements array) {
  const Elements cycle = aligned_up(array);
  // The last place stays a quarter of the array behind what long windows have just read.
  const Elements spacing = aligned_up(array * 3 / 4 / (window_places - 1));
  while (!is_long(count, array)) {
    if (turn_ == window_places)
      end_round();
    longest_ = std::max(longest_, count);
    const Elements first{(front_ + spacing * turn_++).value % cycle.value};
    if (first + count <= array)
      return {first, count};
  }
  end_round();
  front_ = Elements{front_.value % cycle.value};
  if (front_ + count > array)
    front_ = Elements{0};
  longest_ = count;
  const Window window{front_, count};
  end_round();
  return window;
}

std::vector<Window> MovingWindow::next(Elements count, Elements array, std::size_t launches) {
  std::vector<Window> windows(launches);
  for (Window& window : windows)
    window = next(count, array);
  return windows;
}

}  // namespace clsweep
