// What a descriptor need not say, since the source shows it.
#pragma once

#include <string>
#include <vector>

#include "kernel/source/reading.hpp"

namespace clsweep {

// A descriptor, in which a ? stands for what only the user knows.
struct Draft {
  std::string text;
  std::vector<std::string> questions;
};

// It asks nothing that `given` says. `only_written` are arrays that a launch wrote before it read them.
Draft draft_descriptor(const KernelReading& reading, const Descriptor& given,
                       const std::set<std::string>& only_written = {});

}  // namespace clsweep
