// Many programs tell a kernel the size of its group a second time, as a macro. Read as a number, that would
// hide from every analysis that the launch enters there.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kernel/source/clang.hpp"
#include "kernel/spec/descriptor.hpp"

namespace clsweep {

// Whether it is a program's kernel with tied macros, each of which is just a side of the group.
bool has_size_macros(const Descriptor& kernel);

// The source as it is with groups of this shape, but with get_local_size wherever code uses such a macro. So
// it is one code for all shapes, but for the lengths of local arrays and a required size. `parse` takes the
// lines that define the macros. Throws NotObserved if they have any other effect.
std::unique_ptr<ParsedSource> with_sizes_for_macros(
    const Descriptor& kernel, Shape shape,
    const std::function<std::unique_ptr<ParsedSource>(const std::string&)>& parse);

}  // namespace clsweep
