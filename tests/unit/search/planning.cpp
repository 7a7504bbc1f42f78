#include "kernel/spec/descriptor.hpp"
#include "kernel/spec/geometry.hpp"
#include "kernel/spec/variants.hpp"
#include "measure/array_size.hpp"
#include "search/grid.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

DeviceInfo large_gpu() {
  return {.name = "GPU",
          .compute_units = ComputeUnits{132},
          .max_group_size = GroupSize{1024},
          .memory = GiB * 80,
          .max_buffer = GiB * 20,
          .reported_cache = MiB * 4};
}

Kernel described_as(const std::string& descriptor) {
  return {described_source({"my.cl", ""}, read_descriptor({"my.ini", descriptor}))};
}

}  // namespace

TEST_CASE("the default grid has about 300 points, of a plain and a wide variant of each kernel") {
  const Request request{.kernels = {built_in_kernel("add"), built_in_kernel("sum")}, .sizes = {GiB}};
  CHECK(grid_points(request, large_gpu()).size() == Approx(300).margin(50));
  const auto variants = variants_of(request, large_gpu());
  REQUIRE(variants.size() == 4);
  CHECK((variants[0].width == Width{1} && variants[0].unroll == Unroll{1} && variants[1].width == Width{4}));
}

TEST_CASE("bytes are those that the algorithm must move") {
  const auto [kernel, arrays] = GENERATE(table<const char*, std::uint64_t>({{"add", 3},
                                                                            {"sum", 1},
                                                                            {"dot", 2},
                                                                            {"maxdiff", 2},
                                                                            {"copy", 2},
                                                                            {"triad", 3},
                                                                            {"write", 1},
                                                                            {"jacobi", 2}}));
  CHECK(traffic(built_in_kernel(kernel), {{.type = ElementType::float64}, KiB}, Elements{10}) ==
        Bytes{80 * arrays});
}

TEST_CASE("a sweep of 64 strides has few points, on arrays of which it touches as much as a plain one") {
  const Kernel copy = built_in_kernel("copy");
  Request request{.kernels = {copy}};
  for (int stride = 1; stride <= 64; ++stride)
    request.axes["stride"].push_back(std::to_string(stride));
  request.sizes = {preferred_size(request, large_gpu(), Purpose::sweep)};
  CHECK(grid_points(request, large_gpu()).size() < 450);
  const Point widest{{.kernel = "copy", .stride = Stride{64}}, request.sizes.front()};
  CHECK(footprint(copy, widest) == GiB + MiB * 64);
  CHECK(traffic(copy, widest, elements_taken(widest)) == MiB * 128);
}

TEST_CASE("every offset has the same two largest launches, and only the kernels that take it a lean grid") {
  Request request{.kernels = {built_in_kernel("copy"), built_in_kernel("write")}, .sizes = {GiB}};
  for (int offset = 0; offset <= 16; ++offset)
    request.axes["offset"].push_back(std::to_string(offset));
  const std::vector<Point> points = grid_points(request, large_gpu());
  for (const Workgroups groups : {Workgroups{1 << 18}, Workgroups{1 << 20}})
    CHECK(std::ranges::count_if(points, [&](const Point& point) {
            return point.variant.kernel == "copy" && point.variant.width == Width{1} &&
                   point.groups == groups;
          }) == 17);
  CHECK_FALSE(request.has_lean_grid(request.kernels.back()));
}

TEST_CASE("a gather moves its index too, and is cached if the array that it reads at random is") {
  const Kernel gather = built_in_kernel("gather");
  CHECK(traffic(gather, {{.type = ElementType::float64}, KiB}, Elements{10}) == Bytes{200});
  CHECK(footprint(gather, {{}, MiB}) == MiB);
  CHECK(arrays_needed({built_in_kernel("add"), gather}, GiB) == 4);
  CHECK(preferred_size({.kernels = {gather}}, large_gpu(), Purpose::tune) == GiB);
  CHECK(grid_points({.kernels = {gather}, .sizes = {GiB}}, large_gpu()).size() == 30);
}

TEST_CASE("hints are spelled one way, and go only where they can be built") {
  CHECK(parse_hints("NT-store+nt-load") == "nt-load nt-store");
  CHECK_THROWS_WITH(parse_hints("nt-load+prefetch"), mentions("exclude each other"));
  CHECK(hints_that_apply("nt-load nt-store", built_in_kernel("sum")) == "nt-load");
  DeviceInfo device = large_gpu();
  const Variant variant{.kernel = "add", .width = Width{4}, .hints = "ptx-stream"};
  CHECK(why_hints_fail(variant, device));
  device.accepts_ptx = true;
  CHECK_FALSE(why_hints_fail(variant, device));
}

TEST_CASE("a descriptor as people type it") {
  const Kernel kernel = described_as(
      "\xEF\xBB\xBF# mine\r\n; too\r\n\r\nKernel = f\r\nARGUMENTS = y : InOut , x:in,count\r\n[Define]\r\nN "
      "= "
      "1..4x2,7");
  CHECK(kernel.entry == "f");
  CHECK(traffic(kernel, {.array = KiB}, Elements{1}) == Bytes{12});
  CHECK(hint_sets({}, kernel) == std::vector<std::string>{"N=1", "N=2", "N=4", "N=7"});
}

TEST_CASE("with no window, the default grid has no launch in which work-items loop for seconds") {
  const auto [kind, most_rounds] =
      GENERATE(table<DeviceKind, std::uint64_t>({{DeviceKind::gpu, 32768}, {DeviceKind::cpu, 8}}));
  DeviceInfo device = large_gpu();
  device.kind = kind;
  const auto points = grid_points(
      {.kernels = {described_as("kernel = f\narguments = y:out, length")}, .sizes = {GiB * 2}}, device);
  CHECK((points.size() > 3 && points.size() < 70));
  for (const Point& point : points)
    CHECK((point.groups * point.group_size).value * most_rounds >= 1U << 29);
}

TEST_CASE("a bad descriptor names its file and the cause") {
  const auto [text, cause] = GENERATE(table<const char*, const char*>(
      {{"arguments = a:in", "names no kernel"},
       {"kernel = f\narguments = a", "has no role"},
       {"kernel = f\narguments = a:out, b:out\nexpect = 1", "each one's section"},
       {"kernel = f\nkernel = g", "twice"},
       {"kernel = f\ncolour = red", "unknown key"},
       {"kernel = f\narguments = a:in\n[define]\nN = 1, int x", "single word"},
       {"kernel f", "KEY = VALUE"}}));
  CHECK_THROWS_WITH(described_as(text), mentions("my.ini") && mentions(cause));
}

}  // namespace clsweep
