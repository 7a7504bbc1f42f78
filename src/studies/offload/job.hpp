#pragma once
// A job that might be moved to a device, the arrays that it works on, and the sizes at which it is measured.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.hpp"
#include "base/units.hpp"
#include "device/device_info.hpp"
#include "point/point.hpp"

namespace clsweep::offload {

enum class Workload { add, expsin, rank1, jacobi };
constexpr auto names_of(Workload) {
  return std::to_array<std::string_view>({"add", "expsin", "rank1", "jacobi"});
}

// When the data cross to the device and back: around every call, around all calls, or never.
enum class Way { every_call, once, resident };
constexpr auto names_of(Way) {
  return std::to_array<std::string_view>({"every_call", "once", "resident"});
}

using Repeats = Quantity<struct RepeatsTag, std::uint64_t>;

// A vector has one row.
struct Dims {
  std::uint64_t rows = 1;
  std::uint64_t columns = 1;

  [[nodiscard]] constexpr Elements elements() const { return Elements{rows * columns}; }
  friend bool operator==(const Dims&, const Dims&) = default;
};

struct Job {
  Workload workload = Workload::add;
  Dims dims;
  Repeats repeats{1};
  Way way = Way::once;  // Of the real run. All three are predicted.

  friend bool operator==(const Job&, const Job&) = default;
};

enum class Intent { in, out, inout, scratch };

struct ArraySpec {
  Intent intent;
  Bytes size;

  [[nodiscard]] bool uploaded() const { return intent == Intent::in || intent == Intent::inout; }
};

inline constexpr double rank1_alpha = 0.5;

constexpr bool is_matrix(Workload workload) {
  return workload == Workload::rank1 || workload == Workload::jacobi;
}

constexpr ElementType element_type(Workload workload) {
  return workload == Workload::rank1 ? ElementType::float64 : ElementType::float32;
}

// A Jacobi grid needs a point that is not on its edge.
constexpr std::uint64_t shortest_side(Workload workload) {
  return workload == Workload::jacobi ? 3 : 1;
}

// Rows are padded to a multiple of this, so that every load can be an aligned vector.
inline constexpr Bytes vector_size{16};

// The elements of a padded row.
std::uint64_t pitch_of(Workload workload, Dims dims);

// In the order of the kernel's arguments. The first one receives the result.
std::vector<ArraySpec> arrays_of(Workload workload, Dims dims);

// Those of the same proportions with about `factor` times the elements.
Dims scaled(Workload workload, Dims dims, double factor);

std::string size_text(Workload workload, Dims dims);  // 1,000,000 floats; 100 x 200 doubles
std::string job_text(const Job& job);                 // add of 1,000,000 floats, 10 calls
std::string calls_text(Repeats repeats);              // 1 call; 1,000 calls

// The memory within which a job's sizes are chosen.
struct Room {
  Bytes host;
  Bytes device;
  Bytes buffer;         // The largest single one.
  bool shared = false;  // The device's arrays come out of the host's memory too.
};

// What is free now.
Room room_on(const DeviceInfo& device);

// Why the job's arrays do not fit; nothing if they do.
std::optional<std::string> misfit(Workload workload, Dims dims, const Room& room);

// The largest job of these proportions that fits; nothing if none does.
std::optional<Dims> largest_fitting(Workload workload, Dims dims, const Room& room);

// Ascending by factors of four through the job's own size, from about a thousand elements to about `reach`
// or the largest that fits. By default it reaches far beyond the caches.
std::vector<Dims> size_ladder(const Job& job, std::optional<Elements> reach, const Room& room);

// Ascending by factors of four from 4 KiB to the job's largest array, or 256 MiB.
std::vector<Bytes> transfer_ladder(Workload workload, Dims largest);

}  // namespace clsweep::offload
