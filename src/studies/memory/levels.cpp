#include "studies/memory/levels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "base/statistics.hpp"
#include "device/vendor.hpp"

namespace clsweep::memory {
namespace {

constexpr double plateau_rise = 1.08;  // The most that latency grows along a plateau.
constexpr double plateau_span = 1.39;  // The least that its footprint does: three points of the default grid.
constexpr double level_step = 1.2;     // Plateaus closer than this are one level on a slope.
// A further cache is many times larger or slower than the one before; the far part of the same one is
// neither.
constexpr double far_part_size = 3;
constexpr double far_part_latency = 2.5;

constexpr double cache_gain = 1.3;        // The least bandwidth of a cache, as a multiple of memory's.
constexpr double bandwidth_spread = 1.2;  // The most that bandwidth varies along a plateau.

struct Plateau {
  std::size_t first;
  std::size_t last;
};

// True latency never falls as the footprint grows, and disturbances add to it. So the low end of each
// interval is taken, a median of three removes lone outliers, and each point is capped by those to its right.
std::vector<double> rising_latencies(std::span<const MemoryRow> rows) {
  std::vector<double> raw;
  for (const MemoryRow& row : rows)
    raw.push_back(row.latency->low.count());
  std::vector<double> smooth = raw;
  for (std::size_t i = raw.size() - 1; i-- > 0;)
    smooth[i] = std::min(i == 0 ? raw[0] : stats::median(std::span{raw}.subspan(i - 1, 3)), smooth[i + 1]);
  return smooth;
}

// The widest flat stretches are taken first, so that a slope cannot claim the edge of a true plateau.
std::vector<Plateau> find_plateaus(std::span<const MemoryRow> rows, std::span<const double> latency) {
  const auto span_of = [&](Plateau part) { return rows[part.last].footprint / rows[part.first].footprint; };
  std::vector<Plateau> found;
  std::vector<Plateau> gaps{{0, rows.size() - 1}};
  while (!gaps.empty()) {
    const Plateau gap = gaps.back();
    gaps.pop_back();
    Plateau best{gap.first, gap.first};
    for (Plateau part = best; part.last <= gap.last; ++part.last) {
      while (latency[part.last] > latency[part.first] * plateau_rise)
        ++part.first;
      if (span_of(part) > span_of(best))
        best = part;
    }
    if (span_of(best) < plateau_span)
      continue;
    found.push_back(best);
    if (best.first > gap.first)
      gaps.push_back({gap.first, best.first - 1});
    if (best.last < gap.last)
      gaps.push_back({best.last + 1, gap.last});
  }
  std::ranges::sort(found, {}, &Plateau::first);
  return found;
}

double height_of(Plateau plateau, std::span<const double> latency) {
  return latency[(plateau.first + plateau.last) / 2];
}

// Empty unless the device's caches are known, and this footprint fits in one.
std::string_view known_cache(const MemoryRow& row) {
  return cache_name(row.architecture, row.footprint);
}

std::vector<Plateau> join_slopes(std::span<const Plateau> plateaus, std::span<const MemoryRow> rows,
                                 std::span<const double> latency) {
  std::vector<Plateau> joined;
  const auto is_known_cache = [&](Plateau plateau) { return !known_cache(rows[plateau.last]).empty(); };
  for (std::size_t i = 0; i < plateaus.size(); ++i) {
    if (i > 0 && height_of(plateaus[i], latency) < height_of(plateaus[i - 1], latency) * level_step &&
        is_known_cache(plateaus[i - 1]) == is_known_cache(plateaus[i]))
      joined.back().last = plateaus[i].last;
    else
      joined.push_back(plateaus[i]);
  }
  return joined;
}

// The median of the most figures that lie close together, if those are enough to make a plateau.
std::optional<Gbps> steady_bandwidth(std::vector<double> rates) {
  std::ranges::sort(rates);
  std::span<const double> most;
  for (auto first = rates.begin(); first != rates.end(); ++first)
    if (const auto end = std::upper_bound(first, rates.end(), *first * bandwidth_spread);
        end - first >= std::ssize(most))
      most = {first, end};
  const bool is_plateau =
      most.size() * 2 > rates.size() || (most.size() >= 3 && most.size() * 3 >= rates.size());
  return is_plateau ? std::optional{Gbps{stats::median(most)}} : std::nullopt;
}

Level level_of(std::span<const MemoryRow> plateau) {
  std::vector<double> latencies;
  std::vector<double> bandwidths;
  // A footprint a little over the last cache still gains bandwidth from it. So does the start of an AMD
  // cache: one work-item has a single die's L2, and a stream has those of all dies.
  const Bytes last = plateau.back().footprint;
  const Bytes helped = !known_cache(plateau.back()).empty() ? last / 4
                       : last > largest_cache               ? largest_cache
                                                            : Bytes{0};
  for (const MemoryRow& row : plateau) {
    latencies.push_back(row.latency->median.count());
    if (row.bandwidth && row.footprint > helped)
      bandwidths.push_back(row.bandwidth->median.value);
  }
  return {.first = plateau.front().footprint,
          .last = plateau.back().footprint,
          .latency = Nanoseconds{stats::median(latencies)},
          .bandwidth = steady_bandwidth(bandwidths)};
}

void name_levels(std::vector<Level>& levels, std::string_view architecture) {
  unsigned caches = 0;
  const Level* before = nullptr;
  for (Level& level : levels) {
    if (!level.capacity) {
      level.kind = level.last > largest_cache ? LevelKind::memory : LevelKind::unknown;
      level.name = name(level.kind);
    } else if (const std::string_view known = cache_name(architecture, level.last); !known.empty()) {
      const bool is_second_part = before != nullptr && before->name.starts_with(known);
      level.kind = is_second_part ? LevelKind::far_cache : LevelKind::cache;
      level.name = fmt::format("{}{}", known, is_second_part ? " far" : "");
      ++caches;
    } else if (caches > 1 && before->kind == LevelKind::cache &&
               *level.capacity / *before->capacity <= far_part_size &&
               level.latency / before->latency <= far_part_latency) {
      level.kind = LevelKind::far_cache;
      level.name = before->name + " far";
    } else {
      level.name = fmt::format("L{}", ++caches);
    }
    before = &level;
  }
}

std::vector<Level> levels_on(std::span<const Plateau> plateaus, std::span<const MemoryRow> rows,
                             std::span<const double> latency) {
  std::vector<Level> levels;
  levels.reserve(plateaus.size());
  for (const Plateau plateau : plateaus)
    levels.push_back(level_of(rows.subspan(plateau.first, plateau.last - plateau.first + 1)));
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const bool is_last = i + 1 == levels.size();
    // The last plateau is a cache only if the curve has clearly left it, and at a size that a cache can have.
    if (is_last &&
        (levels[i].last > largest_cache || latency.back() < latency[plateaus[i].last] * level_step))
      break;
    const double next = is_last ? latency.back() : height_of(plateaus[i + 1], latency);
    const double halfway = std::sqrt(height_of(plateaus[i], latency) * next);
    std::size_t edge = plateaus[i].last;
    while (edge + 1 < rows.size() && latency[edge + 1] < halfway)
      ++edge;
    levels[i].capacity = rows[edge].footprint;
  }
  name_levels(levels, rows.back().architecture);
  return levels;
}

std::vector<Level> find_levels(std::span<const MemoryRow> rows) {
  const std::vector<double> latency = rising_latencies(rows);
  std::vector<Plateau> plateaus = join_slopes(find_plateaus(rows, latency), rows, latency);
  std::vector<Level> levels = levels_on(plateaus, rows, latency);
  if (levels.empty() || levels.back().kind != LevelKind::memory || !levels.back().bandwidth)
    return levels;
  // Latency also steps up where the chain outgrows a TLB. A plateau that streams no faster than memory is
  // memory.
  const Gbps slowest_cache = *levels.back().bandwidth * cache_gain;
  // An MI300's Infinity Cache is there for certain, and is not much faster.
  const auto is_certain = [&](const Level& level) {
    return rows.back().architecture.starts_with("gfx9") &&
           !cache_name(rows.back().architecture, level.last).empty();
  };
  std::size_t memory = levels.size() - 1;
  while (memory > 1 && !is_certain(levels[memory - 1]) && levels[memory - 1].kind == LevelKind::cache &&
         levels[memory - 1].bandwidth && *levels[memory - 1].bandwidth < slowest_cache)
    --memory;
  plateaus[memory].last = plateaus.back().last;
  plateaus.resize(memory + 1);
  return levels_on(plateaus, rows, latency);
}

}  // namespace

std::optional<Nanoseconds> MemoryCurve::memory_latency() const {
  if (levels.empty() || levels.back().kind != LevelKind::memory)
    return std::nullopt;
  return levels.back().latency;
}

std::vector<MemoryCurve> memory_curves(std::span<const MemoryRow> rows) {
  std::vector<MemoryCurve> curves;
  std::map<DeviceKey, std::map<Bytes, const MemoryRow*>> by_device;
  for (const MemoryRow& row : rows) {
    if (!row.latency)
      continue;
    if (!by_device.contains(row.stamp.source()))
      curves.push_back({.source = row.stamp.source()});
    by_device[row.stamp.source()][row.footprint] = &row;
  }
  for (MemoryCurve& curve : curves) {
    for (const auto& [footprint, row] : by_device[curve.source])
      curve.rows.push_back(*row);
    curve.levels = find_levels(curve.rows);
  }
  return curves;
}

}  // namespace clsweep::memory
