// The sample of a launch's requests that cl/observe.cl takes, and the figures that follow from it.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/exec/bound_kernel.hpp"
#include "kernel/source/reading.hpp"
#include "point/traffic.hpp"

namespace clsweep {

// One access in the source. An update is still one.
struct SiteRequests {
  AccessPattern pattern;             // Only its figures.
  std::optional<std::size_t> array;  // Of the reading: the one that most of its requests go to.
};

struct SampledRequests {
  std::vector<SiteRequests> sites;
  double operations = 0;
};

class RequestSample {
 public:
  RequestSample(const Context& context, const BoundKernel& original, std::size_t sites);

  [[nodiscard]] const cl::Buffer& buffer() const { return buffer_; }
  // From CLSWEEP_ROOM on.
  [[nodiscard]] std::array<cl_ulong, 4> plan() const;
  void clear() const;
  [[nodiscard]] SampledRequests read() const;

 private:
  [[nodiscard]] SiteRequests read_site(std::size_t site, const cl_ulong* header) const;

  const Context& context_;
  std::uint64_t sites_;
  std::uint64_t width_;       // Of a sub-group.
  std::uint64_t room_;        // The records that each site has for each level.
  std::uint64_t work_level_;  // Sub-groups from this level on report their operations.
  cl::Buffer buffer_;
};

}  // namespace clsweep
