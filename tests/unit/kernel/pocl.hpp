#pragma once

#include "device/discovery.hpp"

namespace clsweep {

// ctest offers these tests PoCL alone.
inline DeviceInfo pocl() {
  return discover().devices.at(0);
}

}  // namespace clsweep
