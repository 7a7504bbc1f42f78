// Runs kernels through the bare API and works out the results on the host, so that neither clsweep's launcher
// nor its checker is trusted.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "device/context.hpp"
#include "kernel/source/source.hpp"
#include "pocl.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

// An odd window inside a grid of five rows, so that it has a ragged end and the stencil has an interior.
constexpr std::size_t columns = 4096;
constexpr std::size_t array_length = 5 * columns;
constexpr std::size_t window_first = 1024;
constexpr std::size_t window_count = 17'011;
constexpr std::size_t most_stride = 3;
constexpr float untouched = -12345;

template <class Real>
struct Arrays {
  std::vector<Real> a = small_numbers(1);
  std::vector<Real> b = small_numbers(2);
  std::vector<Real> c = std::vector<Real>(array_length, untouched);
  std::vector<Real> partials;
  std::vector<cl_uint> index = shuffled();

  static std::vector<cl_uint> shuffled() {
    std::vector<cl_uint> places(array_length);
    std::iota(places.begin(), places.end(), 0);
    std::ranges::shuffle(places, std::mt19937{3});
    return places;
  }

  // Whole and never zero, so that sums are exact and miss no element.
  static std::vector<Real> small_numbers(unsigned seed) {
    std::mt19937 random{seed};
    std::vector<Real> numbers(array_length * most_stride);
    std::ranges::generate(numbers, [&] { return static_cast<Real>(1 + random() % 30); });
    return numbers;
  }

  [[nodiscard]] Real relaxed(std::size_t i) const {
    const bool edge = i < columns || i >= array_length - columns || (i + 1) % columns < 2;
    return edge ? a[i] : (a[i - 1] + a[i + 1] + a[i - columns] + a[i + columns]) / 4;
  }

  // What the kernel stores, or gives to its reduction, when it reads at i.
  [[nodiscard]] Real result(const std::string& kernel, std::size_t i) const {
    if (kernel == "gather")
      return a[index[i]];
    if (kernel == "add" || kernel == "triad")
      return a[i] + (kernel == "add" ? b[i] : 2 * b[i]);
    if (kernel == "dot")
      return a[i] * b[i];
    if (kernel == "maxdiff")
      return std::abs(a[i] - b[i]);
    return kernel == "jacobi" ? relaxed(i) : a[i];
  }
};

template <class Real>
void launch_bare(Context& context, const Kernel& kernel, const std::string& source, const Point& point,
                 Arrays<Real>& host) {
  const Workgroups groups = point.groups;
  const GroupSize size = point.group_size;
  host.partials.assign(groups.value, untouched);
  std::map<std::string, std::vector<Real>*> by_name{
      {"a", &host.a}, {"b", &host.b}, {"c", &host.c}, {"partials", &host.partials}};
  const std::map<std::string, cl_ulong> numbers{
      {"first", window_first}, {"count", window_count}, {"length", array_length}};
  cl::Kernel entry{context.build("the emitted file", source, "-w"), kernel.entry.c_str()};
  std::map<std::string, cl::Buffer> buffers;
  const cl::Buffer places{context.context, host.index.begin(), host.index.end(), true};
  cl_uint index = 0;
  for (const Argument& argument : kernel.arguments) {
    if (argument.name == "index")
      entry.setArg(index++, places);
    else if (const auto array = by_name.find(argument.name); array != by_name.end())
      entry.setArg(index++, buffers[argument.name] = cl::Buffer{context.context, array->second->begin(),
                                                                array->second->end(), false});
    else if (argument.role == Role::scratch)
      entry.setArg(index++, cl::Local(size.value * sizeof(Real)));
    else
      entry.setArg(index++, numbers.at(argument.name));
  }
  if (has_stride_or_offset(point.variant)) {
    entry.setArg(index, static_cast<cl_uint>(point.variant.stride.value));
    entry.setArg(index + 1, static_cast<cl_uint>(point.variant.offset.value));
  }
  context.queue.enqueueNDRangeKernel(entry, cl::NullRange, cl::NDRange{(groups * size).value},
                                     cl::NDRange{size.value});
  for (const auto& [array, buffer] : buffers)
    cl::copy(context.queue, buffer, by_name[array]->begin(), by_name[array]->end());
}

template <class Real>
void require_right_results(Context& context, const Kernel& kernel, const std::string& source,
                           const Point& point) {
  Arrays<Real> host;
  host.a[window_first + window_count - 1] = 77;  // The largest difference lies at the ragged end.
  launch_bare(context, kernel, source, point, host);

  std::vector<Real> stored(array_length, untouched);
  Real sum = 0;
  Real largest = 0;
  for (std::size_t i = window_first; i < window_first + window_count; ++i) {
    const Real result = host.result(kernel.name, i * point.variant.stride.value + point.variant.offset.value);
    if (kernel.output())
      stored[kernel.name == "scatter" ? host.index[i] : i] = kernel.name == "write" ? host.c[i] : result;
    sum += result;
    largest = std::max(largest, kernel.name == "jacobi" ? std::abs(result - host.a[i]) : result);
  }
  REQUIRE(std::ranges::mismatch(stored, host.c).in1 - stored.begin() == array_length);
  if (kernel.name == "write") {
    REQUIRE(std::ranges::count(host.c, untouched) == array_length - window_count);
    REQUIRE(std::set(host.c.begin(), host.c.end()).size() > window_count - 10);
  }
  if (kernel.reduction && kernel.reduction->fold == Fold::sum)
    REQUIRE(std::reduce(host.partials.begin(), host.partials.end()) == sum);
  else if (kernel.reduction)
    REQUIRE((std::ranges::max(host.partials) == largest && std::ranges::min(host.partials) >= 0));
}

void require_right_variant(Context& context, const Variant& variant) {
  const Kernel kernel = built_in_kernel(variant.kernel);
  const Point point{variant, {}, Workgroups{3}, GroupSize{37}};
  INFO(describe(variant));
  const std::string source = stand_alone_source(kernel, {.point = point}, context.info);
  const auto require =
      variant.type == ElementType::float32 ? require_right_results<float> : require_right_results<double>;
  require(context, kernel, source, point);
}

}  // namespace

TEST_CASE("every kernel, layout and type agrees with the host") {
  Context context{pocl()};
  // Widths and unrolls take turns, so that each kernel meets all of them.
  constexpr std::array<std::pair<std::uint64_t, std::uint64_t>, 5> shapes{
      {{1, 1}, {2, 3}, {4, 8}, {8, 1}, {16, 2}}};
  std::size_t turn = 0;
  for (const Kernel& kernel : built_in_kernels())
    for (const Layout layout : {Layout::strided, Layout::contiguous, Layout::blocked})
      for (const ElementType type : {ElementType::float32, ElementType::float64}) {
        const auto [width, unroll] = shapes[turn++ % shapes.size()];
        require_right_variant(context, {kernel.name, type, Width{width}, Unroll{unroll}, layout, ""});
      }
}

TEST_CASE("strides and offsets read the elements that the host does") {
  Context context{pocl()};
  const auto [kernel, width, unroll, stride, offset] =
      GENERATE(table<const char*, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t>(
          {{"copy", 1, 1, most_stride, 0},
           {"add", 4, 2, 2, 5},
           {"triad", 8, 1, 1, 3},
           {"maxdiff", 4, 1, 1, 8},
           {"dot", 2, 4, most_stride, 1}}));
  require_right_variant(context, {.kernel = kernel,
                                  .type = width == 2 ? ElementType::float64 : ElementType::float32,
                                  .width = Width{width},
                                  .unroll = Unroll{unroll},
                                  .stride = Stride{stride},
                                  .offset = Elements{offset}});
}

TEST_CASE("hints change no result") {
  Context context{pocl()};
  require_right_variant(
      context, {.kernel = "add", .width = Width{4}, .hints = GENERATE("nt-load nt-store", "prefetch")});
}

TEST_CASE("what tune emits has no dead branch, and nothing that its finish does not use") {
  const DeviceInfo nvidia{.platform = "NVIDIA CUDA", .vendor = Vendor::nvidia, .accepts_ptx = true};
  const Variant variant{.kernel = "sum", .width = Width{4}, .hints = "sub-group", .finish = Finish::atomic};
  const std::string source = stand_alone_source(
      built_in_kernel("sum"), {.point = {variant, MiB, Workgroups{5}, GroupSize{64}}}, nvidia);
  CHECK_THAT(source, mentions("red.global.add.f32") && mentions("shfl.sync") && mentions("swap the two") &&
                         mentions("min(5, max(1, ceil(count / 256)))") && mentions("a multiple of 32"));
  for (const char* dead : {"#if ", "f64", "cmpxchg", "store(", "STORES", "PATTERN_", "load(b", "fold_rounds",
                           "fold_partials", "share_of"})
    CHECK_THAT(source, !mentions(dead));
}

TEST_CASE("the file that tune emits builds alone, and runs with the sizes in its header") {
  Context context{pocl()};
  const Variant variant{.kernel = "dot", .width = Width{4}, .unroll = Unroll{2}, .layout = Layout::blocked};
  const std::string source = stand_alone_source(
      built_in_kernel("dot"), {.point = {variant, MiB, Workgroups{5}, GroupSize{24}}}, context.info);
  const auto header = [&](const std::string& label) {
    return std::stoull(source.substr(source.find(label) + label.size()));
  };
  CHECK_THAT(source, mentions("// kernel: dot_product") && !mentions("#include"));
  REQUIRE(header("local size: ") == 24);
  require_right_results<float>(context, built_in_kernel("dot"), source,
                               {variant, MiB, Workgroups{header("global size: ") / 24}, GroupSize{24}});
}

}  // namespace clsweep
