#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "device/vendor.hpp"
#include "kernel/source/source.hpp"
#include "kernel/spec/geometry.hpp"
#include "kernel/spec/variants.hpp"

namespace clsweep {
namespace {

std::string argument_meaning(const Kernel& kernel, const Argument& argument, const Point& point) {
  const DataType element = argument.type_in(point.variant);
  const std::string type = describe(element);
  if (!argument.same.empty())
    return fmt::format("the same {} as {}", argument.image ? "image" : "buffer", argument.same);
  const std::string array = argument.image ? fmt::format("an {} of {}", name(argument.image->kind),
                                                         describe(argument.image->format))
                                           : "a buffer of " + type;
  const auto size = [&] { return size_at(kernel, argument, point).value; };
  switch (argument.role) {
    case Role::in: return array + " that is read";
    case Role::out: return array + " that is written";
    case Role::inout: return array + " that is read and written";
    case Role::partials:
      if (ends_in_one_launch(point.variant.finish))
        return fmt::format(
            "a buffer of {} for {}the two places below", type,
            point.variant.finish == Finish::atomic ? "" : "one result a workgroup and, behind those, ");
      return fmt::format("a buffer of {} {}s, one result a workgroup", size() / element.size().value, type);
    case Role::scratch: return fmt::format("{} bytes of local memory", size());
    case Role::first: return type + ": 0, or a multiple of 16 to start further in";
    case Role::count: return type + ": the elements to process";
    case Role::length: return type + ": the elements in a buffer";
    case Role::sampler: return "a sampler: " + describe(argument.sampler);
    case Role::null: return "a null pointer";
    case Role::value: break;
  }
  return argument.value.empty()
             ? type
             : type + ": " + join(texts_of(argument.value, std::mem_fn(&Expression::text)), ", ");
}

std::string global_size_text(const Kernel& kernel, const Point& point) {
  const Grid sides = work_items_at(kernel, point);
  const auto text = [&](const Grid& grid) {
    return fmt::to_string(fmt::join(grid.data(), grid.data() + kernel.dimensions(), "x"));
  };
  return text(sides) + (kernel.offset.empty() ? "" : "\n// global offset: " + text(kernel.global_offset()));
}

std::string length_rule(const Kernel& kernel, const Point& point) {
  const std::uint64_t a_group = elements_per_round(point).value / point.groups.value;
  const std::string cover = fmt::format("max(1, ceil(count / {}))", a_group);
  const bool covers = !kernel.reduction && elements_per_round(point) >= elements_taken(point);
  return fmt::format("// Any number of groups is right for any count. For another count, launch {} groups.\n",
                     covers ? cover : fmt::format("min({}, {})", point.groups.value, cover));
}

std::string pattern_arguments(const Variant& variant) {
  const bool needs_alignment = variant.stride == Stride{1} && variant.width > Width{1} &&
                               variant.offset.value % variant.width.value == 0;
  return fmt::format(
      "//   stride    uint: {}{}\n//   offset    uint: {}{}; for element i, each input is read at i * stride "
      "+ "
      "offset\n",
      variant.stride.value, variant.stride == Stride{1} ? ", and no other" : "", variant.offset.value,
      needs_alignment ? fmt::format(", or another multiple of {}", variant.width.value) : "");
}

// The arguments that the finish adds, and the host's part in it.
std::string finish_steps(const Kernel& kernel, const Point& point, const DeviceInfo& device) {
  const std::string_view type = name(point.variant.type);
  const std::string_view fold = kernel.reduction->fold == Fold::sum ? "sum" : "largest";
  const std::string_view same_bits = "// One launch shape gives the same bits in every run.\n";
  switch (point.variant.finish) {
    case Finish::none:
    case Finish::host:
      return fmt::format("// Then read the partial results: their {} is the result.\n{}{}", fold,
                         kernel.reduction->fold == Fold::max
                             ? "// If any is NaN, so is the result: fmax and > would drop it.\n"
                             : "",
                         same_bits);
    case Finish::launch: {
      const GroupSize size = second_pass_size(point.group_size, device);
      return fmt::format(
          "// Then launch one group of {} of clsweep_second_pass(partials, total, scratch, count) on the "
          "same in-order\n// queue, with a buffer of one {} for the result, {} bytes of local memory, and "
          "the number of groups as a ulong.\n{}",
          size.value, type, size_of(point.variant.type).value * size.value, same_bits);
    }
    case Finish::last_group:
      return fmt::format(
          "//   total     uint: the place in `partials` that gets the result, such as {0}\n"
          "//   arrived   uint: the place in `partials` of a counter, such as {1}\n"
          "// Neither may be below the number of groups.\n"
          "// Write 0 to the counter once; each launch leaves it so. Launches that may overlap need buffers "
          "of their own.\n{2}",
          point.groups.value, point.groups.value + 1, same_bits);
    case Finish::atomic: break;
  }
  return fmt::format(
      "//   total     uint: the place in `partials` that gets the result, such as 0\n"
      "//   next_total uint: another, such as 1\n"
      "// Write 0 at `total` once. Each launch clears `next_total`, so swap the two before the next "
      "launch.\n{}",
      kernel.reduction->fold == Fold::sum
          ? "// The groups add in any order, so the last bits may differ from run to run.\n"
          : same_bits);
}

}  // namespace

std::string stand_alone_source(const Kernel& kernel, const Measurement& measured, const DeviceInfo& device) {
  const Point& point = measured.point;
  // The device's name is followed by more text, so that a backslash in it cannot continue the comment.
  const std::string time =
      times_calls(measured.method) && measured.timing && measured.timing->typical > Seconds{0}
          ? fmt::format(", {} a call ({})", describe(measured.timing->typical), name(measured.method))
          : "";
  std::string text = fmt::format(
      "// Found by clsweep tune on {}: {:.1f} GB/s{}.\n// {}.\n//\n// kernel: {}\n// global size: {}\n// "
      "local size: {}\n// arguments:\n",
      printable(device.name), measured.bandwidth().value_or(Gbps{0}).value, time, describe(point),
      kernel.entry, global_size_text(kernel, point), describe(shape_of(point)));
  for (const Argument& argument : kernel.arguments)
    text += fmt::format("//   {:<9} {}\n", argument.name, argument_meaning(kernel, argument, point));
  if (has_stride_or_offset(point.variant))
    text += pattern_arguments(point.variant);
  if (kernel.reduction)
    text += finish_steps(kernel, point, device);
  if (kernel.author == Author::built_in)
    text += length_rule(kernel, point);
  if (why_sub_groups_fail({point.variant, point.array, point.groups, GroupSize{1}}, device))
    text += "// The local size must be a multiple of 32.\n";
  text += fmt::format("// flags: {}\n", describe(measured.flags));
  if (!measured.note.empty())
    text += fmt::format("// note: {}\n", measured.note);
  if (const std::string options = (kernel.options.empty() ? "" : " " + kernel.options) +
                                  dialect_for(point.variant, device).options + vendor_build_options(device);
      !options.empty())
    text += fmt::format("// build options:{}\n", options);
  const std::string source = point_source(kernel, point, device, LineMarks::omit);
  if (kernel.author == Author::user)
    return text + "\n" + source;
  const std::string lean = without_dead_code(source);
  return text +
         (lean.find("__asm__") == std::string::npos
              ? ""
              : "// It holds PTX, so it builds only with NVIDIA's compiler.\n") +
         "\n" + lean;
}

}  // namespace clsweep
