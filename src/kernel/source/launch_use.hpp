// What the source alone shows of how a kernel depends on its launch. What it cannot show earns nothing.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernel/source/reading.hpp"

namespace clsweep {

// Statements that do the same work whichever work-item runs them, given the same values of these.
struct KernelTask {
  const Node* first = nullptr;
  const Node* last = nullptr;
  std::vector<const Node*> variables;
  std::set<std::string> indices;  // As "get_global_id(0)".
  bool reads_outer_data = false;  // Then even a run with no access may have one on other data.

  [[nodiscard]] bool contains(const Node& node) const {
    return first->begin <= node.begin && node.end <= last->end;
  }
};

struct LaunchAnalysis {
  LaunchUse use;
  std::vector<KernelTask> tasks;
};

LaunchAnalysis analyse_launch(const ParsedSource& source, const DataFlow& flow);

}  // namespace clsweep
