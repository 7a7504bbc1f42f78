#pragma once
// A job that might be moved to a device, and the arrays that it works on.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.hpp"
#include "base/units.hpp"
#include "measure/random_word.hpp"
#include "point/point.hpp"

namespace clsweep::offload {

enum class Workload { add, expsin, rank1, jacobi };
constexpr auto names_of(Workload) {
  return std::to_array<std::string_view>({"add", "expsin", "rank1", "jacobi"});
}

// When the data cross to the device and back: around every call, around all calls, or never.
enum class Way { every_call, once, resident };
constexpr auto names_of(Way) {
  return std::to_array<std::string_view>({"every_call", "once", "resident"});
}

using Repeats = Quantity<struct RepeatsTag, std::uint64_t>;

// A vector has one row.
struct Shape {
  std::uint64_t rows = 1;
  std::uint64_t columns = 1;

  [[nodiscard]] constexpr Elements elements() const { return Elements{rows * columns}; }
  friend bool operator==(const Shape&, const Shape&) = default;
};

struct Job {
  Workload workload = Workload::add;
  Shape shape;
  Repeats repeats{1};
  Way way = Way::once;  // Of the real run. All three are predicted.

  friend bool operator==(const Job&, const Job&) = default;
};

enum class Role { input, output, updated, scratch };

struct ArraySpec {
  Role role;
  Bytes size;

  [[nodiscard]] bool uploaded() const { return role == Role::input || role == Role::updated; }
};

inline constexpr double rank1_alpha = 0.5;

constexpr bool is_matrix(Workload workload) {
  return workload == Workload::rank1 || workload == Workload::jacobi;
}

constexpr ElementType element_type(Workload workload) {
  return workload == Workload::rank1 ? ElementType::float64 : ElementType::float32;
}

// A Jacobi grid needs a point that is not on its edge.
constexpr std::uint64_t shortest_side(Workload workload) {
  return workload == Workload::jacobi ? 3 : 1;
}

// Rows are padded to a multiple of this, so that every load can be an aligned vector.
inline constexpr Bytes vector_size{16};

// The elements of a padded row.
std::uint64_t pitch_of(Workload workload, Shape shape);

// In the order of the kernel's arguments. The first one receives the result.
std::vector<ArraySpec> arrays_of(Workload workload, Shape shape);

// The shape of the same proportions with about `factor` times the elements.
Shape scaled(Workload workload, Shape shape, double factor);

std::string size_text(Workload workload, Shape shape);  // 1,000,000 floats; 100 x 200 doubles
std::string job_text(const Job& job);                   // add of 1,000,000 floats, 10 calls
std::string calls_text(Repeats repeats);                // 1 call; 1,000 calls

}  // namespace clsweep::offload
