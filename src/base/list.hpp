#pragma once
// The list syntax of options: `1,2,4`, `1..16`, `8..256+8`, `1..4096x2`, or a mix.
// Failures are InputErrors that name `option`.

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace clsweep {

inline constexpr std::uint64_t max_points = 100'000;

// Whole numbers from `least`, which is 0 or 1, to `most`; ascending, each once.
std::vector<std::uint64_t> parse_counts(std::string_view option, std::string_view text, std::uint64_t most,
                                        std::uint64_t least = 1);

// The same syntax, where a number may have a unit: 4096, 64MiB, 1.5GB. K, M and G alone mean KiB, MiB and
// GiB.
std::vector<Bytes> parse_sizes(std::string_view option, std::string_view text);

}  // namespace clsweep
