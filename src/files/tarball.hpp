#pragma once

#include <filesystem>
#include <string>

namespace clsweep {

// The bytes of a .tar.gz that holds the folder with its files, whose names must be short. It names no owner.
std::string tarball_of(const std::filesystem::path& folder);

}  // namespace clsweep
