#pragma once

#include "views/report/study.hpp"

namespace clsweep::memory {

Command memory_command();
Study study();

}  // namespace clsweep::memory
