#pragma once
// What is measured: one variant of a kernel, launched in one shape over arrays of one size.

#include <array>
#include <string>
#include <string_view>

#include "base/names.hpp"
#include "base/units.hpp"

namespace clsweep {

enum class ElementType { float32, float64 };
constexpr auto names_of(ElementType) {
  return std::to_array<std::string_view>({"float", "double"});
}
constexpr Bytes size_of(ElementType type) {
  return Bytes{type == ElementType::float32 ? 4U : 8U};
}

// How the work-items share the elements: grid-stride, a run for each work-item, a run for each group.
enum class Layout { strided, contiguous, blocked };
constexpr auto names_of(Layout) {
  return std::to_array<std::string_view>({"strided", "contiguous", "blocked"});
}

enum class Method { window, full };
constexpr auto names_of(Method) {
  return std::to_array<std::string_view>({"window", "full"});
}

// Everything that is fixed when a kernel is compiled.
struct Variant {
  std::string kernel;
  ElementType type = ElementType::float32;
  Width width{1};
  Unroll unroll{1};
  Layout layout = Layout::strided;
  std::string hints;  // Names of store and cache hints and NAME=VALUE definitions, separated by spaces.

  friend auto operator<=>(const Variant&, const Variant&) = default;
};

// The same with a method and an array size, as a file gives it. With a DeviceKey it names a series. Other
// tools' files may lack anything, or name a type or layout that clsweep does not have.
struct WorkKey {
  std::string kernel;
  std::string type;
  std::optional<Width> width;
  std::optional<Unroll> unroll;
  std::string layout;
  std::string hints;
  std::string method;
  std::optional<Bytes> array;
  friend auto operator<=>(const WorkKey&, const WorkKey&) = default;
};

inline WorkKey without_array(WorkKey work) {
  work.array.reset();
  return work;
}

struct Point {
  Variant variant;
  Bytes array;
  Workgroups groups;
  GroupSize group_size;

  friend auto operator<=>(const Point&, const Point&) = default;
};

constexpr Elements elements_in(Bytes array, ElementType type) {
  return Elements{array.value / size_of(type).value};
}

// The elements that all work-items together take in one round of their loops.
inline Elements elements_per_round(const Point& point) {
  return Elements{(point.groups * point.group_size).value * point.variant.width.value *
                  point.variant.unroll.value};
}

WorkKey work_key(const Point& point, Method method);
std::string describe(const Variant& variant);  // add float4 x2 strided
std::string describe(const Point& point);      // add float4 x2 strided, 132 groups of 1024, 1 GiB arrays

}  // namespace clsweep
