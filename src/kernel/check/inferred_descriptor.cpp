#include "kernel/check/inferred_descriptor.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/files.hpp"
#include "kernel/check/observer.hpp"
#include "kernel/exec/declare.hpp"
#include "kernel/source/inference.hpp"

namespace clsweep {
namespace {

DescribedSource completed(DescribedSource kernel, const Draft& draft) {
  static_cast<Descriptor&>(kernel) = read_descriptor({kernel.place.file_name, kernel.place.text}, draft.text);
  kernel.name = lower_case(kernel.entry);
  return kernel;
}

// The source cannot tell whether a load finds what the array held or what the kernel stored there. A small
// launch can.
std::set<std::string> only_written(Context& context, SourceReader& reader,
                                   const DescribedSource& described) try {
  std::set<std::string> names;
  if (!described.has(Role::inout))
    return names;
  const Kernel kernel = declare(context, reader, described);
  const Bytes size = kernel.fixed_size.value_or(MiB);
  const ElementType type = kernel.type.value_or(ElementType::float32);
  const Point point = trusted_point(kernel, type, size, elements_in(size, type));
  check_point(kernel, point);
  SupportPrograms supports{context};
  KernelArrays arrays{context, supports, kernel, point, InputData::given};
  BoundKernel bound{context, kernel, point, kernel.entry};
  const Observation seen =
      observe_launch(context, reader.reading(kernel, point), arrays, bound, {Elements{0}, bound.length()});
  for (const std::size_t index : arrays.outputs())
    if (!seen.overrun && seen.arrays[index].read.count == Bytes{} &&
        seen.arrays[index].written.count > Bytes{})
      names.insert(kernel.arguments[index].name);
  return names;
} catch (const std::runtime_error&) {
  return {};  // `inout` is never wrong, and the run itself will name the obstacle.
}

}  // namespace

DescribedSource with_inferred_arguments(Context& context, SourceReader& reader, DescribedSource kernel,
                                        const Point& point) try {
  const std::string path = kernel.place.file_name;
  first_build(context, kernel, point);  // The driver's own message is the one to show.
  const std::vector<std::string> entries = kernels_in(reader.parsed(kernel, point));
  if (entries.empty())
    throw InputError(kernel.file_name + " has no kernel function");
  const bool is_ambiguous = kernel.entry.empty() && entries.size() > 1;
  if (kernel.entry.empty())
    kernel.entry = entries.front();
  const KernelReading& reading = reader.reading(kernel, point);
  Draft draft = draft_descriptor(reading, kernel);
  if (is_ambiguous) {
    draft.questions.insert(draft.questions.begin(), "kernel: one of " + listed(entries));
    draft.text.replace(
        0, draft.text.find('\n'),
        fmt::format("kernel = ?  # One of {}. The rest is for {}", listed(entries), kernel.entry));
  }
  if (!draft.questions.empty() && std::filesystem::exists(path))
    throw InputError(fmt::format("{} must also give:\n  {}", path, join(draft.questions, "\n  ")));
  if (!draft.questions.empty()) {
    replace_file(path, draft.text);
    throw InputError(
        fmt::format("{} needs a descriptor, so a draft is now in {}. Replace each ? in it:\n  {}",
                    kernel.file_name, path, join(draft.questions, "\n  ")));
  }
  draft = draft_descriptor(reading, kernel, only_written(context, reader, completed(kernel, draft)));
  notice(
      fmt::format("{}, this is taken from the kernel:\n  {}",
                  std::filesystem::exists(path) ? "Where " + path + " is silent" : "As there is no " + path,
                  join(split(trimmed(draft.text), "\n"), "\n  ")));
  return completed(kernel, draft);
} catch (const NotObserved& obstacle) {
  throw InputError(
      fmt::format("{0} needs 'kernel' and 'arguments' in {1}, since they cannot be inferred: {2}",
                  kernel.file_name, kernel.place.file_name, obstacle.what()));
}

}  // namespace clsweep
