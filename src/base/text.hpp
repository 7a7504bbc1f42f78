#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace clsweep {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

// The parts between any of the separators, trimmed. Empty parts are kept.
std::vector<std::string> split(std::string_view text, std::string_view separators);

template <class Texts>
std::string join(const Texts& parts, std::string_view separator) {
  std::string joined;
  std::string_view gap;
  for (const auto& part : parts) {
    joined.append(gap).append(part);
    gap = separator;
  }
  return joined;
}

template <class Items, class Spell>
std::vector<std::string> texts_of(const Items& items, const Spell& spell) {
  std::vector<std::string> texts(std::size(items));
  std::ranges::transform(items, texts.begin(), spell);
  return texts;
}

// Control characters, those that reorder text and those that XML forbids become spaces, so that text from a
// file or a driver cannot steer a terminal or spoil a picture.
std::string printable(std::string_view text);

// The same, but line feeds stay.
std::string printable_lines(std::string_view text);

// Quoted where needed, so that a POSIX shell reads it as one word of plain text.
std::string shell_word(std::string_view text);

std::string with_commas(std::uint64_t number);  // 131,072
std::string describe(Bytes size);               // 64 MiB, 1.5 GiB
std::string describe(Seconds time);             // 4.12 ms
std::string describe_limit(Bytes size);         // Never rounded up: 3.999 GiB

// The present time in UTC, as 2026-01-31T12:00:00Z.
std::string timestamp_now();

// Nothing unless the whole text is one finite number of this type.
template <class Number>
std::optional<Number> number_from(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool valid = error == std::errc{} && end == text.data() + text.size() && std::isfinite(number);
  return valid ? std::optional{number} : std::nullopt;
}

std::string_view without_byte_order_mark(std::string_view text);

// An INI file as Boost reads it: with no byte-order mark, lines that end in a line feed, and # for the
// comments that start with ;. UTF-16 is an InputError.
std::string plain_ini(std::string_view text);

// "a, b and c"; of a long list, "a, b, c and 7 more".
std::string listed(std::vector<std::string> items);

// Four significant digits or one decimal, whichever is more: 3085.5, 45.12, 0.003125.
std::string gbps_text(Gbps bandwidth);
std::string percent_text(Share share);                            // 92%, 4.5%
std::string counted(std::uint64_t count, std::string_view noun);  // 1 point, 1,024 points

}  // namespace clsweep
