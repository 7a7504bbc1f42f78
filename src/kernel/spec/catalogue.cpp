// The built-in kernels. Each has its source in cl/NAME.cl.

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "kernel/spec/kernel.hpp"

namespace clsweep {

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

  std::vector<Kernel> kernels{
      {.name = "add", .arguments = {c, a, b, first, count}, .expected = "a[i] + b[i]"},
      {.name = "sum",
       .arguments = {a, partials, scratch, first, count},
       .wide_unroll = Unroll{4},
       .reduction = Reduction{Fold::sum, "a[i]"}},
      {.name = "dot",
       .entry = "dot_product",  // OpenCL C has a function named dot.
       .arguments = {a, b, partials, scratch, first, count},
       .wide_unroll = Unroll{2},
       .reduction = Reduction{Fold::sum, "a[i] * b[i]"}},
      {.name = "maxdiff",
       .arguments = {a, b, partials, scratch, first, count},
       .wide_unroll = Unroll{2},
       .reduction = Reduction{Fold::max, "fabs(a[i] - b[i])"}},
      {.name = "copy", .arguments = {c, a, first, count}, .wide_unroll = Unroll{2}, .expected = "a[i]"},
      {.name = "triad", .arguments = {c, a, b, first, count}, .expected = "a[i] + (b[i] + b[i])"},
      {.name = "write", .arguments = {c, first, count}, .expected = "written_value(i)"},
      {.name = "jacobi",
       .arguments = {c, a, partials, scratch, first, count, length},
       .expected = relaxed,
       .reduction = Reduction{Fold::max, "fabs(" + relaxed + " - a[i])"}},
  };
  const EmbeddedFiles files = kernel_files();
  for (Kernel& kernel : kernels) {
    if (kernel.entry.empty())
      kernel.entry = kernel.name;
    kernel.file_name = kernel.name + ".cl";
    kernel.source = files.at(kernel.file_name);
  }
  return kernels;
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
