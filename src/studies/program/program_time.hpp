#pragma once
// From the account of a run to the files that tell of its time.

#include "studies/program/capturing.hpp"

namespace clsweep::capture {

// Finds the waste, and writes the trace and the files of `ProgramTime`. Nothing if the program made no OpenCL
// call.
std::optional<ProgramTime> write_time(const Capture& capture, const Listing& listing,
                                      const os::ChildEnd& end);

}  // namespace clsweep::capture
