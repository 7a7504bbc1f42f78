#pragma once
// What a compiler says of a user's kernel, and what follows from it.

#include <span>

#include "device/device_info.hpp"
#include "kernel/spec/descriptor.hpp"

namespace clsweep {

enum class Space { global, local, value };

struct Parameter {
  std::string name;
  Space space;
  std::string spelling;          // As float4*.
  std::optional<DataType> type;  // Of what it points to. None for void or an image.
  bool is_const = false;
};

struct Signature {
  std::string entry;
  std::size_t count = 0;
  std::vector<Parameter> parameters;  // Empty if the driver does not keep them.
  std::optional<Shape> required_shape;
};

class Context;

// Builds the kernel for this point. Throws BuildFault.
Signature read_signature(Context& context, const Kernel& kernel, const Point& point,
                         const std::string& function);

// What the command line says that bears on a kernel's declaration.
struct DeclarationNeeds {
  std::vector<ElementType> types;
  std::vector<std::string> definitions;  // Each combination of the kernel's own.
  std::vector<Shape> shapes;
};

// Builds the kernel on the device, and completes its description from its declaration. One with no descriptor
// gets one, or else a draft of it is written. Throws InputError.
void declare(Kernel& kernel, const DeclarationNeeds& needs, const DeviceInfo& device);

// The part of that which needs no device: types and sizes. `signatures` has one for each of the run's types.
void apply_signatures(Kernel& kernel, std::span<const Signature> signatures,
                      std::span<const ElementType> types);

// A descriptor, in which a ? stands for whatever the source leaves in doubt.
struct Draft {
  std::string text;
  std::vector<std::string> doubts;
};
Draft draft_descriptor(const std::string& source, const std::vector<Signature>& kernels);

}  // namespace clsweep
