#include "plan/hints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/errors.hpp"

namespace clsweep::plan {
namespace {

// What a hint is written in, and so where it compiles.
enum class Dialect { clang, clang_on_cpu, ptx };

struct Hint {
  std::string_view name;
  HintKind kind;
  Dialect dialect;
  std::string_view definition;  // See cl/access.cl.
};

constexpr std::array known_hints{
    Hint{"nt-load", HintKind::load, Dialect::clang, "HINT_NT_LOAD"},
    Hint{"prefetch", HintKind::load, Dialect::clang_on_cpu, "HINT_PREFETCH"},
    Hint{"ptx-no-l1", HintKind::load, Dialect::ptx, "PTX_LOAD ld.global.nc.L1::no_allocate"},
    Hint{"ptx-evict-last", HintKind::load, Dialect::ptx, "PTX_LOAD_POLICY L2::evict_last"},
    Hint{"nt-store", HintKind::store, Dialect::clang, "HINT_NT_STORE"},
    Hint{"ptx-stream", HintKind::store, Dialect::ptx, "PTX_STORE st.global.cs"},
};

const Hint* find_hint(std::string_view name) {
  const auto* hint = std::ranges::find_if(
      known_hints, [&](const Hint& known) { return equal_ignoring_case(known.name, name); });
  return hint == known_hints.end() ? nullptr : hint;
}

bool applies_to(const Hint& hint, const Kernel& kernel) {
  return kernel.takes_variants &&
         (hint.kind == HintKind::load ? kernel.has(Role::in) : kernel.output().has_value());
}

// Hints in the table's order, then the other words, so that equal variants are spelled alike.
std::string in_order(std::vector<std::string> words) {
  std::ranges::stable_sort(words, {}, [](const std::string& word) {
    const Hint* hint = find_hint(word);
    return hint != nullptr ? hint : known_hints.data() + known_hints.size();
  });
  return join(words, " ");
}

}  // namespace

std::vector<std::string> hint_words(std::string_view hints) {
  auto words = split(hints, " ");
  std::erase(words, "");
  return words;
}

std::string all_hint_names() {
  std::vector<std::string_view> names(known_hints.size());
  std::ranges::transform(known_hints, names.begin(), &Hint::name);
  return join(names, ", ");
}

std::string parse_hints(std::string_view text) {
  if (equal_ignoring_case(text, "none"))
    return "";
  std::vector<std::string> words;
  for (const std::string& word : split(text, "+ ")) {
    const Hint* hint = find_hint(word);
    if (hint == nullptr)
      throw InputError(
          fmt::format("unknown hint '{}'; choose from none, {}", printable(word), all_hint_names()));
    for (const std::string& earlier : words)
      if (find_hint(earlier)->kind == hint->kind)
        throw InputError(
            fmt::format("the hints {} and {} exclude each other; part them with a comma to try each", earlier,
                        hint->name));
    words.emplace_back(hint->name);
  }
  return in_order(words);
}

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

std::string variant_definitions(const Kernel& kernel, const Variant& variant) {
  std::string layout{name(variant.layout)};
  std::ranges::transform(layout, layout.begin(),
                         [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
  std::string lines = fmt::format("#define TYPE_DOUBLE {:d}\n", variant.type == ElementType::float64);
  if (kernel.takes_variants)
    lines += fmt::format("#define WIDTH {}\n#define UNROLL {}\n#define LAYOUT_{}\n", variant.width.value,
                         variant.unroll.value, layout);
  for (std::string word : hint_words(variant.hints)) {
    if (const Hint* hint = find_hint(word))
      word = hint->definition;
    else if (word == second_pass_hint)
      word = "SECOND_PASS";
    else
      word.replace(word.find('='), 1, " ");
    lines += "#define " + word + "\n";
  }
  return lines;
}

}  // namespace clsweep::plan
