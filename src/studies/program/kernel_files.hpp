#pragma once
// A saved call as an ordinary kernel file, descriptor and data.

#include "studies/program/trials.hpp"

namespace clsweep::capture {

// DIR/NAME, with no extension. It is none of `taken`, in any case of letters, and not that of a user's own
// file.
std::filesystem::path free_stem(const std::filesystem::path& folder, const std::string& kernel,
                                const std::set<std::string>& taken);

// The descriptor comes last, so that one which exists has its data.
void write_kernel_files(const std::filesystem::path& stem, const SavedCall& call, const ReplayFacts& facts,
                        const Trials& trials, const Leeway& leeway, Bytes traffic);

}  // namespace clsweep::capture
