// A saved call as an ordinary kernel file, descriptor and data.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "kernel/spec/kernel.hpp"

namespace clsweep::capture {

// DIR/NAME, with no extension. It is none of `taken`, in any case of letters, and begins the name of no file
// but those that an earlier capture wrote.
std::filesystem::path free_stem(const std::filesystem::path& folder, const std::string& kernel,
                                const std::set<std::string>& taken);

// The descriptor comes last, so that one which exists has its data.
void write_kernel_files(const std::filesystem::path& stem, DescribedSource kernel);

}  // namespace clsweep::capture
