#include <algorithm>

#include <fmt/format.h>

#include "device/vendor.hpp"
#include "kernel/source.hpp"
#include "point/hints.hpp"

namespace clsweep {
namespace {

std::string argument_meaning(const Argument& argument, const Point& point) {
  const std::string_view type = name(point.variant.type);
  switch (argument.role) {
    case Role::in: return fmt::format("a buffer of {} that is read", type);
    case Role::out: return fmt::format("a buffer of {} that is written", type);
    case Role::inout: return fmt::format("a buffer of {} that is read and written", type);
    case Role::partials:
      return fmt::format("a buffer of {} {}s, one result a workgroup", point.groups.value, type);
    case Role::scratch:
      return fmt::format("{} bytes of local memory",
                         size_of(point.variant.type).value * point.group_size.value);
    case Role::first: return "ulong: 0, or a multiple of WIDTH to start further in";
    case Role::count: return "ulong: the elements to process";
    case Role::length: break;
  }
  return "ulong: the elements in a buffer";
}

}  // namespace

std::string stand_alone_source(const Kernel& kernel, const Measurement& measured, const DeviceInfo& device) {
  const Point& point = measured.point;
  // The device's name is followed by more text, so that a backslash in it cannot continue the comment.
  std::string text = fmt::format(
      "// Found by clsweep tune on {}: {:.1f} GB/s.\n// {}.\n//\n// kernel: {}\n// global size: {}\n// local "
      "size: {}\n// arguments:\n",
      printable(device.name), measured.bandwidth().value_or(Gbps{0}).value, describe(point), kernel.entry,
      (point.groups * point.group_size).value, point.group_size.value);
  for (const Argument& argument : kernel.arguments)
    text += fmt::format("//   {:<9} {}\n", argument.name, argument_meaning(argument, point));
  if (std::ranges::count(hint_words(point.variant.hints), second_pass_hint) > 0)
    text +=
        "// Then one group of clsweep_second_pass(partials, total, scratch, number of partials) gives the "
        "result.\n";
  text += fmt::format("// flags: {}\n", describe(measured.flags));
  if (!measured.note.empty())
    text += fmt::format("// note: {}\n", measured.note);
  if (const std::string options = vendor_build_options(device); !options.empty())
    text += fmt::format("// build options:{}\n", options);
  return text + "\n" + point_source(kernel, point, device, LineMarks::omit);
}

}  // namespace clsweep
