#include "base/list.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace clsweep {
namespace {

// kB and MB are powers of 1000; KiB and MiB, or K and M alone, powers of 1024.
std::optional<double> bytes_in(std::string_view unit) {
  const std::string word = lower_case(unit);
  const std::size_t power = std::string_view{"kmgt"}.find(word.front());
  if (const std::string rest = word.substr(1);
      power != std::string_view::npos && (rest.empty() || rest == "b" || rest == "ib"))
    return std::pow(rest == "b" ? 1000 : 1024, power + 1);
  return word == "b" ? std::optional{1.0} : std::nullopt;
}

enum class Numbers { counts, sizes };

struct ListParser {
  std::string_view option;
  std::uint64_t most;
  Numbers numbers;
  std::uint64_t least = 1;

  [[noreturn]] void reject(std::string_view item, std::string_view cause) const {
    throw InputError(fmt::format("--{}: '{}' {}", option, printable(item), cause));
  }

  [[noreturn]] void reject_form(std::string_view item) const {
    reject(item, numbers == Numbers::sizes
                     ? "is not a size; write 4096, 64MiB, 1GB or 1MiB..1GiBx4"
                     : "is not a whole number or a range; write 1,2,4 or 1..16 or 8..256+8 or 1..4096x2");
  }

  [[nodiscard]] std::uint64_t number(std::string_view text, std::string_view item) const {
    text = trimmed(text);
    double amount = 0;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), amount, std::chars_format::fixed);
    if (error != std::errc{} || !std::isfinite(amount))
      reject_form(item);
    const std::string_view digits = text.substr(0, static_cast<std::size_t>(end - text.data()));
    if (const std::string_view suffix = trimmed(text.substr(digits.size())); !suffix.empty()) {
      if (numbers == Numbers::counts || !bytes_in(suffix))
        reject_form(item);
      amount = std::round(amount * *bytes_in(suffix));
    } else if (digits.find('.') != std::string_view::npos) {
      reject_form(item);
    }
    if (amount < static_cast<double>(least))
      reject(item, least == 0 ? "is negative; give 0 or more" : "is zero or negative; give 1 or more");
    // Every limit is below 2^53, so a number that passes is held exactly.
    if (amount > static_cast<double>(most))
      reject(item, "is too large; the most is " +
                       (numbers == Numbers::sizes ? describe(Bytes{most}) : with_commas(most)));
    return static_cast<std::uint64_t>(amount);
  }

  void add_item(std::string_view item, std::set<std::uint64_t>& values) const {
    const std::size_t dots = item.find("..");
    if (dots == std::string_view::npos) {
      values.insert(number(item, item));
      return;
    }
    const std::string_view rest = item.substr(dots + 2);
    const std::size_t sign = rest.find_first_of("+xX");
    const bool stepped = sign != std::string_view::npos;
    const bool geometric = stepped && rest[sign] != '+';
    const std::uint64_t first = number(item.substr(0, dots), item);
    const std::uint64_t last = number(rest.substr(0, sign), item);
    const std::uint64_t step = stepped ? number(rest.substr(sign + 1), item) : 1;
    if (last < first)
      reject(item, "runs backwards; put the smaller end first");
    if (geometric && step < 2)
      reject(item, "never grows; multiply by 2 or more");
    if (step == 0)
      reject(item, "never grows; add 1 or more");
    for (std::uint64_t value = first;;
         value = geometric ? std::max<std::uint64_t>(value * step, 1) : value + step) {
      values.insert(value);
      if (values.size() > max_points)
        reject(item, fmt::format("makes a grid of over {} points; use a step, such as +8 or x2",
                                 with_commas(max_points)));
      if (geometric ? value == last || value > last / step : last - value < step)
        return;
    }
  }

  [[nodiscard]] std::set<std::uint64_t> parse(std::string_view text) const {
    std::set<std::uint64_t> values;
    const std::vector<std::string> items = split(text, ",");
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i > 0 && items[i].size() > 2 && items[i][0] == '0' && number_from<unsigned>(items[i].substr(0, 3)))
        reject(text,
               "is ambiguous: commas part the values of a list, so write numbers with no thousands separator "
               "or leading zero");
      add_item(items[i], values);
    }
    return values;
  }
};

}  // namespace

std::vector<std::uint64_t> parse_counts(std::string_view option, std::string_view text, std::uint64_t most,
                                        std::uint64_t least) {
  const auto values = ListParser{option, most, Numbers::counts, least}.parse(text);
  return {values.begin(), values.end()};
}

std::vector<Bytes> parse_sizes(std::string_view option, std::string_view text) {
  const auto values = ListParser{option, 1ULL << 50, Numbers::sizes}.parse(text);
  return std::vector<Bytes>(values.begin(), values.end());
}

}  // namespace clsweep
