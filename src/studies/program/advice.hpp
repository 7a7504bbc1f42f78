// From the search of a program's kernel to the launch to advise.
#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"
#include "search/tune.hpp"

namespace clsweep::capture {

enum class Conclusion {
  own_launch_failed,
  inconsistent,  // One launch was right at one time and wrong at another.
  nothing_else_proven,
  nothing_faster,
  faster_only_once,  // In the search, but not beside the program's own.
  suits_one_call,    // It is faster, but another call of the kernel cannot take it.
  faster,
};

struct Advice {
  Conclusion conclusion = Conclusion::own_launch_failed;
  Seconds own{};
  std::uint64_t proven = 0;  // Other launches.
  bool ran_out_of_budget = false;
  // Of the faster launch.
  Seconds best{};
  Workgroups groups;
  Shape shape;
  HoldsFor holds_for = HoldsFor::every_call;
  std::string change;  // What to do to the program.
  Grid global{};       // Unused sides are 1.
  // Or else the build or an argument changes with it, or some results are known to be equal only by their
  // fold.
  bool is_only_a_launch = false;
};
void to_json(Json& json, const Advice& advice);
void from_json(const Json& json, Advice& advice);

// Measures the best launches again, beside the program's own. `in_program` is the call's time there if the
// driver chose its groups: the replay only infers those, and may flatter the others.
Advice advice_from(const SearchResult& result, const Kernel& kernel, std::optional<Seconds> in_program,
                   Sampler& sampler, const Journal& journal);

// For the `note` column. `padding` is a remedy for a range that allows no good launch.
std::string note_for(const Advice& advice, const std::string& padding = "", Limit limit = Limit::unknown);
// For a kernel that was diagnosed, and whose search the budget did not cover.
std::string note_without_search(Limit limit);

}  // namespace clsweep::capture
