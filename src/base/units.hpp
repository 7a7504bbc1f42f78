#pragma once

#include <chrono>
#include <compare>
#include <cstdint>

namespace clsweep {

// A number that cannot be mistaken for a number of something else.
template <class Tag, class Rep>
struct Quantity {
  Rep value{};

  constexpr Quantity() = default;
  constexpr explicit Quantity(Rep number) : value(number) {}

  friend constexpr auto operator<=>(Quantity, Quantity) = default;
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity{a.value + b.value}; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity{a.value - b.value}; }
  friend constexpr Quantity operator*(Quantity a, Rep factor) { return Quantity{a.value * factor}; }
  friend constexpr Quantity operator/(Quantity a, Rep divisor) { return Quantity{a.value / divisor}; }
  friend constexpr double operator/(Quantity a, Quantity b) { return a.real() / b.real(); }

  [[nodiscard]] constexpr double real() const { return static_cast<double>(value); }
};

using Bytes = Quantity<struct BytesTag, std::uint64_t>;
using Elements = Quantity<struct ElementsTag, std::uint64_t>;
using Workgroups = Quantity<struct WorkgroupsTag, std::uint64_t>;
using GroupSize = Quantity<struct GroupSizeTag, std::uint64_t>;
using WorkItems = Quantity<struct WorkItemsTag, std::uint64_t>;
using ComputeUnits = Quantity<struct ComputeUnitsTag, std::uint64_t>;
using Width = Quantity<struct WidthTag, std::uint64_t>;    // Elements a load.
using Unroll = Quantity<struct UnrollTag, std::uint64_t>;  // Loads in flight for each stream.
using Gbps = Quantity<struct GbpsTag, double>;             // 10^9 bytes a second.
using Share = Quantity<struct ShareTag, double>;           // 0.9 is 90%.
using Seconds = std::chrono::duration<double>;

inline constexpr Bytes KiB{1ULL << 10};
inline constexpr Bytes MiB{1ULL << 20};
inline constexpr Bytes GiB{1ULL << 30};

constexpr WorkItems operator*(Workgroups groups, GroupSize size) {
  return WorkItems{groups.value * size.value};
}

constexpr Gbps operator/(Bytes moved, Seconds time) {
  return Gbps{moved.real() / time.count() / 1e9};
}

constexpr std::uint64_t divide_up(std::uint64_t dividend, std::uint64_t divisor) {
  return dividend / divisor + (dividend % divisor == 0 ? 0 : 1);
}

class Stopwatch {
 public:
  [[nodiscard]] Seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace clsweep
