#include "studies/program/contents.hpp"

#include <cmath>
#include <cstring>
#include <random>

namespace clsweep::capture {
namespace {

// Buffers have millions of scalars, so loops over them get their width at compile time.
template <class Work>
auto with_word_of(ElementType type, const Work& work) {
  switch (size_of(type).value) {
    case 1: return work(std::uint8_t{});
    case 2: return work(std::uint16_t{});
    case 4: return work(std::uint32_t{});
    default: return work(std::uint64_t{});
  }
}

template <class Word>
Word word_at(const char* bytes, std::size_t index = 0) {
  Word word;
  std::memcpy(&word, bytes + index * sizeof word, sizeof word);
  return word;
}

template <class Word>
Word word_for(long double value, ElementType type) {
  return word_at<Word>(bytes_of(Number{value}, type).data());
}

// `word_of` gives the scalar for each index.
template <class WordOf>
void fill_words(std::string& bytes, WordOf word_of) {
  using Word = decltype(word_of(0));
  char* data = bytes.data();
  for (std::size_t i = 0, count = bytes.size() / sizeof(Word); i < count; ++i) {
    const Word word = word_of(i);
    std::memcpy(data + i * sizeof word, &word, sizeof word);
  }
}

int significand_bits(ElementType type) {
  return type == ElementType::float64 ? 53 : type == ElementType::float32 ? 24 : 11;
}

struct Folded {
  long double value = 0;
  long double magnitude = 0;
  bool is_exact = true;  // Whole partial results, each too small to have been rounded.
};

Folded fold_of(std::string_view partials, ElementType type, Fold fold) {
  Folded all{fold == Fold::sum ? 0 : number_in(partials, type)};
  for (; !partials.empty(); partials.remove_prefix(size_of(type).value)) {
    const long double part = number_in(partials, type);
    all.value = fold == Fold::sum   ? all.value + part
                : fold == Fold::max ? std::max(all.value, part)
                                    : std::min(all.value, part);
    all.magnitude += std::abs(part);
    all.is_exact &= part == std::floor(part) && std::abs(part) < std::ldexp(1.0L, significand_bits(type));
  }
  return all;
}

}  // namespace

std::string marks_unlike(std::string_view expected, ElementType type) {
  std::string marks{expected};
  with_word_of(type, [&]<class Word>(Word) {
    const bool real = is_floating(type);
    const Word mark = real ? word_for<Word>(12344, type) : Word{};
    const Word other = real ? word_for<Word>(-12344, type) : Word{};
    fill_words(marks, [&, data = expected.data()](std::size_t i) {
      const auto word = word_at<Word>(data, i);
      return !real ? static_cast<Word>(word ^ 1U) : word == mark ? other : mark;
    });
  });
  return marks;
}

std::optional<Elements> keep_written_marks(std::string& marks, std::string_view result,
                                           std::string_view expected, ElementType type) {
  if (result == expected)
    return elements_in(Bytes{result.size()}, type);
  Elements written;
  bool depends_on_contents = false;
  with_word_of(type, [&]<class Word>(Word) {
    fill_words(marks, [&, old = marks.data(), now = result.data(), right = expected.data()](std::size_t i) {
      const auto mark = word_at<Word>(old, i);
      const auto got = word_at<Word>(now, i);
      const auto wanted = word_at<Word>(right, i);
      depends_on_contents |= got != wanted && got != mark;
      written.value += got == wanted ? 1 : 0;
      return got == wanted ? mark : wanted;
    });
  });
  return depends_on_contents ? std::nullopt : std::optional{written};
}

std::string telling_reals(Bytes size, ElementType type, std::optional<Fold> fold, std::uint64_t seed) {
  std::string reals(size.value, '\0');
  with_word_of(type, [&]<class Word>(Word) {
    const auto one = word_for<Word>(1, type);
    const auto two = word_for<Word>(2, type);
    if (fold.value_or(Fold::sum) == Fold::sum) {
      std::mt19937_64 random{seed};
      fill_words(reals, [&, bits = std::uint64_t{}](std::size_t i) mutable {
        bits = i % 64 == 0 ? random() : bits >> 1;
        return (bits & 1) != 0 ? one : two;
      });
      return;
    }
    // Neighbouring bit patterns are neighbouring reals; these span at most a factor of 2^16.
    const std::uint64_t steps = std::uint64_t{word_for<Word>(256, type)} - word_for<Word>(1.0L / 256, type);
    const std::uint64_t repeats = divide_up(size.value / sizeof(Word), steps);
    const auto first = word_for<Word>(fold == Fold::max ? 1.0L / 256 : 256, type);
    fill_words(reals, [&, rising = fold == Fold::max](std::size_t i) {
      return static_cast<Word>(rising ? first + i / repeats : first - i / repeats);
    });
  });
  return reals;
}

Elements count_changed(std::string_view before, std::string_view after, ElementType type) {
  return with_word_of(type, [&, old = before.data(), now = after.data()]<class Word>(Word) {
    Elements changed;
    for (std::size_t i = 0, count = before.size() / sizeof(Word); i < count; ++i)
      changed.value += word_at<Word>(old, i) != word_at<Word>(now, i) ? 1U : 0U;
    return changed;
  });
}

bool same_output(std::string_view result, std::string_view expected, std::string_view before,
                 ElementType type) {
  if (result == expected)
    return true;
  if (!is_floating(type))
    return false;
  const std::size_t width = size_of(type).value;
  const long double tolerance = sum_tolerance(type).value / 10;
  for (std::size_t at = 0; at + width <= expected.size(); at += width) {
    const std::string_view got = result.substr(at, width);
    if (got == expected.substr(at, width))
      continue;
    const long double wanted = number_in(expected.substr(at), type);
    if (got == before.substr(at, width) || !std::isfinite(wanted) ||
        !(std::abs(number_in(got, type) - wanted) <= tolerance * std::abs(wanted)))
      return false;
  }
  return true;
}

Share sum_tolerance(ElementType type) {
  return Share{type == ElementType::float64 ? 1e-11 : type == ElementType::float32 ? 1e-4 : 1e-2};
}

bool same_fold(std::string_view result, std::string_view expected, ElementType type, Fold fold, Terms terms) {
  // Groups that give what they gave before have not shared out the work anew: some skip it, or read beyond
  // it.
  if (result.size() != expected.size() && (terms == Terms::whole || fold == Fold::sum) &&
      (result.starts_with(expected) || expected.starts_with(result)))
    return false;
  const Folded got = fold_of(result, type, fold);
  const Folded wanted = fold_of(expected, type, fold);
  const bool exact =
      fold != Fold::sum || !is_floating(type) || (terms == Terms::whole && got.is_exact && wanted.is_exact);
  return std::isfinite(got.magnitude + wanted.magnitude) &&
         std::abs(got.value - wanted.value) <= (exact ? 0 : sum_tolerance(type).value * wanted.magnitude);
}

}  // namespace clsweep::capture
