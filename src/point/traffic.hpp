#pragma once
// What an observed launch did, as far as that bears on its speed.

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "point/access.hpp"

namespace clsweep {

// Of global and constant memory, partial results apart.
struct ByteCount {
  Bytes moved;     // Those read before they were written, and those written.
  Bytes read;      // The former.
  Bytes distinct;  // Each once.
  // `moved` and `distinct` again, in whole sectors; on a CPU, in whole cache lines.
  Bytes fetched;
  Bytes touched;
};

struct AccessPattern : AccessCount {
  bool is_thin = false;     // Too few of its requests were sampled to judge by.
  bool is_indexed = false;  // What an array holds moves its address.
  Bytes size;               // Of what one work-item takes.
  double work_items = 0;    // That take part in a request.
  // How far its address typically moves to the next work-item in each dimension, and to a loop's next round.
  std::array<std::optional<Bytes>, 3> step;
  std::optional<Bytes> round_step;
  Share has_next_round;  // Of its executions.
  ByteCount of_array;
};

struct LaunchTraffic {
  ByteCount bytes;
  std::vector<AccessPattern> accesses;  // Local memory and images have no sectors, and are left out.
  double operations = 0;  // Operators of the source that ran, with dearer ones counted several times.
  bool has_images = false;
  bool has_local_memory = false;
};

}  // namespace clsweep
