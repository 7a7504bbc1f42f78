#pragma once
// The spelling of enumerations in options and files. An enumeration joins in by declaring, beside itself,
// `constexpr auto names_of(E)`, which returns the names in the order of its values.

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace clsweep {

template <class E>
concept Named = requires(E value) {
  names_of(value);
};

template <Named E>
constexpr std::string_view name(E value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

// Letter case is ignored.
template <Named E>
std::optional<E> from_name(std::string_view text) {
  const auto names = names_of(E{});
  for (std::size_t i = 0; i < names.size(); ++i)
    if (equal_ignoring_case(names[i], text))
      return static_cast<E>(i);
  return std::nullopt;
}

template <Named E>
constexpr auto values_of() {
  std::array<E, names_of(E{}).size()> values{};
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<E>(i);
  return values;
}

// A value for each of an enumeration's.
template <Named E, class Value>
struct ByName {
  std::array<Value, names_of(E{}).size()> values{};

  Value& operator[](E key) { return values.at(static_cast<std::size_t>(key)); }
  const Value& operator[](E key) const { return values.at(static_cast<std::size_t>(key)); }
  friend bool operator==(const ByName&, const ByName&) = default;
};

// "float, double", for messages.
template <Named E>
std::string all_names() {
  return join(names_of(E{}), ", ");
}

}  // namespace clsweep
