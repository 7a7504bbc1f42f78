#pragma once
// The types of a kernel's arguments, and their values as the device stores them.

#include <optional>
#include <span>
#include <string>

#include "kernel/spec/expression.hpp"
#include "point/point.hpp"

namespace clsweep {

// A scalar, a vector, or a struct as its bytes.
struct DataType {
  ElementType scalar = ElementType::float32;
  std::uint64_t lanes = 1;  // As stored: a float3 has four.
  bool is_struct = false;

  [[nodiscard]] Bytes size() const { return size_of(scalar) * lanes; }
  friend bool operator==(const DataType&, const DataType&) = default;
};

// Reads `float4` or `unsigned int`.
std::optional<DataType> data_type_from(std::string_view text);
std::string describe(const DataType& type);

// Little-endian. Throws an InputError if the type cannot hold the number.
std::string bytes_of(Number number, ElementType type);
// The scalar with which these bytes begin.
long double number_in(std::string_view bytes, ElementType type);

}  // namespace clsweep
