// The descriptor of a saved call.
#pragma once

#include <optional>

#include "kernel/spec/kernel.hpp"
#include "studies/program/row.hpp"
#include "studies/program/saved_call.hpp"

namespace clsweep::capture {

// Which launches a descriptor admits. Each must still be proven by itself.
struct LaunchRules {
  LaunchConstraint constraint = LaunchConstraint::fixed;
  bool divides_range = false;
  std::uint64_t least_size = 0;  // Of a group; zero for no limit.
  std::uint64_t most_size = 0;
  std::optional<Fold> fold;
  std::size_t partials = 0;  // With a fold: the argument that holds a result for each group.
};
void to_json(Json& json, const LaunchRules& rules);
void from_json(const Json& json, LaunchRules& rules);

// Every buffer or image that is not const starts as it was, and must end as it did. Throws InputError.
std::vector<Argument> arguments_of(const SavedCall& call, const Signature& signature, GroupSize size);

// `own` has its captured launch.
DescribedSource under_rules(DescribedSource own, const LaunchRules& rules);

}  // namespace clsweep::capture
