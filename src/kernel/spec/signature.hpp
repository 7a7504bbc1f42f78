#pragma once
// What a compiler says of a user's kernel, and what follows from it.

#include <map>
#include <set>
#include <span>

#include "kernel/spec/kernel.hpp"

namespace clsweep {

struct Parameter {
  std::string name;
  Space space;                   // Constant memory and images count as global.
  std::string spelling;          // As float4*.
  std::optional<DataType> type;  // Of what it points to. None for void or an image.
  bool is_const = false;         // Or an image that is read_only.

  [[nodiscard]] bool is_image() const {
    return !type && spelling.starts_with("image") && spelling.ends_with("_t");
  }
  [[nodiscard]] bool is_sampler() const { return spelling == "sampler_t"; }
};

struct Signature {
  std::string entry;
  std::size_t count = 0;
  std::vector<Parameter> parameters;  // Empty if neither Clang nor the driver tells.
  std::optional<Shape> required_shape;
};

// What building a user's kernel has shown.
struct Declaration {
  std::vector<ElementType> types;     // Those of the run.
  std::vector<Signature> signatures;  // With the first type, and with the last.
  std::string trusted_definitions;    // The first that build.
  Shape trusted_shape;
  std::map<std::string, Shape> required_shapes;
  // Unless Clang shows otherwise, the descriptor's form is believed, and any integers may be indices.
  bool asks_for_its_size = true;
  std::optional<std::set<std::size_t>> steering_arguments;
};

// Throws an InputError that lists where the two disagree.
Kernel specify(const DescribedSource& described, const Declaration& declaration);

}  // namespace clsweep
