#pragma once
// Gives a call the advised launch, if that was proven for just such a call.

#include <cstddef>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "intercept/arguments.hpp"

namespace clsweep::preload {

class Overriding {
 public:
  Overriding(const Outbox& outbox, Arguments& arguments) : outbox_(outbox), arguments_(arguments) {}

  // Which of the outbox's launches it gave the call, if any.
  std::optional<std::size_t> before(Launch& launch);
  void after(const Launch& launch, std::optional<std::size_t> given) const;

 private:
  using Match = capture::spool::Match;

  // A proven launch of a kernel of the function's name.
  struct Candidate {
    std::size_t index;
    std::optional<Match> mismatch;  // Of the function itself.
  };

  const std::vector<Candidate>& candidates_for(const Function& function);
  Match match_of(const Launch& launch, const Candidate& candidate);
  void count(std::size_t index, Match match) const;

  const Outbox& outbox_;
  Arguments& arguments_;
  std::mutex mutex_;
  std::unordered_map<const Function*, std::vector<Candidate>> candidates_;
};

}  // namespace clsweep::preload
