#pragma once
// What `analyze`, `compare`, `recommend` and `fleet` print with --json; docs/analysis.md lists the keys.
// Every key is always present, and what is unknown is null.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyze/comparison.hpp"
#include "analyze/fleet.hpp"
#include "analyze/recommendation.hpp"

namespace clsweep::present {

std::string analysis_json(std::span<const Row> rows, Share threshold, std::optional<Gbps> target);
std::string comparison_json(const analyze::Comparison& comparison);
std::string advice_json(const analyze::Advice& advice);
std::string fleet_json(const analyze::Fleet& fleet, const std::vector<std::string>& unreadable);

}  // namespace clsweep::present
