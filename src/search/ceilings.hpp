#pragma once
// Holds a user's kernel against our own kernels. Their launches get no rows.

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "analysis/findings/diagnose.hpp"
#include "measure/sampler.hpp"

namespace clsweep {

struct TuneGoal;

// Of one device. Each figure is measured once for all kernels that need it.
class Ceilings {
 public:
  explicit Ceilings(Sampler& sampler) : sampler_(sampler) {}

  // Our kernel with the nearest mix of reads and writes, on arrays that are as large together, so that caches
  // serve both alike. It takes the best of a few launches.
  std::optional<Ceiling> ceiling(const ByteCount& bytes);
  // The same after a search of that length, whose result holds from now on.
  std::optional<Ceiling> tuned_ceiling(const ByteCount& bytes, const TuneGoal& goal, Seconds time);

  // Nothing unless the launch was timed and can be observed.
  std::optional<DiagnosedLaunch> diagnose(const Kernel& kernel, const Measurement& launch);

 private:
  using Need = std::pair<std::string, Bytes>;  // A built-in kernel, and the size of each of its arrays.
  [[nodiscard]] Need need_of(const std::string& kernel, Bytes array) const;
  [[nodiscard]] Need need_of(const ByteCount& bytes) const;
  const Kernel& kernel_of(const Need& need);
  const Measurement& measured(const Need& need, const Point& point);
  std::optional<Ceiling>& best_of(const Need& need);
  std::optional<Seconds> plain_time(const KernelEvidence& evidence);

  Sampler& sampler_;
  std::map<std::string, Kernel> kernels_;
  std::map<Point, Measurement> measured_;
  std::map<Need, std::optional<Ceiling>> best_;
};

}  // namespace clsweep
