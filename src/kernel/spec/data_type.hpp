#pragma once
// The types of a kernel's arguments, and their values as the device stores them.

#include <optional>
#include <span>
#include <string>

#include "kernel/spec/expression.hpp"
#include "point/point.hpp"

namespace clsweep {

// A struct is taken for a row of scalars. Those of a mixed one are not all of that type.
enum class Aggregate { none, uniform_struct, mixed_struct };

// A scalar, a vector or a struct.
struct DataType {
  ElementType scalar = ElementType::float32;
  std::uint64_t lanes = 1;  // As stored: a float3 has four.
  Aggregate aggregate = Aggregate::none;

  [[nodiscard]] bool is_struct() const { return aggregate != Aggregate::none; }
  [[nodiscard]] Bytes size() const { return size_of(scalar) * lanes; }
  friend bool operator==(const DataType&, const DataType&) = default;
};

// The address spaces of OpenCL C.
enum class Space { global, constant, local, generic, private_ };

// Reads `float4` or `unsigned int`.
std::optional<DataType> data_type_from(std::string_view text);
std::string describe(const DataType& type);

// Little-endian. Throws an InputError if the type cannot hold the number.
std::string bytes_of(Number number, ElementType type);
// The scalar with which these bytes begin.
long double number_in(std::string_view bytes, ElementType type);

}  // namespace clsweep
