// The built-in kernels. Each has its source in cl/NAME.cl.

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "kernel/spec/kernel.hpp"

namespace clsweep {
namespace {

Kernel built_in(const std::string& name, Indexing indexing, std::vector<Argument> arguments,
                std::string expected, std::optional<Reduction> reduction = {},
                Unroll wide_unroll = Unroll{1}) {
  // OpenCL C has a function named dot.
  const Descriptor descriptor{name == "dot" ? "dot_product" : name, std::move(arguments)};
  return {
      {descriptor, name, Author::built_in, name + ".cl", std::string{kernel_files().at(name + ".cl")}, true},
      std::move(expected),
      std::move(reduction),
      wide_unroll,
      indexing};
}

}  // namespace

std::vector<Kernel> built_in_kernels() {
  const Argument a{"a", Role::in};
  const Argument b{"b", Role::in};
  const Argument c{"c", Role::out};
  const Argument index{"index", Role::in, DataType{ElementType::uint32}};
  const Argument partials{"partials", Role::partials};
  const Argument scratch{"scratch", Role::scratch};
  const Argument first{"first", Role::first};
  const Argument count{"count", Role::count};
  const Argument length{"length", Role::length};
  const std::string relaxed =
      "(i < 4096 || i + 4096 >= length || (i + 1) % 4096 < 2 ? a[i] : "
      "((a[i - 1] + a[i + 1]) + (a[i - 4096] + a[i + 4096])) * (real)0.25f)";

  using enum Indexing;
  return {
      built_in("add", strided, {c, a, b, first, count}, "a[AT] + b[AT]"),
      built_in("sum", strided, {a, partials, scratch, first, count}, "", {{Fold::sum, "a[AT]"}}, Unroll{4}),
      built_in("dot", strided, {a, b, partials, scratch, first, count}, "", {{Fold::sum, "a[AT] * b[AT]"}},
               Unroll{2}),
      built_in("maxdiff", strided, {a, b, partials, scratch, first, count}, "",
               {{Fold::max, "fabs(a[AT] - b[AT])"}}, Unroll{2}),
      built_in("copy", strided, {c, a, first, count}, "a[AT]", {}, Unroll{2}),
      built_in("triad", strided, {c, a, b, first, count}, "a[AT] + (b[AT] + b[AT])"),
      built_in("write", fixed, {c, first, count}, "written_value(i)"),
      built_in("jacobi", fixed, {c, a, partials, scratch, first, count, length}, relaxed,
               {{Fold::max, "fabs(" + relaxed + " - a[i])"}}),
      built_in("gather", gathered, {c, a, index, first, count}, "a[index[i]]"),
      built_in("scatter", scattered, {c, a, index, first, count}, "a[i]"),
  };
}

Kernel built_in_kernel(std::string_view name) {
  std::vector<std::string> names;
  for (Kernel& kernel : built_in_kernels()) {
    if (equal_ignoring_case(kernel.name, name))
      return std::move(kernel);
    names.push_back(kernel.name);
  }
  throw InputError(fmt::format("unknown kernel '{}'; choose from {}, or give your own with --kernel-file",
                               printable(name), join(names, ", ")));
}

}  // namespace clsweep
