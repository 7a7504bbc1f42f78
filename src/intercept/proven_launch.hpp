#pragma once
// Advice as `capture --apply` hands it to the library in the program, and what became of it there.

#include <array>
#include <cstdint>
#include <set>

#include "base/json.hpp"

namespace clsweep::capture::spool {

// Unused dimensions are 0, and so is a local size that the driver chooses.
struct ProvenLaunch {  // NOLINT(bugprone-exception-escape): a null Json allocates nothing.
  using Sides = std::array<std::uint64_t, 3>;

  // The calls that it was proven for.
  Json function;  // `kernel`, the hash of its `source`, `device`, `board`, `platform` and `driver`.
  Sides global{};
  Sides local{};
  Sides offset{};
  bool takes_any_arguments = false;
  std::set<std::uint64_t> arguments;  // Otherwise their fingerprints.

  Sides new_global{};
  Sides new_local{};
};

inline void to_json(Json& json, const ProvenLaunch& launch) {
  json = {{"function", launch.function},
          {"global", launch.global},
          {"local", launch.local},
          {"offset", launch.offset},
          {"takes_any_arguments", launch.takes_any_arguments},
          {"arguments", launch.arguments},
          {"new_global", launch.new_global},
          {"new_local", launch.new_local}};
}

inline void from_json(const Json& json, ProvenLaunch& launch) {
  launch = {json.at("function"),
            json.at("global"),
            json.at("local"),
            json.at("offset"),
            json.at("takes_any_arguments"),
            json.at("arguments"),
            json.at("new_global"),
            json.at("new_local")};
}

// How far a call of a kernel of that name came.
enum class Match {
  unknown_source,
  other_build,
  other_device,
  other_driver,
  other_launch,
  other_arguments,
  refused,  // By the driver. The call then had its own launch.
  changed
};

// Of calls, by their Match.
template <class Count>
using MatchCounts = std::array<Count, static_cast<std::size_t>(Match::changed) + 1>;

inline constexpr std::size_t most_proven_launches = 1024;

}  // namespace clsweep::capture::spool
