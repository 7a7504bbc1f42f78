#include "analysis/findings/diagnose.hpp"

#include <algorithm>
#include <functional>

namespace clsweep {
namespace {

constexpr double at_the_ceiling = 0.8;
constexpr double far_below_the_ceiling = 0.5;
constexpr double little_better = 0.75;  // Of the kernel's time, what a plain one takes.
constexpr double wasteful_fetching = 1.4;
// Sectors at random come this many times slower than in a row, at worst. Those that would take under half of
// the time even so are not its cause.
constexpr double slowest_sectors = 16;
constexpr double worth_blaming = 0.25;  // Of all sectors; on a CPU, of all executions.
constexpr Bytes in_the_nearest_cache = KiB * 64;
constexpr Bytes largest_record{256};  // A longer step is from row to row, not from struct to struct.
constexpr Share long_loop{0.95};      // Of its rounds, those that another follows.
constexpr std::uint64_t work_items_to_fill_a_unit = 2048;
constexpr double operations_of_a_streaming_byte = 4;
constexpr Seconds contended_atomic{1e-9};

double executions_of(const AccessPattern& access) {
  return static_cast<double>(access.requests.value_or(0)) * access.work_items;
}

double sectors_of(const AccessPattern& access) {
  return static_cast<double>(access.requests.value_or(0)) * access.sectors_per_request.value_or(0);
}

double unused_sectors_of(const AccessPattern& access) {
  return sectors_of(access) - access.bytes.value_or(Bytes{}) / sector;
}

bool is_short_step(const AccessPattern& access, std::optional<Bytes> step) {
  return step && *step <= std::max(access.size, sector);
}

bool walks_a_run(const AccessPattern& access) {
  return access.has_next_round >= Share{0.5} && access.round_step > Bytes{} &&
         is_short_step(access, access.round_step);
}

double share_of_ceiling(const KernelEvidence& evidence) {
  return evidence.traffic.bytes.moved / evidence.time / evidence.ceiling.value().bandwidth;
}

// In a cache, the ceiling is mostly the cost of a launch, and tells less.
bool is_near_ceiling(const KernelEvidence& evidence) {
  return share_of_ceiling(evidence) >= (evidence.is_cached ? far_below_the_ceiling : at_the_ceiling);
}

class LimitRules {
 public:
  LimitRules(const KernelEvidence& evidence, const DeviceInfo& device)
      : evidence_(evidence), traffic_(evidence.traffic), device_(device) {}

  struct Verdict {
    Limit limit;
    const AccessPattern* blamed = nullptr;
  };

  [[nodiscard]] Verdict verdict() const {
    if (!needs_ceiling(evidence_))
      return {Limit::launch_cost};
    if (!evidence_.ceiling)
      return {Limit::unknown};
    if (is_near_ceiling(evidence_))
      return {evidence_.is_cached ? Limit::cache : Limit::memory};
    if (traffic_.has_images || has_contended_atomics() ||
        std::ranges::any_of(traffic_.accesses, &AccessPattern::is_thin))
      return {Limit::unknown};
    const AccessPattern* wasteful = most_wasteful();
    const AccessPattern* scattered = most_scattered();
    const bool has_poor_access = wasteful != nullptr || scattered != nullptr;
    if (has_few_work_items(has_poor_access))
      return {Limit::few_work_items};
    // Poor accesses are no fault while the device is busy computing.
    const bool computes = arithmetic_share() >= 1;
    if (wasteful != nullptr &&
        (!computes || time_of(traffic_.bytes.fetched.real()) >= evidence_.time * at_the_ceiling))
      return {Limit::wasted_fetches, wasteful};
    if (evidence_.plain_time >= evidence_.time * little_better)
      return {Limit::residency};
    if (scattered != nullptr && !computes)
      return {Limit::scattered_requests, scattered};
    const bool is_arithmetic = share_of_ceiling(evidence_) < far_below_the_ceiling &&
                               arithmetic_share() >= (has_poor_access ? 1.5 : 0.4);
    return {is_arithmetic ? Limit::not_memory : Limit::unknown};
  }

  [[nodiscard]] Remedy remedy_for(const Verdict& found) const {
    const AccessPattern& access = *found.blamed;
    if (found.limit == Limit::wasted_fetches) {
      if (access.is_indexed && access.step[0] > largest_record)
        return Remedy::sort_indices;
      return is_often_skipped(access) ? Remedy::group_work : Remedy::pack;
    }
    std::optional<Remedy> across;
    for (std::size_t dimension = 1; dimension < access.step.size(); ++dimension) {
      if (!is_short_step(access, access.step.at(dimension)) || is_short_step(access, access.step[0]))
        continue;
      const double against = total([&](const AccessPattern& other) {
        return other.step.at(dimension) > largest_record ? executions_of(other) : 0;
      });
      if (against < executions_of(access) / 4)
        return Remedy::swap_dimensions;
      across = Remedy::tile;
    }
    if (across && !access.is_indexed)
      return *across;
    if (!is_cpu() && walks_a_run(access))
      return Remedy::stride_loop;
    if (access.is_indexed)
      return Remedy::sort_indices;
    if (is_cpu() && access.has_next_round >= long_loop)
      return Remedy::own_runs;
    return access.step[0] && access.step[0] <= largest_record ? Remedy::pack : Remedy::neighbours;
  }

  // Our kernel is not the best possible, and is measured with noise. In a cache, or on a CPU, where a store
  // first fetches its line, to write what has just been read may cost next to nothing.
  [[nodiscard]] double most_gain() const {
    const Ceiling& ceiling = evidence_.ceiling.value();
    const double margin = is_cpu() ? 2 : ceiling.is_cached ? 1.3 : 1.1;
    const Gbps most = std::max(ceiling.bandwidth * margin, device_.pin_bandwidth.value_or(Gbps{}));
    const ByteCount& bytes = traffic_.bytes;
    return most / ((is_cpu() || ceiling.is_cached ? bytes.distinct : bytes.moved) / evidence_.time);
  }

  [[nodiscard]] bool is_cpu() const { return device_.kind == DeviceKind::cpu; }

 private:
  using Weight = std::function<double(const AccessPattern&)>;

  [[nodiscard]] double total(const Weight& weight) const {
    double sum = 0;
    for (const AccessPattern& access : traffic_.accesses)
      sum += weight(access);
    return sum;
  }

  // Of those that are as good as equal, the first, so that the sample does not choose.
  [[nodiscard]] const AccessPattern* heaviest(const Weight& weight) const {
    const AccessPattern* found = nullptr;
    for (const AccessPattern& access : traffic_.accesses)
      if (weight(access) > (found != nullptr ? weight(*found) * 1.05 : 0))
        found = &access;
    return found;
  }

  // At the ceiling.
  [[nodiscard]] Seconds time_of(double bytes) const {
    return Seconds{bytes / evidence_.ceiling.value().bandwidth.value / 1e9};
  }

  [[nodiscard]] bool could_explain_the_time(double scattered_bytes) const {
    return time_of(scattered_bytes) * slowest_sectors >= evidence_.time / 2;
  }

  // What its operators would take, one a cycle in each lane, over its time. A compiler fuses and drops many,
  // so a kernel that only computes comes to about 2.5 on a GPU.
  [[nodiscard]] double arithmetic_share() const {
    if (traffic_.operations < traffic_.bytes.moved.real() * operations_of_a_streaming_byte)
      return 0;
    const double lanes = device_.compute_units.real() * (is_cpu() ? 1 : 128);
    const double hertz = std::max(device_.clock.value_or(Megahertz{}), Megahertz{1000}).real() * 1e6;
    return Seconds{traffic_.operations / lanes / hertz} / evidence_.time;
  }

  [[nodiscard]] bool has_contended_atomics() const {
    const double atomics = total([](const AccessPattern& access) {
      const bool is_contended =
          executions_of(access) * access.size.real() > access.of_array.distinct.real() * 8;
      return access.kind == RequestKind::atomic && is_contended ? executions_of(access) : 0;
    });
    return contended_atomic * atomics * (is_cpu() ? 20 : 1) >= evidence_.time / 4;
  }

  // Where poor accesses cost it more than the launch costs a plain kernel, they come first.
  [[nodiscard]] bool has_few_work_items(bool has_poor_access) const {
    const std::uint64_t units = device_.compute_units.value;
    if (evidence_.groups.value * 2 <= units)
      return true;
    if (!evidence_.plain_time || arithmetic_share() >= 1 ||
        (evidence_.groups * evidence_.group_size).value * 2 > units * work_items_to_fill_a_unit)
      return false;
    const double launchs_cost = *evidence_.plain_time / time_of(traffic_.bytes.moved.real()) * at_the_ceiling;
    const double own_cost = evidence_.time / *evidence_.plain_time;
    return launchs_cost >= 1 / little_better &&
           (launchs_cost >= own_cost || (!has_poor_access && launchs_cost >= 2));
  }

  [[nodiscard]] const AccessPattern* most_wasteful() const {
    const ByteCount& bytes = traffic_.bytes;
    if (bytes.fetched / bytes.moved < wasteful_fetching || !could_explain_the_time(bytes.fetched.real()))
      return nullptr;
    // A CPU's line may be wasted by whole sectors.
    return heaviest([](const AccessPattern& access) {
      const double of_array = (access.of_array.fetched - access.of_array.moved).real() / sector.real();
      return std::min(of_array, std::max(unused_sectors_of(access), sectors_of(access) / 8));
    });
  }

  // Its data lies side by side already, and the gaps are those of work-items that take no part.
  [[nodiscard]] bool is_often_skipped(const AccessPattern& access) const {
    const double fullest = std::ranges::max(traffic_.accesses, {}, &AccessPattern::work_items).work_items;
    return access.step[0] <= access.size && access.work_items * wasteful_fetching <= fullest;
  }

  // A request that is only misaligned, or takes every second word, costs little.
  [[nodiscard]] static bool scatters_on_a_gpu(const AccessPattern& access) {
    const double plain = access.work_items * 4 / sector.real();
    return access.sectors_per_request >= 2 * std::max({access.needed_sectors(), plain, 1.0}) + 1;
  }

  // A CPU runs a work-item to its end or to a barrier, and then the next. It still has the lines of a short
  // loop when that comes.
  [[nodiscard]] bool scatters_on_a_cpu(const AccessPattern& access) const {
    const Bytes far = std::max(largest_record, access.size * 2);
    if (access.has_next_round >= long_loop && !traffic_.has_local_memory)
      return access.round_step > far;
    return access.step[0] > far && !walks_a_run(access);
  }

  [[nodiscard]] const AccessPattern* most_scattered() const {
    const Weight weight = is_cpu() ? executions_of : sectors_of;
    const Weight if_poor = [&](const AccessPattern& access) {
      const bool is_poor = access.of_array.touched > in_the_nearest_cache &&
                           (is_cpu() ? scatters_on_a_cpu(access) : scatters_on_a_gpu(access));
      // A store that fills no sector costs more than such a load, which the nearest cache may serve.
      return !is_poor ? 0 : weight(access) * (access.kind == RequestKind::load ? 1 : 1.1);
    };
    // The nearest cache serves the other fields of a struct faster than memory serves anything.
    const double dear = total([&](const AccessPattern& access) {
      const bool loads_a_field = access.kind == RequestKind::load && access.step[0] &&
                                 access.step[0] < largest_record && !access.is_indexed;
      return if_poor(access) / (loads_a_field ? slowest_sectors : 1);
    });
    return total(if_poor) >= total(weight) * worth_blaming &&
                   could_explain_the_time(dear * (is_cpu() ? device_.cache_line : sector).real())
               ? heaviest(if_poor)
               : nullptr;
  }

  const KernelEvidence& evidence_;
  const LaunchTraffic& traffic_;
  const DeviceInfo& device_;
};

}  // namespace

bool needs_ceiling(const KernelEvidence& evidence) {
  return evidence.time >= hardly_more_than_a_launch;
}

bool needs_plain_time(const KernelEvidence& evidence, const DeviceInfo& device) {
  return device.kind != DeviceKind::cpu && evidence.ceiling && !is_near_ceiling(evidence);
}

DiagnosedLaunch diagnose(const KernelEvidence& evidence, const DeviceInfo& device) {
  const LimitRules rules{evidence, device};
  const auto verdict = rules.verdict();
  const LaunchTraffic& traffic = evidence.traffic;
  DiagnosedLaunch result{{verdict.limit, traffic.bytes.moved / evidence.time, traffic.bytes.fetched},
                         traffic.bytes.moved,
                         {traffic.accesses.begin(), traffic.accesses.end()}};
  Diagnosis& found = result.diagnosis;
  if (evidence.ceiling) {
    found.ceiling = evidence.ceiling->bandwidth;
    found.ceiling_kernel = evidence.ceiling->kernel;
  }
  if (found.blames_an_access() || found.limit == Limit::few_work_items || found.limit == Limit::residency)
    found.most_gain = rules.most_gain();
  if (const AccessPattern* access = verdict.blamed) {
    found.blamed_file = access->file;
    found.blamed_line = access->line;
    found.blamed_kind = access->kind;
    found.blamed_array = access->array;
    found.remedy = rules.remedy_for(verdict);
    result.blamed_array = access->of_array.touched;
    if (!rules.is_cpu()) {
      found.blamed_sectors = access->sectors_per_request;
      found.needed_sectors = access->needed_sectors();
    }
  }
  return result;
}

}  // namespace clsweep
