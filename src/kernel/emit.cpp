#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "device/vendor.hpp"
#include "kernel/geometry.hpp"
#include "kernel/source.hpp"
#include "point/hints.hpp"

namespace clsweep {
namespace {

std::string argument_meaning(const Kernel& kernel, const Argument& argument, const Point& point) {
  const DataType element = argument.type_in(point.variant);
  const std::string type = describe(element);
  if (!argument.same.empty())
    return "the same buffer as " + argument.same;
  const auto size = [&] { return size_at(kernel, argument, point).value; };
  switch (argument.role) {
    case Role::in: return fmt::format("a buffer of {} that is read", type);
    case Role::out: return fmt::format("a buffer of {} that is written", type);
    case Role::inout: return fmt::format("a buffer of {} that is read and written", type);
    case Role::partials:
      return fmt::format("a buffer of {} {}s, one result a workgroup", size() / element.size().value, type);
    case Role::scratch: return fmt::format("{} bytes of local memory", size());
    case Role::first: return type + ": 0, or a multiple of WIDTH to start further in";
    case Role::count: return type + ": the elements to process";
    case Role::length: return type + ": the elements in a buffer";
    case Role::value: break;
  }
  return argument.value.empty()
             ? type
             : type + ": " + join(texts_of(argument.value, std::mem_fn(&Expression::text)), ", ");
}

std::string global_size_text(const Kernel& kernel, const Point& point) {
  Grid sides = groups_at(kernel, point);
  for (std::size_t i = 0; i < sides.size(); ++i)
    sides[i] *= shape_of(point).sides[i];
  return fmt::to_string(
      fmt::join(sides.data(), sides.data() + std::max<std::size_t>(1, kernel.range.size()), "x"));
}

}  // namespace

std::string stand_alone_source(const Kernel& kernel, const Measurement& measured, const DeviceInfo& device) {
  const Point& point = measured.point;
  // The device's name is followed by more text, so that a backslash in it cannot continue the comment.
  std::string text = fmt::format(
      "// Found by clsweep tune on {}: {:.1f} GB/s.\n// {}.\n//\n// kernel: {}\n// global size: {}\n// local "
      "size: {}\n// arguments:\n",
      printable(device.name), measured.bandwidth().value_or(Gbps{0}).value, describe(point), kernel.entry,
      global_size_text(kernel, point), describe(shape_of(point)));
  for (const Argument& argument : kernel.arguments)
    text += fmt::format("//   {:<9} {}\n", argument.name, argument_meaning(kernel, argument, point));
  if (std::ranges::count(hint_words(point.variant.hints), second_pass_hint) > 0)
    text +=
        "// Then one group of clsweep_second_pass(partials, total, scratch, number of partials) gives the "
        "result.\n";
  text += fmt::format("// flags: {}\n", describe(measured.flags));
  if (!measured.note.empty())
    text += fmt::format("// note: {}\n", measured.note);
  if (const std::string options =
          (kernel.options.empty() ? "" : " " + kernel.options) + vendor_build_options(device);
      !options.empty())
    text += fmt::format("// build options:{}\n", options);
  return text + "\n" + point_source(kernel, point, device, LineMarks::omit);
}

}  // namespace clsweep
