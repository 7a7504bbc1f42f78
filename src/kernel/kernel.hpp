#pragma once
// The description of a kernel: its arguments, its traffic and how its output is checked. Built-in kernels and
// a user's kernel are described alike.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "point/point.hpp"

namespace clsweep {

enum class Role {
  in,        // An array that is read.
  out,       // An array that is written.
  inout,     // An array that is read and written.
  partials,  // One result for each workgroup.
  scratch,   // Local memory, one element for each work-item.
  first,     // The window's first element. A kernel without it runs over the whole array.
  count,     // The elements in the window.
  length,    // The elements in an array.
};
constexpr auto names_of(Role) {
  return std::to_array<std::string_view>(
      {"in", "out", "inout", "partials", "scratch", "first", "count", "length"});
}

constexpr bool is_array(Role role) {
  return role == Role::in || role == Role::out || role == Role::inout;
}

struct Argument {
  std::string name;
  Role role;
};

enum class Fold { sum, max };

struct Reduction {
  Fold fold;
  std::string term;  // What element i contributes, in OpenCL C.
};

// A macro and the values to sweep.
struct Definition {
  std::string name;
  std::vector<std::string> values;
};

enum class Author { built_in, user };

struct Kernel {
  std::string name;
  std::string entry;  // The kernel function.
  Author author = Author::built_in;
  std::string file_name;
  std::string source;  // As written: includes are not expanded.
  std::vector<Argument> arguments;
  std::optional<Bytes> bytes_per_element;  // Where the arrays' roles do not tell.
  std::optional<ElementType> type;         // Where it has only one.
  bool takes_variants = true;              // It honours WIDTH, UNROLL and the layout.
  Unroll wide_unroll{1};
  std::vector<Definition> definitions;
  // The output array is checked against an OpenCL C expression for element i, or against another kernel.
  std::string expected;
  std::string reference;
  Share tolerance{0};
  std::optional<Reduction> reduction;

  [[nodiscard]] std::size_t count(Role role) const;
  [[nodiscard]] bool has(Role role) const { return count(role) > 0; }
  // The array that it writes, if any.
  [[nodiscard]] std::optional<Argument> output() const;
  [[nodiscard]] bool is_checked() const { return !expected.empty() || !reference.empty() || reduction; }
  // Whether checking needs an array of its own for the expected output.
  [[nodiscard]] bool needs_spare_array() const;
  // The bytes that the algorithm must move.
  [[nodiscard]] Bytes traffic(Elements elements, ElementType element_type) const;
};

std::vector<Kernel> built_in_kernels();

// Throws an InputError that lists the kernels there are.
Kernel built_in_kernel(std::string_view name);

// The arrays that must exist at once to measure all of these.
std::uint64_t arrays_needed(const std::vector<Kernel>& kernels);

struct TextFile {
  std::string name;
  std::string text;
};

// A user's kernel from its source and its descriptor, whose format is in docs/kernels.md.
// Throws an InputError that names the descriptor.
Kernel user_kernel(const TextFile& source, const TextFile& descriptor);

}  // namespace clsweep
