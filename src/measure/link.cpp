#include "measure/link.hpp"

#include <random>

#include <fmt/format.h>

#include "base/statistics.hpp"
#include "base/text.hpp"
#include "device/faults.hpp"
#include "measure/timing.hpp"

namespace clsweep {
namespace {

constexpr Seconds transfer_budget{0.03};

void fill_host_words(Link& link, Bytes size, Seed seed) {
  link.with_host_words([&](std::span<std::uint32_t> words) {
    for (std::size_t i = 0; i < size.value / sizeof(std::uint32_t); ++i)
      words[i] = random_word(i, seed);
  });
}

bool host_words_hold(Link& link, Bytes size, Seed seed) {
  std::uint32_t differing_bits = 0;
  link.with_host_words([&](std::span<std::uint32_t> words) {
    for (std::size_t i = 0; i < size.value / sizeof(std::uint32_t); ++i)
      differing_bits |= words[i] ^ random_word(i, seed);
  });
  return differing_bits == 0;
}

Seconds time_transfer(Link& link, Direction direction, Bytes size, Seconds launch) {
  link.move(direction, size);
  link.use_on_device();
  std::vector<double> moves;
  std::vector<double> uses;
  repeat_for(transfer_budget, [&] {
    moves.push_back(time_once([&] { link.move(direction, size); }).count());
    // After a download, this makes any copy that the driver keeps on the host stale.
    uses.push_back(time_once([&] { link.use_on_device(); }).count());
  });
  // A driver may leave an upload in host memory until a kernel needs it, and then that launch is slow.
  const Seconds use{stats::median(uses)};
  const bool deferred = direction == Direction::upload && use > 3 * launch;
  return Seconds{stats::median(moves)} + (deferred ? use - launch : Seconds{});
}

}  // namespace

Seed fresh_seed() {
  return Seed{std::random_device{}()};
}

std::vector<Transfer> measure_transfers(Link& link, HostMemory memory, std::span<const Bytes> sizes) {
  // Pages that were never written are all one page of zeros, and a buffer that no kernel has used may not be
  // on the device yet.
  fill_host_words(link, sizes.back(), fresh_seed());
  link.fill_on_device(sizes.back(), fresh_seed());
  const Seconds launch = time_per_call([&] { link.use_on_device(); }, transfer_budget);

  std::vector<Transfer> transfers;
  for (const Bytes size : sizes) {
    for (const Direction direction : values_of<Direction>()) {
      const bool upload = direction == Direction::upload;
      const Seed seed = fresh_seed();
      if (upload)
        fill_host_words(link, size, seed);
      else
        link.fill_on_device(size, seed);
      transfers.push_back({memory, direction, size, time_transfer(link, direction, size, launch)});
      if (!(upload ? link.holds_on_device(size, seed) : host_words_hold(link, size, seed)))
        throw Mismatch(fmt::format("the {} of {} with {} memory did not deliver the data", name(direction),
                                   describe(size), name(memory)));
    }
  }
  return transfers;
}

}  // namespace clsweep
