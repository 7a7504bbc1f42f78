#pragma once

#include <string>
#include <string_view>

#include "device/device_info.hpp"
#include "kernel/spec/kernel.hpp"
#include "point/measurement.hpp"

namespace clsweep {

// Whether the text keeps #line directives, through which a compiler's log names the original files and lines.
enum class LineMarks { keep, omit };

// True if `point_source` gives every kernel of the text a required group size, without which the device would
// refuse the point. A source that speaks of such sizes itself is left alone.
bool adds_required_size(const DescribedSource& kernel, const Point& point, const DeviceInfo& device);

// All that is compiled to measure the point on this device: its macros, and the kernel with each file of cl/
// that it includes.
std::string point_source(const DescribedSource& kernel, const Point& point, const DeviceInfo& device,
                         LineMarks marks = LineMarks::keep);

// A user's source with the headers in it that lie beside it, or in a folder that `options` names with -I.
// Throws InputError.
std::string with_own_headers(std::string_view source, const std::string& file_name, std::string_view options);

// To follow a user's source, and so see its macros: for the argument N that has an `expect`, the kernel
// clsweep_expect_N, which takes a support kernel's range, where to store, the arrays, their length and the
// values.
std::string expectation_source(const Kernel& kernel, const Variant& variant);

// A file of cl/, with each other that it includes.
std::string embedded_source(std::string_view file_name, LineMarks marks = LineMarks::keep);

// A built-in kernel's source without the branches, macros and functions that its macros leave unused.
std::string without_dead_code(std::string_view source);

// The measured launch as one OpenCL C file that needs no include. A comment at the top gives its launch
// sizes, its arguments, any build option, and what the host must do.
std::string stand_alone_source(const Kernel& kernel, const Measurement& measured, const DeviceInfo& device);

}  // namespace clsweep
