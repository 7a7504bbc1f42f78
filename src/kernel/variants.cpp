#include "kernel/variants.hpp"

namespace clsweep {
namespace {

bool applies_to(const Hint& hint, const Kernel& kernel) {
  return kernel.takes_variants &&
         (hint.kind == HintKind::load ? kernel.has(Role::in) : kernel.output().has_value());
}

}  // namespace

std::string hints_that_apply(const std::string& hints, const Kernel& kernel) {
  auto words = hint_words(hints);
  std::erase_if(words, [&](const std::string& word) {
    const Hint* hint = find_hint(word);
    return hint != nullptr ? !applies_to(*hint, kernel) : word == second_pass_hint && !kernel.reduction;
  });
  return in_order(words);
}

std::optional<std::string> why_hints_fail(const Variant& variant, const DeviceInfo& device) {
  for (const std::string& word : hint_words(variant.hints)) {
    const Hint* hint = find_hint(word);
    if (hint == nullptr)
      continue;
    if (hint->dialect == Dialect::ptx && !device.accepts_ptx)
      return word + " needs an NVIDIA GPU of compute capability 8.0 or more";
    if (hint->dialect == Dialect::ptx && size_of(variant.type) * variant.width.value != Bytes{16})
      return word + " needs vectors of 16 bytes";
    if (hint->dialect == Dialect::clang_on_cpu && device.kind != DeviceKind::cpu)
      return word + " needs a CPU";
  }
  return std::nullopt;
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
        (device.accepts_ptx && hint.dialect != Dialect::ptx))
      continue;
    auto words = kept;
    words.emplace_back(hint.name);
    offer(words);
  }
  return others;
}

}  // namespace clsweep
