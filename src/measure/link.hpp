#pragma once
// The rates of the link between the host and a device, by the host's clock.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/names.hpp"
#include "measure/random_word.hpp"

namespace clsweep {

enum class HostMemory { pageable, pinned, mapped, shared };
constexpr auto names_of(HostMemory) {
  return std::to_array<std::string_view>({"pageable", "pinned", "mapped", "shared"});
}

enum class Direction { upload, download };
constexpr auto names_of(Direction) {
  return std::to_array<std::string_view>({"upload", "download"});
}

struct Transfer {
  HostMemory memory;
  Direction direction;
  Bytes size;
  Seconds time;

  // Shared memory is handed over, not moved, so it has no rate.
  [[nodiscard]] std::optional<Gbps> rate() const {
    return memory == HostMemory::shared ? std::nullopt : std::optional{size / time};
  }
  friend bool operator==(const Transfer&, const Transfer&) = default;
};

// A device buffer and host memory of one kind, with kernels that show what the buffer really holds. Every
// function returns only when its work is done.
class Link {
 public:
  virtual ~Link() = default;

  virtual void with_host_words(const std::function<void(std::span<std::uint32_t>)>& visit) = 0;
  virtual void move(Direction direction, Bytes size) = 0;
  // Launches a kernel that may write the buffer, so that the driver must have it on the device.
  virtual void use_on_device() = 0;
  // Write, and compare with, `random_word`.
  virtual void fill_on_device(Bytes size, Seed seed) = 0;
  virtual bool holds_on_device(Bytes size, Seed seed) = 0;
};

// Times each of the ascending sizes in both directions, and proves that the data arrived. Throws Mismatch.
std::vector<Transfer> measure_transfers(Link& link, HostMemory memory, std::span<const Bytes> sizes);

}  // namespace clsweep
