// Builds a user's kernel to learn what its descriptor need not say.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/device_info.hpp"
#include "kernel/spec/signature.hpp"

namespace cl {
class Program;
}

namespace clsweep {

class Context;
class SourceReader;

// As build_kernel, but a crash of the driver's compiler is a DeviceError that says so.
const cl::Program& first_build(Context& context, const DescribedSource& kernel, const Point& point);

// Builds the kernel for this point. Its parameters are those that Clang reads, or else those that the driver
// keeps. Throws BuildFault.
Signature read_signature(Context& context, SourceReader& reader, const DescribedSource& kernel,
                         const Point& point);

// What the command line says that bears on a kernel's declaration.
struct DeclarationNeeds {
  std::vector<ElementType> types{ElementType::float32};
  std::vector<Shape> shapes;
};

// Throws InputError.
Kernel declare(Context& context, SourceReader& reader, const DescribedSource& described,
               const DeclarationNeeds& needs = {});

// A kernel for each set of values of the macros that change its result, so that those are no rivals. A
// descriptor that lists no arguments is completed from the source; where there is none and the source leaves
// questions, a draft is written. Throws InputError.
std::vector<Kernel> declare(const DeviceInfo& device, const DescribedSource& described,
                            const DeclarationNeeds& needs = {});

}  // namespace clsweep
