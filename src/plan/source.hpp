#pragma once

#include <string>
#include <string_view>

namespace clsweep::plan {

// Whether the text keeps #line directives, through which a compiler's log names the original files and lines.
enum class LineMarks { keep, omit };

// Replaces each `#include "x.cl"` that names a file of cl/ by that file, once. Other includes stay.
std::string expand_includes(std::string_view source, std::string_view file_name,
                            LineMarks marks = LineMarks::keep);

// A file of cl/, expanded.
std::string embedded_source(std::string_view file_name, LineMarks marks = LineMarks::keep);

}  // namespace clsweep::plan
