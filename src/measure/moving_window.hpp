#pragma once
// Hands out fresh parts of an array, so that no launch finds its data in a cache.

#include <vector>

#include "kernel/exec/device.hpp"

namespace clsweep {

// Long windows follow one another. Short ones take turns at five places ahead of that front, because memory
// need not be equally fast everywhere, and a point must not see one part alone.
class MovingWindow {
 public:
  // The first long window after short ones can meet their data, and must not be timed.
  static bool is_long(Elements count, Elements array) { return count > array / 8; }

  // `count` is the whole array or at most half of it.
  Window next(Elements count, Elements array);
  std::vector<Window> next(Elements count, Elements array, std::size_t launches);

 private:
  void end_round(Elements array);

  Elements front_;
  std::uint64_t turn_ = 0;
  Elements longest_;  // Of the windows in this round of turns.
};

}  // namespace clsweep
