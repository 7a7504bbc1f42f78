#include "kernel/check/launch_traffic.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <vector>

#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

ByteCount with_array(const ByteCount& count, const ArrayTraffic& array) {
  const auto& [read, written] = array;
  return {count.moved + read.count + written.count, count.read + read.count,
          count.distinct + std::max(read.count, written.count),
          count.fetched + read.fetched + written.fetched,
          count.touched + std::max(read.fetched, written.fetched)};
}

std::vector<RequestKind> request_kinds(AccessKind kind) {
  switch (kind) {
    case AccessKind::load: return {RequestKind::load};
    case AccessKind::store: return {RequestKind::store};
    case AccessKind::update: return {RequestKind::load, RequestKind::store};
    case AccessKind::atomic: break;
  }
  return {RequestKind::atomic};
}

}  // namespace

ByteCount bytes_in(const Kernel& kernel, const Observation& seen) {
  ByteCount count;
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i)
    if (kernel.arguments[i].owns_buffer() && !follows_launch(kernel, kernel.arguments[i]))
      count = with_array(count, seen.arrays[i]);
  return count;
}

LaunchTraffic launch_traffic(const Kernel& kernel, const KernelReading& reading, const Observation& seen) {
  LaunchTraffic all{bytes_in(kernel, seen),
                    {},
                    seen.requests.operations,
                    std::ranges::any_of(reading.arrays, &ArrayUse::is_image),
                    std::ranges::count(reading.arrays, Space::local, &ArrayUse::space) > 0};
  for (std::size_t i = 0; i < reading.sites.size(); ++i) {
    const Site& site = reading.sites[i];
    auto [access, sampled_array] = seen.requests.sites.at(i);
    const std::size_t index = sampled_array.value_or(std::countr_zero(site.arrays));
    if (index >= reading.arrays.size())
      continue;
    const ArrayUse& array = reading.arrays[index];
    if (array.is_image || array.space == Space::local || !array.parameter)
      continue;
    access.file = std::filesystem::path{site.line.file}.filename().string();
    access.line = site.line.number;
    access.source = site.text;
    access.array = array.name;
    access.is_indexed = site.is_indexed;
    if (const std::size_t owner = kernel.owner_of(*array.parameter);
        !follows_launch(kernel, kernel.arguments[owner]))
      access.of_array = with_array({}, seen.arrays[owner]);
    for (const RequestKind kind : request_kinds(site.kind))
      all.accesses.emplace_back(access).kind = kind;
  }
  return all;
}

}  // namespace clsweep
