#include "analysis/findings/patterns.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace clsweep {
namespace {

// A doubled stride takes up to twice the time while it doubles what is fetched. After that it takes only a
// little more, for the memory's pages and the translation of addresses: 7 to 14% on an H100 and an H200.
constexpr double clear_growth = 1.5;
constexpr double slight_growth = 1.25;
constexpr double most_noise = 0.15;  // Less than lies between those two.

WorkKey job_in_order(const WorkKey& work) {
  WorkKey job = job_at_its_size(work);
  job.kernel = is_indexed(work) ? "copy" : work.kernel;
  job.stride = Stride{1};
  job.offset = Elements{0};
  return job;
}

// `peaks` are by stride, of one kernel on one size of array.
std::optional<FetchBlock> block_shown_by(const std::map<Stride, Pick>& peaks) {
  const auto growth_to = [&](Stride stride) -> std::optional<double> {
    if (!peaks.contains(stride) || !peaks.contains(stride / 2))
      return std::nullopt;
    return peaks.at(stride / 2).point.bandwidth / peaks.at(stride).point.bandwidth;
  };
  for (const auto& [stride, peak] : peaks) {
    // One step alone may be the loss of wide loads, where instructions set the pace and not the memory.
    const bool has_grown = std::has_single_bit(stride.value) && growth_to(stride) >= clear_growth &&
                           growth_to(stride / 2) > slight_growth;
    const bool stops =
        growth_to(stride * 2).value_or(clear_growth) <= slight_growth && growth_to(stride * 4) < clear_growth;
    if (const auto type = from_name<ElementType>(peak.series->work.type); type && has_grown && stops)
      return FetchBlock{size_of(*type) * stride.value, peak.series};
  }
  return std::nullopt;
}

std::optional<FetchBlock> agreed_block(const std::map<WorkKey, SeriesList>& jobs) {
  std::map<WorkKey, std::map<Stride, Pick>> by_job;
  for (const auto& [work, variants] : jobs)
    if (const auto peak = fastest_of(variants, from_memory);
        peak && !is_indexed(work) && work.offset == Elements{0} && noise_at(*peak).margin() <= most_noise &&
        peak->series->completion == Completion::finished)
      by_job[job_in_order(work)].emplace(work.stride, *peak);
  std::optional<FetchBlock> agreed;
  for (const auto& [job, peaks] : by_job) {
    const auto block = block_shown_by(peaks);
    if (agreed && block && block->size != agreed->size)
      return std::nullopt;
    agreed = agreed ? agreed : block;
  }
  return agreed;
}

}  // namespace

std::optional<Share> PatternCost::share_of_in_order() const {
  if (!in_order || is_not_memory(in_order->point.flags) != is_not_memory(headline.fastest.point.flags))
    return std::nullopt;
  return Share{headline.fastest.point.bandwidth / in_order->point.bandwidth};
}

Patterns patterns_of(SeriesSpan series) {
  Patterns patterns;
  if (std::ranges::none_of(series, has_pattern, &Series::work))
    return patterns;
  auto jobs = by_work(list_of(series), job_at_its_size);
  for (const Headline& headline : headlines_of(series))
    if (has_pattern(headline.job))
      patterns.costs.push_back({headline, fastest_of(jobs[job_in_order(headline.fastest.series->work)])});
  patterns.block = agreed_block(jobs);
  return patterns;
}

}  // namespace clsweep
