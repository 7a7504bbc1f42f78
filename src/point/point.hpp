#pragma once
// What is measured: one variant of a kernel, launched in one shape over arrays of one size.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "base/names.hpp"
#include "base/units.hpp"
#include "point/shape.hpp"

namespace clsweep {

// The built-in kernels have the first two.
enum class ElementType {
  float32,
  float64,
  float16,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64
};
constexpr auto names_of(ElementType) {
  return std::to_array<std::string_view>(
      {"float", "double", "half", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"});
}
constexpr Bytes size_of(ElementType type) {
  return Bytes{std::array{4U, 8U, 2U, 1U, 1U, 2U, 2U, 4U, 4U, 8U, 8U}.at(static_cast<std::size_t>(type))};
}
constexpr bool is_floating(ElementType type) {
  return type <= ElementType::float16;
}

// How the work-items share the elements: grid-stride, a run for each work-item, a run for each group.
enum class Layout { strided, contiguous, blocked };
constexpr auto names_of(Layout) {
  return std::to_array<std::string_view>({"strided", "contiguous", "blocked"});
}

// How a reduction's partial results become one number: not at all, by a second launch, by the group that ends
// last, by an atomic operation of each group, or on the host.
enum class Finish { none, launch, last_group, atomic, host };
constexpr auto names_of(Finish) {
  return std::to_array<std::string_view>({"none", "launch", "last-group", "atomic", "host"});
}

constexpr bool ends_in_one_launch(Finish finish) {
  return finish == Finish::last_group || finish == Finish::atomic;
}

// The device's events time a launch over a window or over full arrays. The host's clock times a program's
// calls: queued in a row, or each with its result waited for.
enum class Method { window, full, queued, waited };
constexpr auto names_of(Method) {
  return std::to_array<std::string_view>({"window", "full", "queued", "waited"});
}
constexpr bool times_calls(Method method) {
  return method == Method::queued || method == Method::waited;
}

// A user's kernel covers its work with any launch, or has a work-item for each element.
enum class LaunchForm { any, each };
constexpr auto names_of(LaunchForm) {
  return std::to_array<std::string_view>({"any", "each"});
}

// The form of a kernel that walks its arrays in its own way, and so has no layout. Older files lack it and
// must still match, so it sets nothing apart.
struct OwnWalk {
  std::optional<LaunchForm> form;
  friend std::strong_ordering operator<=>(const OwnWalk&, const OwnWalk&) {
    return std::strong_ordering::equal;
  }
  friend bool operator==(const OwnWalk&, const OwnWalk&) { return true; }
};

// Of the elements that are read, how far each is from the one before.
using Stride = Quantity<struct StrideTag, std::uint64_t>;

// Everything that is fixed when a kernel is compiled, and which elements it reads: for its result i, element
// i * stride + offset of each input.
struct Variant {
  std::string kernel;
  ElementType type = ElementType::float32;
  Width width{1};
  Unroll unroll{1};
  Layout layout = Layout::strided;
  std::string hints;  // Names of store and cache hints and NAME=VALUE definitions, separated by spaces.
  OwnWalk own;
  Finish finish = Finish::none;
  Stride stride{1};
  Elements offset;

  friend auto operator<=>(const Variant&, const Variant&) = default;
};

inline constexpr auto built_in_names = std::to_array<std::string_view>(
    {"add", "sum", "dot", "maxdiff", "copy", "triad", "write", "jacobi", "gather", "scatter"});

// The same with a method and an array size, as a file gives it. With a DeviceKey it names a series. Other
// tools' files may lack anything, or name a type or layout that clsweep does not have.
struct WorkKey {
  std::string kernel;
  std::string type;
  std::optional<Width> width;
  std::optional<Unroll> unroll;
  std::string layout;
  std::string hints;
  std::string finish;
  std::string method;
  std::optional<Bytes> array;
  OwnWalk own;
  Stride stride{1};
  Elements offset;
  // A user's kernel with the name of a built-in one. Only there does `own` tell two kernels apart.
  [[nodiscard]] bool shadows_built_in() const {
    return own.form && std::ranges::count(built_in_names, kernel) > 0;
  }
  [[nodiscard]] auto compared() const {
    // Binding every member keeps a new one from being forgotten here.
    const auto& [a, b, c, d, e, f, g, h, i, walk, j, k] = *this;
    return std::tuple_cat(std::tie(a), std::tuple{shadows_built_in()},
                          std::tie(b, j, k, c, d, e, f, g, h, i));
  }
  friend std::strong_ordering operator<=>(const WorkKey& a, const WorkKey& b) {
    return a.compared() <=> b.compared();
  }
  friend bool operator==(const WorkKey& a, const WorkKey& b) { return a.compared() == b.compared(); }
};

inline WorkKey kernel_of(const WorkKey& work) {
  return {.kernel = work.kernel, .own = work.own};
}

// With its stride and offset: what it computes, whatever the variant.
inline WorkKey kernel_and_type(const WorkKey& work) {
  return {.kernel = work.kernel,
          .type = work.type,
          .own = work.own,
          .stride = work.stride,
          .offset = work.offset};
}

// Of a Variant or a WorkKey.
constexpr bool has_stride_or_offset(const auto& work) {
  return work.stride != Stride{1} || work.offset != Elements{0};
}

// The built-in kernels that read or write through a random permutation.
inline bool is_indexed(const WorkKey& work) {
  return !work.own.form && (work.kernel == "gather" || work.kernel == "scatter");
}

// Its figure says what an access pattern costs, and not what the memory can give.
inline bool has_pattern(const WorkKey& work) {
  return has_stride_or_offset(work) || is_indexed(work);
}

inline WorkKey without_array(const WorkKey& work) {
  WorkKey variant = work;
  variant.array.reset();
  return variant;
}

// Empty unless it is timed by calls. Figures that differ in this are no rivals.
inline std::string call_method(const WorkKey& work) {
  return times_calls(from_name<Method>(work.method).value_or(Method::window)) ? work.method : "";
}

// Whether its time includes making one number of a reduction's partial results.
inline bool is_finished(const WorkKey& work) {
  return !work.finish.empty() && work.finish != name(Finish::none);
}

// What the work of rivals has in common. A search is over one such job.
inline WorkKey job_at_its_size(const WorkKey& work) {
  return {.kernel = work.kernel,
          .type = work.type,
          .finish = is_finished(work) ? "whole" : "",
          .method = call_method(work),
          .array = work.array,
          .own = work.own,
          .stride = work.stride,
          .offset = work.offset};
}

struct Point {
  Variant variant;
  Bytes array;
  Workgroups groups;
  GroupSize group_size;
  std::optional<Shape> shape;  // Only where a group has several dimensions.

  friend auto operator<=>(const Point&, const Point&) = default;
};

inline Point point_of(const Variant& variant, Bytes array, Workgroups groups, Shape shape) {
  return {variant, array, groups, shape.size(), shape.dimensions() > 1 ? std::optional{shape} : std::nullopt};
}

inline Shape shape_of(const Point& point) {
  return point.shape.value_or(line_of(point.group_size));
}

constexpr Elements elements_in(Bytes array, ElementType type) {
  return Elements{array.value / size_of(type).value};
}

// Those that a launch takes of an array of `length`. Its window is a part of these.
constexpr Elements elements_taken(Elements length, Stride stride, Elements offset) {
  return Elements{divide_up((length - std::min(offset, length)).value, stride.value)};
}

inline Elements elements_taken(const Point& point) {
  return elements_taken(elements_in(point.array, point.variant.type), point.variant.stride,
                        point.variant.offset);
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
