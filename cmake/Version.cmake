# Run with -P: writes OUTPUT, the definition of clsweep::version(), from VERSION and the checkout in SOURCE.
execute_process(COMMAND git --git-dir=${SOURCE}/.git describe --always --dirty --abbrev=10 --exclude=*
                WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit "unknown")
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "base/embedded.hpp"
std::string_view clsweep::version() {
  return "@VERSION@ (commit @commit@)";
}
]])
