#pragma once

#include <string>

#include "kernel/kernel.hpp"

namespace clsweep {

struct TextFile {
  std::string name;
  std::string text;
};

// A user's kernel from its source and its descriptor, whose format is in docs/kernels.md.
// Throws an InputError that names the descriptor.
Kernel user_kernel(const TextFile& source, const TextFile& descriptor);

}  // namespace clsweep
