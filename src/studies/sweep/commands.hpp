#pragma once

#include "base/command.hpp"

namespace clsweep {

Command sweep_command();
Command tune_command();

}  // namespace clsweep
