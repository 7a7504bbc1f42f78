#include "kernel/spec/variants.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "device/vendor.hpp"
#include "kernel/spec/descriptor.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

bool applies_to(const Hint& hint, const Kernel& kernel) {
  if (hint.kind == HintKind::fold)
    return kernel.reduction.has_value();
  if (kernel.indexing == (hint.kind == HintKind::load ? Indexing::gathered : Indexing::scattered))
    return false;
  return kernel.takes_variants &&
         (hint.kind == HintKind::load ? kernel.has(Role::in) : kernel.output().has_value());
}

bool uses_sub_groups(const Variant& variant) {
  return std::ranges::any_of(hint_words(variant.hints), [](const std::string& word) {
    return find_hint(word) != nullptr && find_hint(word)->dialect == Dialect::sub_groups;
  });
}

}  // namespace

std::string hints_that_apply(const std::string& hints, const Kernel& kernel) {
  auto words = hint_words(hints);
  std::erase_if(words, [&](const std::string& word) {
    const Hint* hint = find_hint(word);
    return hint != nullptr && !applies_to(*hint, kernel);
  });
  return in_order(words);
}

std::optional<std::string> why_hints_fail(const Variant& variant, const DeviceInfo& device) {
  for (const std::string& word : hint_words(variant.hints)) {
    const Hint* hint = find_hint(word);
    if (hint == nullptr)
      continue;
    if (hint->kind == HintKind::load &&
        (variant.stride > Stride{1} || variant.offset.value % variant.width.value != 0))
      return word + " needs whole, aligned vectors: a stride of 1, and an offset that the width divides";
    if (hint->dialect == Dialect::ptx && !device.accepts_ptx)
      return word + " needs an NVIDIA GPU of compute capability 8.0 or more";
    if (hint->dialect == Dialect::ptx && size_of(variant.type) * variant.width.value != Bytes{16})
      return word + " needs vectors of 16 bytes";
    if (hint->dialect == Dialect::clang_on_cpu && device.kind != DeviceKind::cpu)
      return word + " needs a CPU";
    if (hint->dialect == Dialect::sub_groups && !device.accepts_ptx &&
        (!device.has_sub_groups || device.ordering_standard.empty()))
      return word + " needs sub-groups and OpenCL C 2.0, or an NVIDIA GPU of compute capability 8.0 or more";
  }
  return std::nullopt;
}

std::optional<std::string> why_finish_fails(const Variant& variant, const DeviceInfo& device) {
  if (variant.finish == Finish::last_group && !has_nvidia_compiler(device) &&
      device.ordering_standard.empty())
    return "last-group needs an order between groups, and the device has no acquire-release atomics of "
           "device scope";
  if (variant.finish == Finish::atomic && crashes_on_atomics(device))
    return "atomic needs an atomic exchange, which crashes this driver's compiler";
  if (variant.finish == Finish::atomic && variant.type == ElementType::float64 && !device.has_64_bit_atomics)
    return "atomic on doubles needs cl_khr_int64_base_atomics";
  return std::nullopt;
}

std::optional<std::string> why_sub_groups_fail(const Point& point, const DeviceInfo& device) {
  if (device.accepts_ptx && point.group_size.value % 32 != 0 && uses_sub_groups(point.variant))
    return "sub-group needs whole warps here: a multiple of 32 work-items";
  return std::nullopt;
}

GroupSize second_pass_size(GroupSize first, const DeviceInfo& device) {
  return std::max(first, std::min(device.max_group_size, GroupSize{256}));
}

DeviceDialect dialect_for(const Variant& variant, const DeviceInfo& device) {
  DeviceDialect dialect;
  const bool nvidia = has_nvidia_compiler(device);
  if (variant.finish == Finish::last_group && nvidia)
    dialect.macros = "#define PTX_FENCE\n";
  if (variant.finish == Finish::atomic && device.accepts_ptx)
    dialect.macros = "#define PTX_ADD\n";
  if (uses_sub_groups(variant))
    dialect.macros += nvidia ? "#define FOLD_BY_SHUFFLES\n" : "#define FOLD_BY_SUB_GROUPS\n";
  if ((variant.finish == Finish::last_group || uses_sub_groups(variant)) && !nvidia &&
      !device.ordering_standard.empty())
    dialect.options = " -cl-std=" + device.ordering_standard;
  return dialect;
}

std::vector<Variant> with_other_hints(const Variant& variant, HintKind kind, const Kernel& kernel,
                                      const DeviceInfo& device) {
  auto kept = hint_words(variant.hints);
  std::erase_if(kept, [&](const std::string& word) {
    return find_hint(word) != nullptr && find_hint(word)->kind == kind;
  });
  std::vector<Variant> others;
  const auto offer = [&](const std::vector<std::string>& words) {
    Variant other = variant;
    other.hints = in_order(words);
    if (other != variant && !why_hints_fail(other, device))
      others.push_back(other);
  };
  offer(kept);
  for (const Hint& hint : known_hints) {
    // Where PTX is taken it says the same more exactly.
    if (hint.kind != kind || !applies_to(hint, kernel) ||
        (device.accepts_ptx && hint.dialect == Dialect::clang))
      continue;
    auto words = kept;
    words.emplace_back(hint.name);
    offer(words);
  }
  return others;
}

Layout natural_layout(const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu ? Layout::contiguous : Layout::strided;
}

Width wide_width(ElementType type, const DeviceInfo& device) {
  // A CPU's load is best a whole cache line.
  return Width{(device.kind == DeviceKind::cpu ? 64 : 16) / size_of(type).value};
}

std::optional<std::string> why_impossible(const Kernel& kernel, const Point& point,
                                          const DeviceInfo& device) {
  if (point.variant.type == ElementType::float64 && !device.has_fp64)
    return "the device has no double precision (fp64)";
  if (point.group_size > device.max_group_size)
    return fmt::format("the device's largest workgroup is {}", device.max_group_size.value);
  if (point.groups > device.max_groups)
    return "the device launches at most " + with_commas(device.max_groups.value) + " workgroups";
  if (point.groups * point.group_size > device.max_work_items)
    return "the device launches at most " + with_commas(device.max_work_items.value) + " work-items";
  if (kernel.has_index() && elements_taken(point) > Elements{1ULL << 32})
    return "an index of 32 bits reaches at most 2^32 elements; use a smaller --size";
  if (auto reason = why_ruled_out(kernel, point))
    return reason;
  try {
    if (kernel.author == Author::user)
      check_point(kernel, point);
  } catch (const InputError& error) {
    return error.what();
  }
  if (auto reason = why_finish_fails(point.variant, device))
    return reason;
  if (auto reason = why_sub_groups_fail(point, device))
    return reason;
  return why_hints_fail(point.variant, device);
}

}  // namespace clsweep
