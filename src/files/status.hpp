#pragma once

// What a row of any kind of file says of its own figure.

#include <cstdint>
#include <limits>

#include "base/names.hpp"

namespace clsweep {

enum class Status { ok, skipped, wrong, failed };
constexpr auto names_of(Status) {
  return std::to_array<std::string_view>({"ok", "skipped", "wrong", "failed"});
}

enum class Flag {
  cached,
  noisy,
  throttled,
  above_pin,
  unchecked,
  fastest,
  leanest,
  self_checked,
  captured,
  estimated,
  overcounted,
  counted,
  racy,
  unproven
};
constexpr auto names_of(Flag) {
  return std::to_array<std::string_view>({"cached", "noisy", "throttled", "above_pin", "unchecked", "fastest",
                                          "leanest", "self_checked", "captured", "estimated", "overcounted",
                                          "counted", "racy", "unproven"});
}

class Flags {
 public:
  void set(Flag flag, bool on = true) {
    bits_ = static_cast<Bits>(on ? bits_ | bit(flag) : bits_ & ~bit(flag));
  }
  [[nodiscard]] bool has(Flag flag) const { return (bits_ & bit(flag)) != 0; }
  void add(const Flags& others) { bits_ |= others.bits_; }
  friend bool operator==(const Flags&, const Flags&) = default;

 private:
  using Bits = std::uint16_t;  // A std::bitset takes eight bytes of each of millions of rows.
  static_assert(names_of(Flag{}).size() <= std::numeric_limits<Bits>::digits);
  static int bit(Flag flag) { return 1 << static_cast<int>(flag); }
  Bits bits_ = 0;
};

inline bool is_not_memory(const Flags& flags) {
  return flags.has(Flag::cached) || flags.has(Flag::above_pin);
}

inline std::vector<std::string_view> flag_names(const Flags& flags) {
  std::vector<std::string_view> words;
  for (const Flag flag : values_of<Flag>())
    if (flags.has(flag))
      words.push_back(name(flag));
  return words;
}

// "cached noisy"
inline std::string describe(const Flags& flags) {
  return join(flag_names(flags), " ");
}

}  // namespace clsweep
