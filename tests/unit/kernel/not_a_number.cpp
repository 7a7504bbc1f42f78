// Emitted maxima through the bare API, as a user's program runs them.

#include <algorithm>
#include <cmath>
#include <limits>

#include "device/context.hpp"
#include "kernel/source/source.hpp"
#include "kernel/spec/variants.hpp"
#include "pocl.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

constexpr std::size_t grid_elements = 3 * 4096 + 3;  // Jacobi has an interior, and vectors a ragged end.
constexpr cl_uint maximum_groups = 21;               // The fold of their results has one too.
constexpr std::size_t maximum_group_size = 64;

// The results that the launches leave: one for each group, or the total alone. `a` is compared with zeros.
template <class Real>
std::vector<Real> maxima_of(Context& context, const Kernel& kernel, const Variant& variant,
                            std::vector<Real> a) {
  const Point point{variant, Bytes{sizeof(Real) * grid_elements}, Workgroups{maximum_groups},
                    GroupSize{maximum_group_size}};
  const cl::Program program = context.build(kernel.name, stand_alone_source(kernel, {point}, context.info),
                                            dialect_for(variant, context.info).options);
  std::vector<Real> zeros(grid_elements);
  const auto buffer_of = [&](std::vector<Real>& values) {
    return cl::Buffer{context.context, CL_MEM_COPY_HOST_PTR, sizeof(Real) * values.size(), values.data()};
  };
  const cl::Buffer input = buffer_of(a);
  const cl::Buffer other = buffer_of(zeros);
  const cl::Buffer partials = buffer_of(zeros);
  const cl::Buffer total = buffer_of(zeros);
  const auto scratch = cl::Local(sizeof(Real) * maximum_group_size);
  const auto launch = [&](const std::string& entry, std::size_t groups, const auto&... values) {
    cl::Kernel function{program, entry.c_str()};
    cl_uint index = 0;
    (function.setArg(index++, values), ...);
    for (cl_uint place = maximum_groups; index < function.getInfo<CL_KERNEL_NUM_ARGS>(); ++place)
      function.setArg(index++, place);
    context.queue.enqueueNDRangeKernel(function, cl::NullRange, groups * maximum_group_size,
                                       maximum_group_size);
  };
  const cl_ulong count = grid_elements;
  if (kernel.name == "jacobi")
    launch(kernel.entry, maximum_groups, other, input, partials, scratch, cl_ulong{0}, count, count);
  else
    launch(kernel.entry, maximum_groups, input, other, partials, scratch, cl_ulong{0}, count);
  if (variant.finish == Finish::launch)
    launch("clsweep_second_pass", 1, partials, total, scratch, cl_ulong{maximum_groups});
  std::vector<Real> results(variant.finish == Finish::none ? maximum_groups : 1);
  context.queue.enqueueReadBuffer(variant.finish == Finish::launch ? total : partials, CL_TRUE,
                                  ends_in_one_launch(variant.finish) ? sizeof(Real) * maximum_groups : 0,
                                  sizeof(Real) * results.size(), results.data());
  return results;
}

template <class Real>
void check_maximum(Context& context, const Kernel& kernel, const Variant& variant) {
  INFO(describe(variant));
  std::vector<Real> a(grid_elements);
  a[5000] = -8;
  CHECK(std::ranges::max(maxima_of(context, kernel, variant, a)) == 8);
  const Real nan = std::numeric_limits<Real>::quiet_NaN();
  for (std::size_t step = 0; step <= 40; ++step) {
    std::vector<Real> diverged = a;
    diverged[step * (grid_elements - 1) / 40] = step % 2 == 0 ? nan : -nan;
    const auto results = maxima_of(context, kernel, variant, diverged);
    CHECK(std::ranges::any_of(results, [](Real result) { return std::isnan(result); }));
  }
}

}  // namespace

TEST_CASE("a NaN anywhere in the data makes an emitted maximum NaN", "[nan]") {
  Context context{pocl()};
  const Kernel kernel = built_in_kernel(GENERATE("maxdiff", "jacobi"));
  const Finish finish = GENERATE(Finish::none, Finish::launch, Finish::last_group, Finish::atomic);
  // Builds are slow, so the two kernels share out the types. Each has both, and both depths, among its
  // finishes.
  const bool floats = (kernel.name == "maxdiff") == (finish == Finish::none || finish == Finish::atomic);
  const bool deep = finish == Finish::launch || finish == Finish::atomic;
  for (const char* hints : {"", "sub-group"}) {
    const Variant variant{.kernel = kernel.name,
                          .type = floats ? ElementType::float32 : ElementType::float64,
                          .width = Width{deep ? 2U : 1U},
                          .unroll = Unroll{deep ? 4U : 1U},
                          .hints = hints,
                          .finish = finish};
    if (variant.hints.empty() || context.info.has_sub_groups)
      (floats ? check_maximum<float> : check_maximum<double>)(context, kernel, variant);
  }
}

}  // namespace clsweep
