#pragma once
// `capture --apply`: the advice of an earlier folder, and what became of it in this run.

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/command.hpp"
#include "studies/program/proofs.hpp"

namespace clsweep::capture {

using CallMatches = spool::MatchCounts<std::uint64_t>;

class Applying {
 public:
  // Reads the folder, and writes nothing. Warns if none of its advice can be applied.
  explicit Applying(const Arguments& arguments);

  [[nodiscard]] std::vector<spool::ProvenLaunch> launches() const;
  // `matches` has an entry for each of those.
  [[nodiscard]] std::string text(std::span<const CallMatches> matches) const;

  const std::filesystem::path folder;
  const std::filesystem::path output;  // Never that folder.

 private:
  std::vector<AdvisedLaunch> advice_;
};

}  // namespace clsweep::capture
