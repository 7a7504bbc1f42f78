#include "kernel/exec/source_reader.hpp"

#include <fmt/format.h>

#include "device/vendor.hpp"
#include "kernel/exec/bound_kernel.hpp"
#include "kernel/source/size_macros.hpp"
#include "kernel/source/source.hpp"

namespace clsweep {
namespace {

// The work's result, or its exception, whenever it is asked for.
template <class Futures, class Work>
decltype(auto) once(Futures& futures, const typename Futures::key_type& key, const Work& work) {
  auto& future = futures[key];
  if (!future.valid())
    future = std::async(std::launch::deferred, work);
  return future.get();
}

void cross_check(const cl::Kernel& entry, const std::vector<Parameter>& parameters) {
  bool agree = entry.getInfo<CL_KERNEL_NUM_ARGS>() == parameters.size();
  for (cl_uint i = 0; agree && i < parameters.size(); ++i)
    if (const auto type = data_type_from(pointee_of(declared_type(entry, i).value_or(""))))
      agree = parameters[i].type && parameters[i].type->size() == type->size();
  if (!agree)
    throw NotObserved("Clang and the driver read its parameters differently");
}

}  // namespace

MacroValues ask_for_macros(Context& context, const std::string& text, const std::string& options,
                           const std::set<std::string>& names) {
  constexpr cl_uint longest_answer = 60'000;  // Constant memory may have only 64 KiB.
  MacroValues values;
  if (names.empty())
    return values;
  std::string source = text +
                       "\n#define CLSWEEP_QUOTED(x) #x\n#define CLSWEEP_TEXT(x) CLSWEEP_QUOTED(x)\nconstant "
                       "char clsweep_answer[] =\n";
  for (const std::string& name : names)
    source += fmt::format("#ifdef {0}\nCLSWEEP_TEXT(({0}))\n#endif\n\"\\n\"\n", name);
  source +=
      ";\nkernel void clsweep_macros(global char* clsweep_to) {\n  if (get_global_id(0) < sizeof "
      "clsweep_answer)\n"
      "    clsweep_to[get_global_id(0)] = clsweep_answer[get_global_id(0)];\n}\n";
  cl::Kernel question{context.build("the question of its macros", source, "-w " + options), "clsweep_macros"};
  std::string answer(longest_answer, '\0');
  const cl::Buffer buffer{context.context, CL_MEM_COPY_HOST_PTR, answer.size(), answer.data()};
  question.setArg(0, buffer);
  context.queue.enqueueNDRangeKernel(question, cl::NullRange, cl::NDRange{longest_answer});
  context.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, answer.size(), answer.data());
  const std::vector<std::string> lines = split(answer, "\n");
  if (lines.size() <= names.size())
    throw BuildFault("the question of its macros got no whole answer");
  for (auto line = lines.begin(); const std::string& name : names) {
    values[name] = line->empty() ? std::nullopt : std::optional{line->substr(1, line->size() - 2)};
    ++line;
  }
  return values;
}

const ParsedSource& SourceReader::parsed(const DescribedSource& kernel, const Point& point) {
  const std::string source = point_source(kernel, point, context_.info);
  return *once(parsed_, source + kernel.options, [&] {
    const Target target = has_nvidia_compiler(context_.info)    ? Target::nvidia
                          : context_.info.vendor == Vendor::amd ? Target::amd
                                                                : Target::portable;
    const auto parse = [&](const std::string& text) {
      try {
        return std::make_unique<ParsedSource>(
            text, kernel.options, ask_for_macros(context_, "", kernel.options, macros_tested(text)), target);
      } catch (const BuildFault&) {
        throw NotObserved("the device's compiler does not tell its macros");
      }
    };
    if (!has_size_macros(kernel))
      return parse(source);
    DescribedSource untied = kernel;
    untied.tied_macros.clear();
    return with_sizes_for_macros(kernel, shape_of(point), [&](const std::string& definitions) {
      return parse(definitions + point_source(untied, point, context_.info));
    });
  });
}

const KernelReading& SourceReader::reading(const DescribedSource& kernel, const Point& point) {
  const cl::Kernel entry = entry_point(build_kernel(context_, kernel, point), kernel.entry, kernel);
  const ParsedSource& source = parsed(kernel, point);
  return once(readings_, {&source, kernel.entry}, [&] {
    KernelReading found = read_kernel(source, kernel.entry);
    cross_check(entry, found.parameters);
    return found;
  });
}

}  // namespace clsweep
