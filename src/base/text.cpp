#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <boost/algorithm/string.hpp>

#include "base/errors.hpp"

namespace clsweep {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks{" \t\r\n\0", 5};  // Drivers pad names with NUL.
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos)
    return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string{text}, std::locale::classic());
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && boost::iequals(a, b, std::locale::classic());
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
  return boost::replace_all_copy(printable_lines(text), "\n", " ");
}

std::string printable_lines(std::string_view text) {
  // C0 and C1 controls; marks, embeddings and isolates of direction; line separators; two non-characters.
  constexpr auto unsafe =
      std::to_array<std::pair<std::string_view, std::string_view>>({{{"\0", 1}, "\x1F"},
                                                                    {"\x7F", "\x7F"},
                                                                    {"\xC2\x80", "\xC2\x9F"},
                                                                    {"\xD8\x9C", "\xD8\x9C"},
                                                                    {"\xE2\x80\x8E", "\xE2\x80\x8F"},
                                                                    {"\xE2\x80\xA8", "\xE2\x80\xAE"},
                                                                    {"\xE2\x81\xA6", "\xE2\x81\xA9"},
                                                                    {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}});
  std::string safe;
  while (!text.empty()) {
    const auto holds = [&](const auto& range) {
      const std::string_view letter = text.substr(0, range.first.size());
      return letter >= range.first && letter <= range.second;
    };
    const auto* found = text[0] == '\n' || (text[0] >= ' ' && text[0] <= '~')
                            ? unsafe.end()
                            : std::ranges::find_if(unsafe, holds);
    safe += found == unsafe.end() ? text[0] : ' ';
    text.remove_prefix(found == unsafe.end() ? 1 : found->first.size());
  }
  return safe;
}

std::string shell_word(std::string_view text) {
  if (!text.empty() &&
      boost::all(text, boost::is_alnum(std::locale::classic()) || boost::is_any_of("_-+=%.,:/@")))
    return std::string{text};
  return "'" + boost::replace_all_copy(std::string{text}, "'", "'\\''") + "'";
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

std::string describe_limit(Bytes size) {
  double step = 1;  // What the last of the four digits stands for.
  while (size.real() >= step * 1024)
    step *= 1024;
  while (size.real() < step * 1000 && step >= 10)
    step /= 10;
  return describe(Bytes{static_cast<std::uint64_t>(std::ceil(std::floor(size.real() / step + 1e-9) * step))});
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
  if (text.find('\0') != std::string_view::npos)
    throw InputError("it is UTF-16, or no text at all; save it as UTF-8");
  std::vector<std::string> lines =
      split(boost::replace_all_copy(std::string{without_byte_order_mark(text)}, "\r\n", "\n"), "\r\n");
  for (std::string& line : lines)
    if (line.starts_with(';'))
      line.front() = '#';
  return join(lines, "\n");
}

std::string timestamp_now() {
  const auto now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(now));
}

std::string listed(std::vector<std::string> items) {
  constexpr std::size_t most = 5;
  if (items.size() < 2)
    return join(items, "");
  const std::string last =
      items.size() > most ? with_commas(items.size() - (most - 1)) + " more" : items.back();
  items.resize(std::min(items.size(), most) - 1);
  return fmt::format("{} and {}", join(items, ", "), last);
}

std::string gbps_text(Gbps bandwidth) {
  const double magnitude = bandwidth.value > 0 ? std::floor(std::log10(bandwidth.value)) : 3;
  return fmt::format("{:.{}f}", bandwidth.value, std::max(1, 3 - static_cast<int>(magnitude)));
}

std::string percent_text(Share share) {
  const double percent = share.value * 100;
  // 99.7% is not all of it.
  const bool fine = std::abs(percent) < 9.95 || (percent > 99 && percent < 101);
  std::string number = fmt::format("{:.{}f}", percent, fine ? 1 : 0);
  if (number.ends_with(".0"))
    number.erase(number.size() - 2);
  return (number == "-0" ? "0" : number) + "%";
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 || noun.ends_with("series") ? "" : "s");
}

}  // namespace clsweep
