#pragma once

#include <string_view>

namespace clsweep {

// The release number and the commit that was built.
std::string_view version();

}  // namespace clsweep
