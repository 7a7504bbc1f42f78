// A descriptor as it is written: the keys of docs/kernels.md, with nothing that takes a compiler to know.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/spec/data_file.hpp"
#include "kernel/spec/data_type.hpp"
#include "kernel/spec/image.hpp"
#include "kernel/spec/mistakes.hpp"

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
  sampler,
  null,  // A pointer that is given no buffer.
};
constexpr auto names_of(Role) {
  return std::to_array<std::string_view>(
      {"in", "out", "inout", "partials", "scratch", "first", "count", "length", "value", "sampler", "null"});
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

// The members from `type` to `sampler` are the keys of its section.
struct Argument {
  std::string name;
  Role role;
  std::optional<DataType>
      type;  // Of an element or a value. Absent, it is the variant's, or ulong for an extent.
  std::optional<Expression> length;
  std::optional<Expression> below;  // The bound of random integers.
  std::vector<Expression> value;    // For each lane, or one for all.
  std::string raw_value;
  std::optional<DataFile> file;
  std::optional<DataFile> expected_file;
  std::string same;
  std::string expect;
  std::optional<Fold> fold;
  std::optional<Image> image;  // Its texels are the array's elements.
  ImageSampler sampler;
  // A kernel's declaration adds these.
  bool follows_variant = false;  // Its scalar is the variant's type, whatever `type` has.
  bool is_const = false;
  bool steers = false;  // What it holds may move an address or end a loop.

  [[nodiscard]] DataType type_in(const Variant& variant) const;
  // A buffer, and not another name for one.
  [[nodiscard]] bool owns_buffer() const { return is_buffer(role) && same.empty(); }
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

using Grid = std::array<std::uint64_t, 3>;  // Groups or work-items, in each dimension.

struct CapturedLaunch {
  Grid groups;
  Shape shape;

  [[nodiscard]] std::size_t dimensions() const {
    return std::max<std::size_t>(shape.dimensions(), groups[2] > 1 ? 3 : groups[1] > 1 ? 2 : 1);
  }
  [[nodiscard]] Workgroups group_count() const { return Workgroups{groups[0] * groups[1] * groups[2]}; }
};

struct Descriptor {
  std::string entry;  // The kernel function.
  std::vector<Argument> arguments;
  std::optional<ElementType> type;  // Where it has only one.
  LaunchForm form = LaunchForm::any;
  std::vector<Expression> range;
  std::vector<std::uint64_t> offset;  // The global index of the first work-item.
  std::vector<Expression> requirements;
  std::optional<CapturedLaunch> captured;
  std::string options;
  std::optional<Expression> bytes;
  std::optional<Bytes> bytes_per_element;
  bool bytes_are_estimated = false;
  std::string reference;
  Share tolerance{1e-6};
  std::vector<Definition> definitions;
  std::vector<TiedMacro> tied_macros;
  std::vector<std::string> result_macros;  // Those of `definitions` that are meant to change the result.
  DescriptorPlace place;

  // As `capture` saves a call. Nobody has vouched for any other launch of it.
  [[nodiscard]] bool is_from_a_program() const { return captured && bytes_are_estimated; }
  [[nodiscard]] std::size_t dimensions() const {
    return std::max({std::size_t{1}, range.size(), offset.size()});
  }
  [[nodiscard]] Grid global_offset() const;
  [[nodiscard]] std::size_t count(Role role) const;
  [[nodiscard]] bool has(Role role) const { return count(role) > 0; }
  // The first array that it writes, if any.
  [[nodiscard]] std::optional<Argument> output() const;
  // The index of the argument that owns this one's buffer.
  [[nodiscard]] std::size_t owner_of(std::size_t index) const;
};

struct TextFile {
  std::string name;
  std::string text;
};

// `inferred` has keys for which the file is silent. Where neither lists the arguments, their sections are
// left unread. Throws an InputError that lists every mistake.
Descriptor read_descriptor(const TextFile& file, std::string_view inferred = "");
// The reverse. Data files go by their names alone, so they must lie beside it.
std::string descriptor_text(const Descriptor& descriptor);

// The rules that join several keys.
void check_descriptor(const Descriptor& descriptor, Mistakes& mistakes);

}  // namespace clsweep
