#pragma once
// What the build compiles into the executable: its version, and text files, so that it runs from any folder.

#include <map>
#include <string_view>

namespace clsweep {

using EmbeddedFiles = std::map<std::string_view, std::string_view>;  // File name to content.

EmbeddedFiles kernel_files();  // cl/
EmbeddedFiles page_files();    // src/render/page/

// The release number and the commit that was built.
std::string_view version();

}  // namespace clsweep
