// The specification of a kernel: all that planning, running and checking it rest on. It is made once, by the
// catalogue or by `specify`, and never changed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernel/spec/descriptor.hpp"

namespace clsweep {

enum class Author { built_in, user };

// A source with its descriptor: enough to build it.
struct DescribedSource : Descriptor {
  std::string name;  // In rows.
  Author author = Author::user;
  std::string file_name;
  std::string source;           // With the user's own headers in it, but not those of cl/.
  bool takes_variants = false;  // It honours WIDTH, UNROLL and the layout.

  // With no width, unroll or hint.
  [[nodiscard]] Variant plain_variant(ElementType element_type, const std::string& hints = "") const;
};

// Reads the headers that the source names. Throws InputError.
DescribedSource described_source(const TextFile& source, const Descriptor& descriptor);

// Where a built-in kernel reads and writes for its element i: there alone or in a way of its own, with any
// stride and offset, or through the permutation `index`.
enum class Indexing { fixed, strided, gathered, scattered };

struct Reduction {
  Fold fold;
  std::string term;  // What element i contributes, in OpenCL C.
};

struct Kernel : DescribedSource {
  // Of a built-in kernel. Its output is checked against an OpenCL C expression for element i, which
  // reads its inputs at AT.
  std::string expected;
  std::optional<Reduction> reduction;
  Unroll wide_unroll{1};
  Indexing indexing = Indexing::fixed;

  // Of a user's kernel, from its declaration.
  std::optional<Bytes> fixed_size;               // Of its largest array, where --size has no say.
  std::map<std::string, Shape> required_shapes;  // By the definitions that it is built with.
  std::string trusted_definitions;
  Shape trusted_shape;
  bool asks_for_its_size = true;  // As it must, to cover its work with any launch.

  [[nodiscard]] bool has_index() const { return indexing >= Indexing::gathered; }
};

std::vector<Kernel> built_in_kernels();
// Throws an InputError that lists the kernels there are.
Kernel built_in_kernel(std::string_view name);

// Throws an InputError unless every expression has a value at this point that fits its type and its file.
void check_point(const Kernel& kernel, const Point& point);

}  // namespace clsweep
