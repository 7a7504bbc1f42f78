#pragma once
// What `analyze`, `compare`, `recommend` and `fleet` print with --json; docs/csv.md lists the keys.
// Every key is always present, and what is unknown is null.

#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/comparison.hpp"
#include "analysis/findings/floors.hpp"
#include "analysis/fleet/fleet.hpp"
#include "analysis/recommend/recommendation.hpp"
#include "base/json.hpp"
#include "views/report/results.hpp"

namespace clsweep {

std::string analysis_json(const Results& results, const Findings& findings, std::optional<Gbps> target,
                          const std::optional<FloorVerdict>& floor = std::nullopt);
Json floor_json(const FloorVerdict& verdict);

std::string comparison_json(const Comparison& comparison);
std::string advice_json(const Advice& advice, const std::vector<std::string>& warnings);
std::string fleet_json(const Fleet& fleet, const std::vector<std::string>& unreadable,
                       const std::optional<FloorVerdict>& floor);

}  // namespace clsweep
