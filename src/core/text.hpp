#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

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

// Control characters become spaces, so that text from a file or a driver cannot steer a terminal.
std::string printable(std::string_view text);

// Quoted where needed, so that a POSIX shell reads it as one word of plain text.
std::string shell_word(std::string_view text);

std::string with_commas(std::uint64_t number);  // 131,072
std::string describe(Bytes size);               // 64 MiB, 1.5 GiB
std::string describe(Seconds time);             // 4.12 ms

// The present time in UTC, as 2026-01-31T12:00:00Z.
std::string timestamp_now();

std::string_view without_byte_order_mark(std::string_view text);

// An INI file as Boost reads it: with no byte-order mark, and with # for the comments that start with ;.
std::string plain_ini(std::string_view text);

}  // namespace clsweep
