// For a real driver that builds kernels and validates launches, but runs nothing. These tests are hidden:
// tests/cli/test_gpu_compilers.py sets up Intel's driver and asks for them.

#include "device/discovery.hpp"
#include "kernel/exec/bound_kernel.hpp"
#include "kernel/spec/variants.hpp"
#include "measure/array_size.hpp"
#include "search/grid.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

// Throws if the driver refuses the build or the launch. Since nothing runs, one small buffer does for all.
void build_and_launch(Context& context, const Kernel& kernel, const Point& point) {
  BoundKernel bound{context, kernel, point, kernel.entry};
  bound.partials = bound.total = cl::Buffer{context.context, CL_MEM_READ_WRITE, 4096};
  std::ranges::fill(bound.buffers, bound.partials);
  bound.enqueue({Elements{0}, bound.length()});
  context.queue.finish();
}

// The wide variant with each hint and finish that is offered. Hints of different kinds share a build.
std::vector<Variant> offered_variants(const Kernel& kernel, const DeviceInfo& device) {
  const Variant wide = variants_of({.kernels = {kernel}}, device).back();
  std::vector<Variant> offered{wide};
  for (const HintKind kind : {HintKind::load, HintKind::store, HintKind::fold}) {
    std::size_t place = 0;
    for (const Variant& hinted : with_other_hints(wide, kind, kernel, device)) {
      offered.resize(std::max(offered.size(), place + 1), wide);
      offered[place].hints = in_order(hint_words(offered[place].hints + " " + hinted.hints));
      ++place;
    }
  }
  if (!kernel.reduction)
    return offered;
  const std::vector<Variant> hinted = std::exchange(offered, {});
  for (std::size_t finish = 0; finish < names_of(Finish{}).size(); ++finish)
    for (std::size_t place = 0; place < hinted.size(); ++place) {
      Variant variant = hinted[place];
      variant.finish = static_cast<Finish>(finish);
      // The reductions share their finishes, so one of them tries every pair.
      if (!why_finish_fails(variant, device) && (kernel.name == "sum" || place == finish % hinted.size()))
        offered.push_back(variant);
    }
  return offered;
}

}  // namespace

TEST_CASE("the driver takes every launch of the default grid that is not foreseen as impossible",
          "[.driver]") {
  Context context{discover().devices.at(0)};
  const Request request{.kernels = {built_in_kernel("add"), built_in_kernel("sum")},
                        .sizes = {preferred_size(context.info, Purpose::sweep)}};
  std::size_t launched = 0;
  for (const Point& point : grid_points(request, context.info)) {
    INFO(describe(point));
    if (const Kernel& kernel = request.kernel_of(point.variant);
        !why_impossible(kernel, point, context.info)) {
      CHECK_NOTHROW(build_and_launch(context, kernel, point));
      ++launched;
    }
  }
  CHECK(launched > 100);
  // It does validate.
  const Point too_large{{.kernel = "add"}, GiB, Workgroups{1}, context.info.max_group_size * 2};
  CHECK(why_impossible(request.kernels.front(), too_large, context.info));
  CHECK_THROWS_AS(build_and_launch(context, request.kernels.front(), too_large), Refusal);
}

TEST_CASE("the driver builds and takes every built-in kernel with all that is offered for it", "[.driver]") {
  Context context{discover().devices.at(0)};
  std::set<Finish> finishes;
  for (const Kernel& kernel : built_in_kernels()) {
    for (const Variant& variant : offered_variants(kernel, context.info)) {
      const Point point{variant, GiB, Workgroups{64}, GroupSize{256}};
      INFO(describe(point));
      CHECK_FALSE(why_impossible(kernel, point, context.info));
      CHECK_NOTHROW(build_and_launch(context, kernel, point));
      finishes.insert(variant.finish);
    }
  }
  CHECK(finishes.size() == names_of(Finish{}).size());
}

}  // namespace clsweep
