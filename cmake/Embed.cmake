# clsweep_embed(TARGET FUNCTION PATTERN...) compiles the text files that match into TARGET, where
# `clsweep::EmbeddedFiles FUNCTION()` returns them by file name (see src/base/embedded.hpp).
function(clsweep_embed target function)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file IN LISTS files)
    get_filename_component(name "${file}" NAME)
    file(READ "${file}" text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "base/embedded.hpp"
namespace clsweep {
EmbeddedFiles @function@() {  // NOLINT(readability-function-size)
  return {@entries@};
}
}
]])
  target_sources(${target} PRIVATE "${source}")
endfunction()
