#pragma once
// launches.json: for which calls each advised launch was proven. `profile` writes it for `capture --apply`.

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "intercept/proven_launch.hpp"
#include "studies/program/advice.hpp"
#include "studies/program/row.hpp"
#include "studies/program/saved_call.hpp"

namespace clsweep::capture {

inline constexpr const char* proofs_file = "launches.json";

// Why advice is not applied to any call.
enum class Obstacle {
  changes_results,
  needs_more_than_a_launch,
  unseen_header,  // The hash of the build lacks it, so a change to it would not show.
  never_proven,
  proofs_missing,
  proofs_edited,
  row_edited,
};
constexpr auto names_of(Obstacle) {
  return std::to_array<std::string_view>({"changes_results", "needs_more_than_a_launch", "unseen_header",
                                          "never_proven", "proofs_missing", "proofs_edited", "row_edited"});
}

struct AdvisedLaunch {
  KernelRow row;
  std::optional<Obstacle> obstacle;
  spool::ProvenLaunch launch;  // If there is no obstacle.
};

// Of a row that has advice. `calls` are those on which that was checked, and the first was searched.
AdvisedLaunch advised_launch(const KernelRow& row, const Advice& advice, std::span<const SavedCall> calls);

void write_proofs(const std::filesystem::path& folder, std::span<const AdvisedLaunch> launches);

// One for each row that has advice. A row gets a launch only if it still says what was proven.
std::vector<AdvisedLaunch> read_proofs(const std::filesystem::path& folder, std::span<const KernelRow> rows);

}  // namespace clsweep::capture
