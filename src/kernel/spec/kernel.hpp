#pragma once
// The description of a kernel: its arguments, its traffic and how its output is checked. Built-in kernels, a
// user's kernel and a captured one are described alike.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/spec/data_file.hpp"
#include "kernel/spec/data_type.hpp"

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
  value,     // A scalar, a vector or a struct.
};
constexpr auto names_of(Role) {
  return std::to_array<std::string_view>(
      {"in", "out", "inout", "partials", "scratch", "first", "count", "length", "value"});
}

constexpr bool is_array(Role role) {
  return role == Role::in || role == Role::out || role == Role::inout;
}
constexpr bool is_buffer(Role role) {
  return is_array(role) || role == Role::partials;
}
constexpr bool is_written(Role role) {
  return is_buffer(role) && role != Role::in;
}
constexpr bool is_extent(Role role) {
  return role == Role::first || role == Role::count || role == Role::length;
}

enum class Fold { sum, max, min };
constexpr auto names_of(Fold) {
  return std::to_array<std::string_view>({"sum", "max", "min"});
}

// The members from `length` on are the keys of its section in a descriptor.
struct Argument {
  std::string name;
  Role role;
  std::optional<DataType>
      type;  // Of an element or a value. Absent, it is the variant's, or ulong for an extent.
  bool follows_variant = false;  // Its scalar is the variant's type, whatever `type` has.
  bool is_const = false;
  std::optional<Expression> length;
  std::optional<Expression> below;  // The bound of random integers.
  std::vector<Expression> value;    // For each lane, or one for all.
  std::string raw_value;
  std::optional<DataFile> file;
  std::optional<DataFile> expected_file;
  std::string same;
  std::string expect;
  std::optional<Fold> fold;

  [[nodiscard]] DataType type_in(const Variant& variant) const;
  // A buffer, and not another name for one.
  [[nodiscard]] bool owns_buffer() const { return is_buffer(role) && same.empty(); }
};

struct Reduction {
  Fold fold;
  std::string term;  // What element i contributes, in OpenCL C.
};

// A macro and the values to sweep.
struct Definition {
  std::string name;
  std::vector<std::string> values;
};

// A macro that follows the launch or other macros.
struct TiedMacro {
  std::string name;
  Expression value;
};

enum class Author { built_in, user };

using Grid = std::array<std::uint64_t, 3>;  // Groups or work-items, in each dimension.

struct CapturedLaunch {
  Grid groups;
  Shape shape;
};

// Where a descriptor says what, for messages. Keys in a section are SECTION.KEY.
struct DescriptorPlace {
  std::string file_name;
  std::map<std::string, std::size_t> lines;
};

struct Kernel {  // NOLINT(clang-analyzer-optin.performance.Padding): there are few, so it is ordered by
                 // topic.
  std::string name;
  std::string entry;  // The kernel function.
  Author author = Author::built_in;
  std::string file_name;
  std::string source;  // With the user's own headers in it, but not those of cl/.
  std::vector<Argument> arguments;
  std::optional<Bytes> bytes_per_element;  // Where the arrays' roles do not tell.
  std::optional<ElementType> type;         // Where it has only one.
  bool takes_variants = true;              // It honours WIDTH, UNROLL and the layout.
  Unroll wide_unroll{1};
  std::vector<Definition> definitions;
  // A built-in kernel's output is checked against an OpenCL C expression for element i.
  std::string expected;
  std::optional<Reduction> reduction;

  // The rest is only for a user's kernel. First what its descriptor says, as docs/kernels.md explains.
  DescriptorPlace descriptor;
  std::string descriptor_text;
  bool in_first_format = false;  // It has only the keys of the first release, whose rules were laxer.
  std::string reference;
  Share tolerance{0};
  LaunchForm form = LaunchForm::any;
  std::vector<Expression> range;
  std::string options;
  std::optional<Expression> bytes;
  bool bytes_are_estimated = false;
  std::vector<TiedMacro> tied_macros;
  std::vector<Expression> requirements;
  std::optional<CapturedLaunch> captured;
  // Then what follows from its declaration.
  std::optional<Bytes> fixed_size;               // Of its largest array, where --size has no say.
  std::map<std::string, Shape> required_shapes;  // By the definitions that it is built with.
  std::string trusted_definitions;
  Shape trusted_shape;

  [[nodiscard]] std::size_t count(Role role) const;
  [[nodiscard]] bool has(Role role) const { return count(role) > 0; }
  // The first array that it writes, if any.
  [[nodiscard]] std::optional<Argument> output() const;
  // With no width, unroll or hint.
  [[nodiscard]] Variant plain_variant(ElementType element_type, const std::string& hints = "") const;
  // The index of the argument that owns this one's buffer.
  [[nodiscard]] std::size_t owner_of(std::size_t index) const;
};

std::vector<Kernel> built_in_kernels();

// Throws an InputError that lists the kernels there are.
Kernel built_in_kernel(std::string_view name);

}  // namespace clsweep
