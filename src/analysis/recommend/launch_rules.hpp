#pragma once

// The launches that a program should pick by device and length.

#include <optional>
#include <string>
#include <vector>

#include "analysis/recommend/recommendation.hpp"

namespace clsweep {

struct LaunchRule {
  std::optional<std::string> model;  // Nothing for the fall-back, which any other device takes.
  std::optional<Elements> below;
  WorkKey work;
  GroupRule groups;
  bool as_given;  // Nothing says how the kernel shares out its elements, so the count must not be adapted.
  Shape shape;
  Share share_of_peak;  // Zero for the fall-back.
};

// Each model's own best, then the fall-back. Empty if no launch has few enough groups.
std::vector<LaunchRule> launch_rules(const JobAdvice& job, std::optional<Workgroups> most_groups);

}  // namespace clsweep
