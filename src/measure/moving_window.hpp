#pragma once
// Hands out successive parts of an array, so that no launch finds its data in a cache.

#include <vector>

#include "measure/device.hpp"

namespace clsweep::measure {

class MovingWindow {
 public:
  // A window comes back to an element only after half of the array or more has passed, as long as each is the
  // whole array or at most half of it.
  Window next(Elements count, Elements array) {
    if (next_ + count > array)
      next_ = Elements{0};
    const Window window{next_, count};
    next_ = Elements{divide_up((next_ + count).value, alignment) * alignment};
    return window;
  }

  std::vector<Window> next(Elements count, Elements array, std::size_t launches) {
    std::vector<Window> windows(launches);
    for (Window& window : windows)
      window = next(count, array);
    return windows;
  }

 private:
  static constexpr std::uint64_t alignment = 1024;  // Elements: whole vectors, cache lines and pages.
  Elements next_;
};

}  // namespace clsweep::measure
