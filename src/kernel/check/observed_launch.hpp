// One untimed launch of a kernel's copy, on the real device with the real data, and all that it did.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/check/request_sample.hpp"
#include "kernel/exec/kernel_arrays.hpp"
#include "kernel/source/reading.hpp"

namespace clsweep {

// Distinct bytes of an array. Two sets with one hash are the same.
struct ByteSet {
  Bytes count;
  std::uint64_t hash = 0;
  Bytes fetched;  // In whole sectors; on a CPU, in whole cache lines.
  friend bool operator==(const ByteSet&, const ByteSet&) = default;
};

struct ArrayTraffic {
  ByteSet read;  // Before the launch wrote them.
  ByteSet written;
  friend bool operator==(const ArrayTraffic&, const ArrayTraffic&) = default;
};

struct Observation {
  // The first of each, in words.
  std::optional<std::string> overrun;
  std::optional<std::string> race;
  // An overrun ends the launch, and the rest then means nothing, unless a program's call only goes beside an
  // image.
  bool is_whole = true;
  bool would_show_any_race = true;
  std::vector<ArrayTraffic> arrays;  // By argument; a shared buffer's is its owner's.
  std::uint64_t tasks = 0;           // A hash of those that ran.
  std::vector<bool> reached;         // By site.
  SampledRequests requests;          // Empty unless they were sampled.
};

enum class Requests { ignored, sampled };

// The launch starts from the arrays' first contents, and leaves what the kernel itself would. Unless it
// overran or raced, the kernel itself must then give the same outputs. Throws NotObserved, and a Refusal if
// the kernel itself cannot take the launch.
Observation observe_launch(Context& context, const KernelReading& reading, KernelArrays& arrays,
                           BoundKernel& original, Window window, Requests requests = Requests::ignored);

}  // namespace clsweep
