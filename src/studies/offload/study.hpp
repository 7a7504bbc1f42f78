#pragma once

#include "views/report/study.hpp"

namespace clsweep::offload {

Command offload_command();
Study study();

}  // namespace clsweep::offload
