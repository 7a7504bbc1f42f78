// The built-in kernels. Each has its source in cl/NAME.cl.

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "kernel/spec/kernel.hpp"

namespace clsweep {
namespace {

Kernel built_in(const std::string& name, std::vector<Argument> arguments, std::string expected,
                std::optional<Reduction> reduction = {}, Unroll wide_unroll = Unroll{1}) {
  // OpenCL C has a function named dot.
  const Descriptor descriptor{name == "dot" ? "dot_product" : name, std::move(arguments)};
  return {
      {descriptor, name, Author::built_in, name + ".cl", std::string{kernel_files().at(name + ".cl")}, true},
      std::move(expected),
      std::move(reduction),
      wide_unroll};
}

}  // namespace

std::vector<Kernel> built_in_kernels() {
  const Argument a{"a", Role::in};
  const Argument b{"b", Role::in};
  const Argument c{"c", Role::out};
  const Argument partials{"partials", Role::partials};
  const Argument scratch{"scratch", Role::scratch};
  const Argument first{"first", Role::first};
  const Argument count{"count", Role::count};
  const Argument length{"length", Role::length};
  const std::string relaxed =
      "(i < 4096 || i + 4096 >= length || (i + 1) % 4096 < 2 ? a[i] : "
      "((a[i - 1] + a[i + 1]) + (a[i - 4096] + a[i + 4096])) * (real)0.25f)";

  return {
      built_in("add", {c, a, b, first, count}, "a[i] + b[i]"),
      built_in("sum", {a, partials, scratch, first, count}, "", {{Fold::sum, "a[i]"}}, Unroll{4}),
      built_in("dot", {a, b, partials, scratch, first, count}, "", {{Fold::sum, "a[i] * b[i]"}}, Unroll{2}),
      built_in("maxdiff", {a, b, partials, scratch, first, count}, "", {{Fold::max, "fabs(a[i] - b[i])"}},
               Unroll{2}),
      built_in("copy", {c, a, first, count}, "a[i]", {}, Unroll{2}),
      built_in("triad", {c, a, b, first, count}, "a[i] + (b[i] + b[i])"),
      built_in("write", {c, first, count}, "written_value(i)"),
      built_in("jacobi", {c, a, partials, scratch, first, count, length}, relaxed,
               {{Fold::max, "fabs(" + relaxed + " - a[i])"}}),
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
