#include "kernel/exec/declare.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/worker.hpp"
#include "kernel/check/inferred_descriptor.hpp"
#include "kernel/exec/bound_kernel.hpp"
#include "kernel/exec/image_object.hpp"
#include "kernel/exec/source_reader.hpp"
#include "kernel/source/source.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

constexpr GroupSize plain_size{64};
constexpr std::size_t most_failed_builds = 8;
constexpr std::size_t most_required_shapes = 256;  // Each costs a build before anything is measured.

// A driver gives a typedef's name, not its meaning, so a kernel is built to ask for it.
std::optional<DataType> type_behind(Context& context, const DescribedSource& kernel, const Point& point,
                                    const std::string& spelling) {
  std::vector<DataType> candidates;
  std::string tests;
  for (const ElementType scalar : values_of<ElementType>())
    for (const std::uint64_t lanes : {1U, 2U, 3U, 4U, 8U, 16U}) {
      if ((scalar == ElementType::float64 && !context.info.has_fp64))
        continue;
      candidates.push_back({scalar, std::bit_ceil(lanes)});
      const bool needs_extension = scalar == ElementType::float16 && lanes > 1;
      tests +=
          fmt::format("#if {}\n  if (__builtin_types_compatible_p({}, {})) clsweep_found[1] = {};\n#endif\n",
                      needs_extension ? "defined cl_khr_fp16" : "defined __clang__", spelling,
                      describe(DataType{scalar, lanes}), candidates.size());
    }
  try {
    cl::Kernel probe{
        build_kernel(context, kernel, point,
                     fmt::format("kernel void clsweep_type(global ulong* clsweep_found) {{\n"
                                 "  clsweep_found[0] = sizeof({});\n  clsweep_found[1] = 0;\n{}}}\n",
                                 spelling, tests)),
        "clsweep_type"};
    std::array<cl_ulong, 2> found{};
    const cl::Buffer buffer{context.context, CL_MEM_READ_WRITE, sizeof found};
    probe.setArg(0, buffer);
    context.queue.enqueueNDRangeKernel(probe, cl::NullRange, cl::NDRange{1}, cl::NDRange{1});
    context.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof found, found.data());
    if (found[0] == 0 || found[1] > candidates.size())
      return std::nullopt;
    return found[1] > 0 ? candidates[found[1] - 1]
                        : DataType{ElementType::uint8, found[0], Aggregate::mixed_struct};
  } catch (const BuildFault&) {
    return std::nullopt;
  }
}

std::vector<Parameter> drivers_parameters(Context& context, const DescribedSource& kernel, const Point& point,
                                          const cl::Kernel& entry) {
  std::vector<Parameter> parameters;
  std::map<std::string, std::optional<DataType>> types;
  for (cl_uint index = 0; index < entry.getInfo<CL_KERNEL_NUM_ARGS>(); ++index) {
    const auto spelling = declared_type(entry, index);
    if (!spelling)
      break;
    const cl_uint space = entry.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const std::string base = split(*spelling, "*").front();
    const auto [type, is_new] = types.try_emplace(base, data_type_from(base));
    const cl_uint access = entry.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index);
    const bool is_image = access != CL_KERNEL_ARG_ACCESS_NONE;
    if (is_new && !type->second && base != "void" && base != "sampler_t" && !is_image)
      type->second = type_behind(context, kernel, point, base);
    parameters.push_back({std::string{trimmed(entry.getArgInfo<CL_KERNEL_ARG_NAME>(index))},
                          space == CL_KERNEL_ARG_ADDRESS_PRIVATE && !is_image ? Space::private_
                          : space == CL_KERNEL_ARG_ADDRESS_LOCAL              ? Space::local
                                                                              : Space::global,
                          *spelling, type->second,
                          is_image ? access == CL_KERNEL_ARG_ACCESS_READ_ONLY
                                   : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                                         (entry.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) &
                                          CL_KERNEL_ARG_TYPE_CONST) != 0});
  }
  return parameters;
}

// Squares and cubes first, as tiled kernels need them.
std::vector<Shape> plain_shapes(const DescribedSource& kernel, const DeclarationNeeds& needs,
                                const DeviceInfo& device) {
  if (kernel.captured)
    return {kernel.captured->shape};
  const auto distance = [](const Shape& shape) {
    return std::pair{!std::has_single_bit(shape.size().value),
                     std::abs(std::log2(shape.size() / plain_size))};
  };
  std::vector<Shape> shapes = needs.shapes;
  for (std::uint32_t side = 1; side <= 1024; side *= 2)
    shapes.push_back({{side, kernel.range.size() > 1 ? side : 1, kernel.range.size() > 2 ? side : 1}});
  std::erase_if(shapes, [&](const Shape& shape) { return shape.size() > device.max_group_size; });
  std::ranges::stable_sort(shapes, {}, distance);
  return shapes;
}

struct Declarer {
  Context& context;
  SourceReader& reader;
  const DescribedSource& kernel;
  const DeclarationNeeds& needs;
  std::vector<std::string> all_definitions = definition_sets(kernel.definitions);
  Declaration found;

  [[nodiscard]] Point point_with(const std::string& definitions, Shape shape, ElementType type) const {
    return point_of({.kernel = kernel.name, .type = type, .hints = definitions}, GiB, Workgroups{1}, shape);
  }

  // The first definitions and shape that are allowed, and build.
  Signature choose_trusted(ElementType type) {
    std::vector<std::string> failures;
    for (const std::string& definitions : all_definitions)
      for (const Shape& shape : plain_shapes(kernel, needs, context.info)) {
        const Point point = point_with(definitions, shape, type);
        const auto is_met = [&](const Expression& rule) {
          return rule.names().contains("groups") || rule.evaluate(scope_of(kernel, point)).value != 0;
        };
        if (failures.size() == most_failed_builds || !std::ranges::all_of(kernel.requirements, is_met))
          continue;
        try {
          Signature signature = read_signature(context, reader, kernel, point);
          found.trusted_definitions = definitions;
          found.trusted_shape = signature.required_shape.value_or(shape);
          // A size that a tied macro sets is required of this build alone.
          if (!kernel.tied_macros.empty() && signature.required_shape == shape)
            signature.required_shape.reset();
          return signature;
        } catch (const BuildFault& fault) {
          failures.emplace_back(fault.what());
          if (kernel.tied_macros.empty())
            break;
        }
      }
    throw InputError(failures.empty()
                         ? kernel.place.file_name +
                               ": 'require' rules out every plain launch; name one with --group-size"
                         : failures.front());
  }

  void read_required_shapes(ElementType type) {
    if (all_definitions.size() > most_required_shapes)
      throw InputError(
          fmt::format("{} requires a group size, so [define] may give it at most {} combinations",
                      kernel.entry, most_required_shapes));
    for (const std::string& definitions : all_definitions)
      try {
        const cl::Program& program =
            build_kernel(context, kernel, point_with(definitions, found.trusted_shape, type));
        if (const auto shape = compiled_shape(context, entry_point(program, kernel.entry, kernel)))
          found.required_shapes[definitions] = *shape;
      } catch (const BuildFault&) {
        found.required_shapes[definitions] =
            found.trusted_shape;  // One row will give the compiler's message.
      }
  }

  // The source's own value would win, and every row would measure the same code under another label. So the
  // compiler is asked what became of each macro, at two of its values.
  void refuse_redefinitions(ElementType type) const {
    std::set<std::string> suspects;
    for (const auto& [key, line] : kernel.place.lines)
      if (const auto parts = split(key, ".");
          parts[0] == "define" && !parts.back().empty() &&
          kernel.source.find("define") < kernel.source.rfind(parts.back()))
        suspects.insert(parts.back());
    std::set<std::string> redefined;
    for (const std::string& definitions : std::set{found.trusted_definitions, all_definitions.back()})
      try {
        const Point point = point_with(definitions, found.trusted_shape, type);
        const MacroValues after =
            ask_for_macros(context, point_source(kernel, point, context.info), kernel.options, suspects);
        DescribedSource empty = kernel;
        empty.source.clear();
        for (const auto& [macro, value] :
             ask_for_macros(context, point_source(empty, point, context.info), kernel.options, suspects))
          if (after.at(macro) && after.at(macro) != value)
            redefined.insert(macro);
      } catch (const BuildFault&) {
        continue;  // Its rows will give the compiler's message.
      }
    Mistakes mistakes{kernel.place};
    for (const std::string& macro : redefined)
      mistakes.add("define." + macro,
                   fmt::format("{0} is swept, but {1} defines it too; put that line under #ifndef {0}", macro,
                               kernel.file_name));
    mistakes.throw_if_any();
  }

  void read_uses(const Point& point) try {
    const KernelReading& reading = reader.reading(kernel, point);
    found.asks_for_its_size = reading.launch.asks_for_its_size;
    found.steering_arguments.emplace();
    for (std::size_t i = 0; i < reading.arrays.size(); ++i)
      if (const auto parameter = reading.arrays[i].parameter; parameter && (reading.steering >> i & 1) != 0)
        found.steering_arguments->insert(*parameter);
  } catch (const NotObserved&) {
    // Its rows will say why.
  }

  Declaration read() {
    std::vector<ElementType>& types = found.types = kernel.type ? std::vector{*kernel.type} : needs.types;
    if (!context.info.has_fp64 && types.size() > 1)
      std::erase(types, ElementType::float64);
    found.signatures = {choose_trusted(types.front())};
    const Point trusted = point_with(found.trusted_definitions, found.trusted_shape, types.back());
    if (types.size() > 1)
      found.signatures.push_back(read_signature(context, reader, kernel, trusted));
    if (found.trusted_shape.dimensions() > std::max<std::size_t>(1, kernel.range.size()))
      throw InputError(fmt::format("{}: groups of {} need 'launch = each' and a 'range' such as 4096 x 4096",
                                   kernel.place.file_name, describe(found.trusted_shape)));
    refuse_redefinitions(types.front());
    read_uses(trusted);
    if (found.signatures.front().required_shape)
      read_required_shapes(types.front());
    if (!kernel.reference.empty() &&
        entry_point(build_kernel(context, kernel, trusted), kernel.reference, kernel)
                .getInfo<CL_KERNEL_NUM_ARGS>() != found.signatures.front().count)
      throw InputError(
          fmt::format("the reference {} must have the arguments of {}", kernel.reference, kernel.entry));
    return found;
  }
};

// Each has one value of every macro that changes the result, and says so in its name: f.order=4.
std::vector<DescribedSource> parted_by_result(const DescribedSource& whole) {
  constexpr std::size_t most_parts = 256;  // Each is built before anything is measured.
  std::vector parts{whole};
  for (std::size_t i = 0; i < whole.definitions.size(); ++i) {
    const auto& [macro, values] = whole.definitions[i];
    if (std::ranges::count(whole.result_macros, macro) == 0)
      continue;
    if (parts.size() * values.size() > most_parts)
      throw InputError(fmt::format("{}: the macros of 'changes-result' may have at most {} combinations",
                                   whole.place.file_name, most_parts));
    for (const DescribedSource& part : std::exchange(parts, {}))
      for (const std::string& value : std::set(values.begin(), values.end())) {
        parts.emplace_back(part).definitions[i].values = {value};
        parts.back().name += lower_case(fmt::format(".{}={}", macro, value));
      }
  }
  return parts;
}

// What does not build is the user's to mend.
template <class Work>
auto with_build_errors(const Work& work) try {
  return with_faults(work);
} catch (const BuildFault& fault) {
  throw InputError(fault.what());
}

// Only the compiler knows whether an #include is in a comment or a dead branch.
bool includes_stream(Context& context, DescribedSource kernel, const Point& point) try {
  kernel.takes_variants = true;
  return kernel.source.find("stream.cl") != std::string::npos &&
         ask_for_macros(context, point_source(kernel, point, context.info), kernel.options,
                        {"CLSWEEP_STREAM"})
             .begin()
             ->second;
} catch (const BuildFault&) {
  return false;  // The build without variants will say why.
}

}  // namespace

const cl::Program& first_build(Context& context, const DescribedSource& kernel, const Point& point) {
  if (!take_risk("the build of " + kernel.file_name, [&] {
        try {
          build_kernel(context, kernel, point);
        } catch (const BuildFault&) {
          // It is thrown again below, where it keeps no blame for a later crash.
        }
      }))
    throw DeviceError(
        fmt::format("the OpenCL compiler of {} crashed on {}; try a newer driver, or another device with -d",
                    context.info.name, kernel.file_name));
  return build_kernel(context, kernel, point);
}

Signature read_signature(Context& context, SourceReader& reader, const DescribedSource& kernel,
                         const Point& point) {
  const cl::Kernel entry = entry_point(first_build(context, kernel, point), kernel.entry, kernel);
  Signature signature{
      kernel.entry,
      entry.getInfo<CL_KERNEL_NUM_ARGS>(),
      {},
      adds_required_size(kernel, point, context.info) ? std::nullopt : compiled_shape(context, entry)};
  try {
    signature.parameters = reader.reading(kernel, point).parameters;
  } catch (const NotObserved&) {
    signature.parameters = drivers_parameters(context, kernel, point, entry);
  }
  return signature;
}

Kernel declare(Context& context, SourceReader& reader, const DescribedSource& described,
               const DeclarationNeeds& needs) {
  return with_build_errors([&] {
    Declarer declarer{context, reader, described, needs};
    const Declaration declaration = declarer.read();
    Kernel kernel = specify(described, declaration);
    require_images(context, kernel);
    const Point trusted =
        declarer.point_with(kernel.trusted_definitions, kernel.trusted_shape, declaration.types.back());
    if (const std::string expectations = expectation_source(kernel, trusted.variant); !expectations.empty())
      build_kernel(context, kernel, trusted, expectations);
    return kernel;
  });
}

std::vector<Kernel> declare(const DeviceInfo& device, const DescribedSource& described,
                            const DeclarationNeeds& needs) {
  Context context{device};
  SourceReader reader{context};
  DescribedSource whole = described;
  with_build_errors([&] {
    require_image_support(context, described);
    const Point point = point_of({.type = described.type.value_or(needs.types.front()),
                                  .hints = definition_sets(described.definitions).front()},
                                 GiB, Workgroups{1}, plain_shapes(described, needs, device).front());
    whole.takes_variants = includes_stream(context, whole, point);
    if (whole.arguments.empty())
      whole = with_inferred_arguments(context, reader, whole, point);
  });
  std::vector<Kernel> kernels;
  for (const DescribedSource& part : parted_by_result(whole))
    kernels.push_back(declare(context, reader, part, needs));
  return kernels;
}

}  // namespace clsweep
