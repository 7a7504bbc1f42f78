// How the record of a run names a kernel, so that an edited one does not resume the old rows.
#pragma once

#include <string>
#include <vector>

#include "kernel/spec/kernel.hpp"

namespace clsweep {

std::vector<const DataFile*> data_files(const Kernel& kernel);

// A user's kernel has a hash of its source, its descriptor and all of its data.
std::string kernel_identity(const Kernel& kernel);

// As a record of format 1 has it. That hashed only the ends of the data, and not the text of a short
// descriptor.
enum class DescriptorText { hashed, left_out };
std::string identity_in_format_1(const Kernel& kernel, DescriptorText text);

}  // namespace clsweep
