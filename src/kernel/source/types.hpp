// The types of a source, behind its typedefs.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "kernel/source/syntax_tree.hpp"
#include "kernel/spec/data_type.hpp"

namespace clsweep {

class Types {
 public:
  explicit Types(const Node& root);

  // Of a scalar or a vector, or of an array's elements.
  [[nodiscard]] std::optional<DataType> numbers_in(std::string_view type) const;
  // A struct of this size, as the scalar that best stands for its members.
  [[nodiscard]] DataType struct_of(std::string_view type, Bytes size) const;

 private:
  [[nodiscard]] std::string resolved(std::string_view type) const;
  void gather_scalars(std::string_view type, std::vector<ElementType>& scalars) const;

  std::map<std::string, std::string> aliases_;
  std::map<std::string, const Node*> records_;
};

// "float4", of "const __global float4".
std::string without_qualifiers(std::string_view type);
// Of a type with no outer typedef.
bool is_image(std::string_view type);
bool is_sampler(std::string_view type);

}  // namespace clsweep
