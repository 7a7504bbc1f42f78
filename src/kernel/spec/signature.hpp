#pragma once
// What a compiler says of a user's kernel, and what follows from it.

#include <span>

#include "kernel/spec/kernel.hpp"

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
  Bytes own_local_memory;  // What the source declares.
};

// What building a user's kernel has shown.
struct Declaration {
  std::vector<ElementType> types;     // Those of the run.
  std::vector<Signature> signatures;  // With the first type, and with the last.
  std::string trusted_definitions;    // The first that build.
  Shape trusted_shape;
  std::map<std::string, Shape> required_shapes;
};

// Throws an InputError that lists where the two disagree.
Kernel specify(const DescribedSource& described, const Declaration& declaration);

// A descriptor, in which a ? stands for whatever the source leaves in doubt.
struct Draft {
  std::string text;
  std::vector<std::string> doubts;
};
Draft draft_descriptor(const std::string& source, const std::vector<Signature>& kernels);

}  // namespace clsweep
