#pragma once

// What sets one series apart from another, as data. Options, macros, columns, resuming, matching, labels and
// JSON all follow from this table. docs/architecture.md shows how to add an axis.

#include <functional>
#include <span>

#include "point/point.hpp"

namespace clsweep {

using Words = std::vector<std::string>;

// The value that a word spells, for the types that axes have. An empty word is an empty value.
template <class Value>
Value from_word(const std::string& word) {
  if constexpr (std::is_same_v<Value, std::string>)
    return word;
  else if constexpr (Named<Value>)
    return from_name<Value>(word).value();
  else if constexpr (requires { Value::value_type::value; })
    return word.empty() ? Value{} : from_word<typename Value::value_type>(word);
  else
    return Value{number_from<std::uint64_t>(word).value()};
}

// In an option's list: whatever suits the device.
inline constexpr const char* device_default = "auto";

enum class Spelling { any_case, exact, count, whole, size };  // A count is above zero.
enum class Labelled { always, where_it_varies };
// `streams` are the kernels built on stream.cl, and `readers` the built-in ones that read their inputs in
// order.
enum class KernelScope { readers, streams, all };

struct SweepAxis {
  std::string_view name;  // Of its column, its JSON key and its option.
  Spelling spelling = Spelling::any_case;
  std::string (*label)(const WorkKey&) = nullptr;  // Null if its word is its label.
  Labelled labelled = Labelled::always;
  // An axis with an option of its own has these. `parse` gives each of the option's values once, in one order
  // and spelling.
  std::string help;
  Words (*parse)(std::string_view option, std::string_view list) = nullptr;
  std::string (*macros)(const Variant&) = nullptr;  // #define lines.
  KernelScope scope = KernelScope::streams;

  // These follow from its members of WorkKey and Variant. The method and the array are no part of a Variant.
  std::string (*text)(const WorkKey&) = nullptr;
  void (*assign)(WorkKey&, const std::string& word) = nullptr;
  std::string (*word)(const Variant&) = nullptr;
  void (*set)(Variant&, const std::string& word) = nullptr;

  [[nodiscard]] bool is_number() const { return spelling >= Spelling::count; }
};

std::span<const SweepAxis> sweep_axes();

// "add float4 x2", of the axes that `wanted` admits.
std::string label_of(const WorkKey& work, const std::function<bool(const SweepAxis&)>& wanted);

}  // namespace clsweep
