#include "studies/program/time_bins.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace clsweep::capture {
namespace {

void add_part(TimeByActivity& sum, const TimeByActivity& more, double part) {
  for (const Activity activity : values_of<Activity>())
    sum[activity] += more[activity] * part;
}

}  // namespace

template <class Visit>
void TimeBins::each_bin(Instant start, Instant end, const Visit& visit) {
  for (; end > width_ * std::ssize(bins_); width_ *= 2) {
    std::vector<TimeByActivity> wider(bins_.size());
    for (std::size_t i = 0; i < bins_.size(); ++i)
      add_part(wider[i / 2], bins_[i], 1);
    bins_ = std::move(wider);
  }
  while (start < end) {
    const Instant bin = start / width_;
    const Instant next = std::min(end, (bin + 1) * width_);
    visit(bins_[static_cast<std::size_t>(bin)], seconds_of(next - start));
    start = next;
  }
}

void TimeBins::add(Instant start, Instant end, Activity activity) {
  each_bin(start, end, [&](TimeByActivity& bin, Seconds time) { bin[activity] += time; });
}

void TimeBins::correct(Instant start, Instant end, Activity activity) {
  each_bin(start, end, [&](TimeByActivity& bin, Seconds time) {
    const auto below = std::span{bin.values}.subspan(static_cast<std::size_t>(activity) + 1);
    const Seconds there = std::accumulate(below.begin(), below.end(), Seconds{});
    const double part = there > time ? time / there : 1;
    bin[activity] += there * part;
    for (Seconds& other : below)
      other *= 1 - part;
  });
}

std::vector<TimeByActivity> TimeBins::slices(std::size_t count, Instant end) const {
  std::vector<TimeByActivity> slices(count);
  const auto edge = [&](std::size_t slice) {
    return end * static_cast<Instant>(slice) / static_cast<Instant>(count);
  };
  for (std::size_t slice = 0; slice < count; ++slice)
    for (Instant from = edge(slice) / width_ * width_; from < edge(slice + 1); from += width_) {
      const Instant to = std::min(from + width_, end);
      const Instant shared = std::min(to, edge(slice + 1)) - std::max(from, edge(slice));
      add_part(slices[slice], bins_.at(static_cast<std::size_t>(from / width_)),
               seconds_of(shared) / seconds_of(to - from));
    }
  return slices;
}

}  // namespace clsweep::capture
