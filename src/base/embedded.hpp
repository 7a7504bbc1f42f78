#pragma once
// Text files compiled into the executable by cmake/Embed.cmake, so that it runs from any folder.

#include <map>
#include <string_view>

namespace clsweep {

using EmbeddedFiles = std::map<std::string_view, std::string_view>;  // File name to content.

EmbeddedFiles kernel_files();  // cl/
EmbeddedFiles page_files();    // src/render/page/

}  // namespace clsweep
