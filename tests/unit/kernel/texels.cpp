// The texels that are counted for a read are those on which the device's own result depends.
#include <bit>
#include <cmath>
#include <deque>
#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernel/check/observer.hpp"
#include "kernel/exec/declare.hpp"
#include "kernel/exec/image_object.hpp"
#include "kernel/spec/geometry.hpp"
#include "pocl.hpp"
#include "scratch_folder.hpp"

namespace clsweep {
namespace {

constexpr std::size_t texel_reads = 4;

struct SampledImage {
  std::string type;
  std::vector<std::uint64_t> sides;
  std::string lanes;  // Of a float4, those that are its coordinates.
};

// None lies near the edge or the middle of a texel, where rounding decides or a weight is zero.
std::vector<std::uint32_t> random_coordinates(std::mt19937& random, const SampledImage& image,
                                              const ImageSampler& sampler) {
  std::vector<std::uint32_t> words(4 * texel_reads);
  for (std::size_t read = 0; read < texel_reads; ++read)
    for (std::size_t i = 0; i < image.sides.size(); ++i) {
      const auto side = static_cast<float>(image.sides[i]);
      const bool is_layer = has_layers(image_kind_of(image.type).value()) && i + 1 == image.sides.size();
      const std::uint64_t margin = sampler.addressing == Addressing::none && !is_layer ? 0 : 2;
      const float at = 0.25F + 0.5F * static_cast<float>(random() % (2 * image.sides[i] + 4 * margin)) -
                       static_cast<float>(margin);
      words[4 * read + i] = std::bit_cast<std::uint32_t>(
          sampler.coordinates == Coordinates::normalized && !is_layer ? at / side : at);
    }
  return words;
}

// Each texel in turn is the only one that is not zero.
std::uint64_t texels_that_matter(Context& context, KernelArrays& arrays, BoundKernel& bound) {
  const Argument& argument = bound.kernel.arguments[1];
  const ImageObject image{context, argument};
  bound.images[1] = image.memory();
  std::uint64_t count = 0;
  for (std::size_t texel = 0; texel < argument.image.value().texels(); ++texel) {
    std::vector<cl_float4> texels(argument.image.value().texels());
    texels[texel].s[0] = 1;
    image.copy_from({context.context, CL_MEM_COPY_HOST_PTR, texels.size() * sizeof(cl_float4), texels.data()},
                    Bytes{});
    bound.run({Elements{0}, bound.length()});
    count +=
        arrays[0].read(arrays[0].buffer(), arrays[0].whole()).find_first_not_of('\0') != std::string::npos
            ? 1U
            : 0U;
  }
  return count;
}

}  // namespace

TEST_CASE("a read counts the texels that its sampler takes", "[texels]") {
  const SampledImage image =
      GENERATE(SampledImage{"image2d_t", {7, 5}, "xy"}, SampledImage{"image3d_t", {4, 3, 5}, "xyzw"},
               SampledImage{"image2d_array_t", {5, 4, 3}, "xyzw"});
  const ScratchFolder folder;
  const std::string source = fmt::format(
      "kernel void f(global float* out, {} in, sampler_t how, global const float4* at) {{\n"
      "  out[get_global_id(0)] = read_imagef(in, how, at[get_global_id(0)].{}).x;\n}}\n",
      image.type, image.lanes);
  Context context{pocl()};
  SupportPrograms supports{context};
  Observer observer{context};
  std::deque<Kernel> kernels;
  std::mt19937 random{1};
  for (const Coordinates coordinates : values_of<Coordinates>())
    for (const Addressing addressing : values_of<Addressing>())
      for (const Filter filter : values_of<Filter>()) {
        // PoCL 3.1 normalizes the layer too, against the specification.
        if (coordinates == Coordinates::in_texels ? addressing >= Addressing::repeat
                                                  : image.type == "image2d_array_t")
          continue;
        const ImageSampler sampler{coordinates, addressing, filter};
        const std::string file = fmt::format("at{}.bin", kernels.size());
        folder.write(file, random_coordinates(random, image, sampler));
        const std::string descriptor = fmt::format(
            "kernel = f\narguments = out:out, in:in, how:sampler, at:in\nlaunch = each\ncaptured = 1 of "
            "{0}\n[out]\nlength = {0}\n"
            "[in]\nimage = {1}\nformat = RGBA float\n[how]\nvalue = {2}\n[at]\nfile = {3}\n",
            texel_reads, fmt::join(image.sides, "x"), describe(sampler), file);
        INFO(image.type << "\n" << descriptor);
        const Kernel& kernel = kernels.emplace_back(declare(
            context, observer.reader,
            described_source({folder / "f.cl", source}, read_descriptor({folder / "f.ini", descriptor}))));
        const Point point = trusted_point(kernel, ElementType::float32, kernel.fixed_size.value(), {});
        KernelArrays arrays{context, supports, kernel, point, InputData::given};
        BoundKernel bound{context, kernel, point, kernel.entry};
        const Observation& seen = observer.observe(kernel, point, {Elements{0}, bound.length()}, arrays);
        CHECK(seen.overrun.value_or("").empty());
        arrays.attach(bound);
        CHECK(seen.arrays[1].read.count.value ==
              sizeof(cl_float4) * texels_that_matter(context, arrays, bound));
      }
}

}  // namespace clsweep
