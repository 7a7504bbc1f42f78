#pragma once

#include "curves/study.hpp"

namespace clsweep::offload {

Command offload_command();
Study study();

}  // namespace clsweep::offload
