#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "base/text.hpp"

namespace clsweep::os {

// Mappings lie end to end, and arrays that are a multiple of 256 MiB apart evict each other from an AMD
// processor's L1 cache: an addition lost 15 to 30%. This untouched gap staggers them.
constexpr std::size_t mapping_gap = std::size_t{17} * 4096;

Pages::Pages(Bytes size, Placement placement) : start_(nullptr, Unmap{size.value}) {
  void* start =
      mmap(nullptr, size.value + mapping_gap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)  // NOLINT(cppcoreguidelines-pro-type-cstyle-cast,performance-no-int-to-ptr)
    throw InputError(fmt::format("cannot allocate {} of host memory: {}; use a smaller size", describe(size),
                                 std::generic_category().message(errno)));
  start_.reset(static_cast<std::byte*>(start));
  // Both are requests: a kernel without huge pages or NUMA refuses them, and nothing is lost.
  madvise(start, size.value, MADV_HUGEPAGE);
  if (placement == Placement::interleaved) {
    constexpr long interleave_policy = 3;  // MPOL_INTERLEAVE
    const unsigned long every_node = ~0UL;
    syscall(SYS_mbind, start, size.value, interleave_policy, &every_node, 8 * sizeof every_node, 0L);
  }
}

void Pages::Unmap::operator()(std::byte* start) const {
  munmap(start, size + mapping_gap);
}

}  // namespace clsweep::os
