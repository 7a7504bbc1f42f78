#pragma once

#include "kernel/exec/source_reader.hpp"

namespace clsweep {

// Completes a descriptor that lists no arguments, and says with what. If the source leaves questions, they
// are an InputError, and where there is no descriptor a draft of it is written. Also throws BuildFault.
DescribedSource with_inferred_arguments(Context& context, SourceReader& reader, DescribedSource kernel,
                                        const Point& point);

}  // namespace clsweep
