#pragma once

#include "curves/study.hpp"

namespace clsweep::memory {

Command memory_command();
Study study();

}  // namespace clsweep::memory
