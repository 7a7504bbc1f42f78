#pragma once

#include "views/report/study.hpp"

namespace clsweep::capture {

Study study();

// `profile -- PROGRAM`, and the options that only it has.
Outcome profile_program(const Arguments& arguments, const std::filesystem::path& folder);
Options program_options();

}  // namespace clsweep::capture
