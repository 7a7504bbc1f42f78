#include "kernel/check/folding.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace clsweep {
namespace {

double unit_roundoff(ElementType type) {
  return type == ElementType::float64 ? 0x1p-53 : 0x1p-24;  // Sums of halves are formed in float.
}

}  // namespace

long double poison_value(ElementType type) {
  if (type == ElementType::float16)
    return -65472;
  return is_floating(type) ? -0x1.fedcbap127L : number_in(std::string(sizeof(std::uint64_t), '\xA5'), type);
}

Folded fold_partials(std::string_view bytes, ElementType type) {
  Folded folded{.results = {{0, -HUGE_VALL, HUGE_VALL}}};
  const long double poison = poison_value(type);
  const std::size_t size = size_of(type).value;
  for (; bytes.size() >= size; bytes.remove_prefix(size)) {
    const long double value = number_in(bytes, type);
    // A narrow integer may have that value by right.
    if (value == poison && (is_floating(type) || size >= 4))
      continue;
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), size);
    ++folded.stored;
    folded.wrapped += bits << (64 - 8 * size);
    folded.results[Fold::sum] += value;
    folded.results[Fold::max] = std::max(folded.results[Fold::max], value);
    folded.results[Fold::min] = std::min(folded.results[Fold::min], value);
    folded.magnitudes += std::abs(value);
    folded.squares += value * value;
  }
  return folded;
}

Share rounding_of(ElementType type, double chain) {
  if (!is_floating(type))
    return {};
  return Share{chain * unit_roundoff(type) / 2 + (type == ElementType::float16 ? 0x1p-9 : 0)};
}

bool folds_agree(const Folded& got, const Folded& wanted, Fold fold, ElementType type, Share tolerance,
                 double chain) {
  const long double ours = got.results[fold];
  const long double theirs = wanted.results[fold];
  if (!is_floating(type))
    return fold == Fold::sum ? got.wrapped == wanted.wrapped : ours == theirs;
  if (!std::isfinite(theirs))
    return ours == theirs || (std::isnan(ours) && std::isnan(theirs));
  if (fold != Fold::sum)
    return std::abs(ours - theirs) <= tolerance.value * std::abs(theirs);
  // A sum whose terms cancel is no measure of their rounding, but the partial results are.
  const long double scale = std::abs(theirs) + std::sqrt(wanted.squares);
  return std::abs(ours - theirs) <= (tolerance + rounding_of(type, chain)).value * scale +
                                        std::sqrt(chain) * unit_roundoff(type) * wanted.magnitudes;
}

}  // namespace clsweep
