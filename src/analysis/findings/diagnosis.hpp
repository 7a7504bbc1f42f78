#pragma once

// Why one launch of a user's kernel is no faster, and how much faster it could be.

#include <cstdint>
#include <optional>
#include <string>

#include "analysis/findings/limits.hpp"
#include "point/access.hpp"

namespace clsweep {

// How to mend the access that is most to blame.
enum class Remedy {
  pack,             // An array for each field.
  group_work,       // Many work-items skip an access that their neighbours make.
  swap_dimensions,  // Another dimension of the range goes along the memory.
  tile,             // One access goes along the rows and another down the columns.
  stride_loop,      // Each work-item of a GPU walks a run of its own.
  own_runs,         // Each work-item of a CPU strides.
  sort_indices,     // The address comes from memory.
  neighbours,       // The evidence singles out none of those.
};
constexpr auto names_of(Remedy) {
  return std::to_array<std::string_view>({"pack", "group_work", "swap_dimensions", "tile", "stride_loop",
                                          "own_runs", "sort_indices", "neighbours"});
}

struct Diagnosis {
  std::optional<Limit> limit;     // Nothing unless the launch was observed and timed.
  std::optional<Gbps> effective;  // The bytes that it uses, over its time.
  std::optional<Bytes> fetched;   // The sectors that hold those bytes; on a CPU, the cache lines.
  std::optional<Gbps> ceiling;    // Of our own kernel with the nearest mix of reads and writes, as large.
  std::string ceiling_kernel;
  // No kernel that uses the same bytes is more than so many times as fast. Only where the limit has a remedy.
  std::optional<double> most_gain;

  // For `wasted_fetches` and `scattered_requests`: the access that is most to blame, as AccessCount has it.
  std::string blamed_file;
  std::optional<std::uint64_t> blamed_line;
  std::optional<RequestKind> blamed_kind;
  std::string blamed_array;
  std::optional<double> blamed_sectors;  // Of a request. Not on a CPU, which makes none.
  std::optional<double> needed_sectors;
  std::optional<Remedy> remedy;
  std::optional<Gbps> pattern;  // For `sort_indices`: our own gather, or for a store our own scatter.

  [[nodiscard]] bool blames_an_access() const {
    return limit == Limit::wasted_fetches || limit == Limit::scattered_requests;
  }
};

}  // namespace clsweep
