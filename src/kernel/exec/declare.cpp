#include "kernel/exec/declare.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/files.hpp"
#include "kernel/exec/bound_kernel.hpp"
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
    return found[1] > 0 ? candidates[found[1] - 1] : DataType{ElementType::uint8, found[0], true};
  } catch (const BuildFault&) {
    return std::nullopt;
  }
}

}  // namespace

Signature read_signature(Context& context, const DescribedSource& kernel, const Point& point,
                         const std::string& function) {
  const cl::Kernel entry = entry_point(build_kernel(context, kernel, point), function, kernel);
  Signature signature{
      function,
      entry.getInfo<CL_KERNEL_NUM_ARGS>(),
      {},
      adds_required_size(kernel, point, context.info) ? std::nullopt : compiled_shape(context, entry),
      Bytes{entry.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(context.device)}};
  std::map<std::string, std::optional<DataType>> types;
  for (cl_uint index = 0; index < signature.count; ++index) {
    const auto spelling = declared_type(entry, index);
    if (!spelling)
      break;
    const cl_uint space = entry.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const std::string base = split(*spelling, "*").front();
    const auto [type, is_new] = types.try_emplace(base, data_type_from(base));
    if (is_new && !type->second && base != "void" && !base.starts_with("image"))
      type->second = type_behind(context, kernel, point, base);
    signature.parameters.push_back(
        {std::string{trimmed(entry.getArgInfo<CL_KERNEL_ARG_NAME>(index))},
         space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Space::value
         : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Space::local
                                                : Space::global,
         *spelling, type->second,
         space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
             (entry.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0});
  }
  return signature;
}

namespace {

DescribedSource with_inferred_descriptor(Context& context, const DescribedSource& kernel, ElementType type) {
  const Point point = point_of({.kernel = kernel.file_name, .type = type}, GiB, Workgroups{1}, {});
  std::vector<Signature> kernels;
  for (const std::string& function :
       split(build_kernel(context, kernel, point).getInfo<CL_PROGRAM_KERNEL_NAMES>(), ";"))
    if (!function.empty() && !function.starts_with("clsweep_"))
      kernels.push_back(read_signature(context, kernel, point, function));
  if (kernels.empty())
    throw InputError(kernel.file_name + " has no kernel function");
  const Draft draft = draft_descriptor(kernel.source, kernels);
  const std::string path = kernel.place.file_name;
  if (!draft.doubts.empty()) {
    replace_file(path, draft.text);
    throw InputError(
        fmt::format("{} needs a descriptor, so a draft is now in {}. Replace each ? in it:\n  {}",
                    kernel.file_name, path, join(draft.doubts, "\n  ")));
  }
  notice(fmt::format("There is no {}, so this is taken for it:\n  {}", path,
                     join(split(trimmed(draft.text), "\n"), "\n  ")));
  return described_source({kernel.file_name, kernel.source}, read_descriptor({path, draft.text}));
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
          Signature signature = read_signature(context, kernel, point, kernel.entry);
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

  Declaration read() {
    std::vector<ElementType>& types = found.types = kernel.type ? std::vector{*kernel.type} : needs.types;
    if (!context.info.has_fp64 && types.size() > 1)
      std::erase(types, ElementType::float64);
    found.signatures = {choose_trusted(types.front())};
    const Point trusted = point_with(found.trusted_definitions, found.trusted_shape, types.back());
    if (types.size() > 1)
      found.signatures.push_back(read_signature(context, kernel, trusted, kernel.entry));
    if (found.trusted_shape.dimensions() > std::max<std::size_t>(1, kernel.range.size()))
      throw InputError(fmt::format("{}: groups of {} need 'launch = each' and a 'range' such as 4096 x 4096",
                                   kernel.place.file_name, describe(found.trusted_shape)));
    if (found.signatures.front().required_shape)
      read_required_shapes(types.front());
    if (!kernel.reference.empty() &&
        read_signature(context, kernel, trusted, kernel.reference).count != found.signatures.front().count)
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

}  // namespace

Kernel declare(Context& context, const DescribedSource& described, const DeclarationNeeds& needs) {
  return with_build_errors([&] {
    Declarer declarer{context, described, needs};
    const Declaration declaration = declarer.read();
    Kernel kernel = specify(described, declaration);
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
  const DescribedSource whole = !described.arguments.empty() ? described : with_build_errors([&] {
    return with_inferred_descriptor(context, described, needs.types.front());
  });
  std::vector<Kernel> kernels;
  for (const DescribedSource& part : parted_by_result(whole))
    kernels.push_back(declare(context, part, needs));
  return kernels;
}

}  // namespace clsweep
