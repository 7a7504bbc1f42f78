#include "core/text.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

namespace clsweep {
namespace {

char lower_letter(char letter) {
  return static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks{" \t\r\n\0", 5};  // Drivers pad names with NUL.
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos)
    return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower{text};
  std::ranges::transform(lower, lower.begin(), lower_letter);
  return lower;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_letter, lower_letter);
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (;;) {
    const auto end = text.find_first_of(separators);
    parts.emplace_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos)
      return parts;
    text.remove_prefix(end + 1);
  }
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool c1_control = byte >= 0x80 && byte < 0xA0 && safe.ends_with('\xC2');
    if (c1_control)
      safe.back() = ' ';
    else
      safe += byte < 0x20 || byte == 0x7F ? ' ' : letter;
  }
  return safe;
}

std::string shell_word(std::string_view text) {
  const auto plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view{"_-+=%.,:/@"}.find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain))
    return std::string{text};
  std::string quoted = "'";
  for (const char letter : text)
    quoted += letter == '\'' ? std::string{"'\\''"} : std::string{letter};
  return quoted + "'";
}

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? fmt::to_string(number)
                       : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string describe(Bytes size) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = size.real();
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit)
    amount /= 1024;
  return fmt::format("{:.4g} {}", amount, units.at(unit));
}

std::string describe(Seconds time) {
  constexpr std::array units{"s", "ms", "us", "ns"};
  double amount = time.count();
  std::size_t unit = 0;
  for (; amount != 0 && std::abs(amount) < 0.9995 && unit + 1 < units.size(); ++unit)
    amount *= 1000;
  return std::abs(amount) >= 100 ? fmt::format("{:.0f} {}", amount, units.at(unit))
                                 : fmt::format("{:.3g} {}", amount, units.at(unit));
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string plain_ini(std::string_view text) {
  std::vector<std::string> lines = split(without_byte_order_mark(text), "\n");
  for (std::string& line : lines)
    if (line.starts_with(';'))
      line.front() = '#';
  return join(lines, "\n");
}

std::string timestamp_now() {
  const auto now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(now));
}

}  // namespace clsweep
