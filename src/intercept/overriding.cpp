#include "intercept/overriding.hpp"

#include "intercept/contents.hpp"

namespace clsweep::preload {
namespace {

std::optional<capture::spool::Match> mismatch_of(const Function& function, const Json& proven) {
  using enum capture::spool::Match;
  // As text, since that is how the proven one came here: a driver's names need not be UTF-8.
  const auto differs = [&](const char* key) {
    return json_text(function.identity.at(key)) != json_text(proven.at(key));
  };
  if (function.build->provenance != Provenance::source)
    return unknown_source;
  if (differs("source"))
    return other_build;
  if (function.is_on_sub_device || differs("device") || differs("board") || differs("platform"))
    return other_device;
  return differs("driver") ? std::optional{other_driver} : std::nullopt;
}

}  // namespace

const std::vector<Overriding::Candidate>& Overriding::candidates_for(const Function& function) {
  const std::lock_guard lock{mutex_};
  const auto [entry, is_new] = candidates_.try_emplace(&function);
  for (std::size_t i = 0; is_new && i < outbox_.launches.size(); ++i)
    if (const Json& proven = outbox_.launches[i].function; proven.at("kernel") == function.name)
      entry->second.push_back({i, mismatch_of(function, proven)});
  return entry->second;
}

Overriding::Match Overriding::match_of(const Launch& launch, const Candidate& candidate) try {
  const capture::spool::ProvenLaunch& proven = outbox_.launches[candidate.index];
  if (candidate.mismatch)
    return *candidate.mismatch;
  if (launch.range != Range{proven.global, proven.local} || launch.offset != proven.offset)
    return Match::other_launch;
  if (proven.takes_any_arguments)
    return Match::changed;
  const std::vector<Argument> arguments = arguments_.of(launch.kernel);
  return !arguments_.uses_shared_memory(launch.kernel) && arguments_.all_exist(arguments) &&
                 proven.arguments.contains(fingerprint_of(arguments))
             ? Match::changed
             : Match::other_arguments;
} catch (const NotSaved&) {
  return Match::other_arguments;  // No such call can have been saved.
}

void Overriding::count(std::size_t index, Match match) const {
  ++outbox_.ledger->matches.at(index).at(static_cast<std::size_t>(match));
}

std::optional<std::size_t> Overriding::before(Launch& launch) {
  if (launch.function == nullptr || launch.advice == Launch::Advice::refused)
    return std::nullopt;
  for (const Candidate& candidate : candidates_for(*launch.function)) {
    if (const Match match = match_of(launch, candidate); match != Match::changed) {
      count(candidate.index, match);
      continue;
    }
    const capture::spool::ProvenLaunch& proven = outbox_.launches[candidate.index];
    launch.range = {proven.new_global, proven.new_local};
    launch.advice = Launch::Advice::given;
    return candidate.index;
  }
  return std::nullopt;
}

void Overriding::after(const Launch& launch, std::optional<std::size_t> given) const {
  if (given)
    count(*given, launch.event != nullptr ? Match::changed : Match::refused);
}

}  // namespace clsweep::preload
