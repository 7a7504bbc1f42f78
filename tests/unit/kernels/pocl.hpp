#pragma once

#include "opencl/discovery.hpp"

namespace clsweep::opencl {

// ctest offers these tests PoCL alone.
inline DeviceInfo pocl() {
  return discover().devices.at(0);
}

}  // namespace clsweep::opencl
