#include "kernel/check/request_sample.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <span>
#include <utility>

namespace clsweep {
namespace {

// These numbers are those of cl/observe.cl.
constexpr std::size_t sample_levels = 28;
constexpr std::size_t sample_header_words = 32;
constexpr std::size_t widest_sub_group = 64;
constexpr std::size_t next_round_mark = widest_sub_group + 3;  // Those below it are dimensions.

// A site's sample then has from as many whole requests to twice as many.
constexpr std::uint64_t requests_a_level = 256;
constexpr std::uint64_t fewest_to_judge = 16;
constexpr std::uint64_t sub_groups_that_report_work = 4096;
constexpr Bytes largest_sample = MiB * 128;

struct SampleRecord {
  cl_ulong request;
  cl_ulong place;

  [[nodiscard]] std::uint64_t offset() const { return place & ((1ULL << 48) - 1); }
  [[nodiscard]] std::size_t array() const { return place >> 48 & 0xFF; }
  [[nodiscard]] std::size_t lane() const { return place >> 56; }
  // No two arrays share a sector.
  [[nodiscard]] std::uint64_t address() const { return place & ((1ULL << 56) - 1); }
};

// The compiler chooses it for each kernel on Intel's GPUs, whose driver may name the width of two at once.
std::uint64_t sub_group_width(const Context& context, const cl::Kernel& entry) {
  const std::uint64_t width =
      entry.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(context.device);
  const std::uint64_t widest = context.info.vendor == Vendor::intel ? 32 : widest_sub_group;
  return context.info.kind != DeviceKind::cpu && std::has_single_bit(width) && width >= 4 && width <= widest
             ? width
             : 32;
}

// Adds up the sampled requests of one site. They are the source's: a compiler that unrolls a loop of unequal
// lengths makes more requests, of fewer sectors each.
class RequestTally {
 public:
  RequestTally(Bytes size, cl_ulong parts) : size_(size.value), parts_(parts) {}

  // The records of one hash, each work-item's in the order of its accesses.
  void add(std::span<const SampleRecord> records) {
    std::array<const SampleRecord*, next_round_mark + 1> first{};
    std::array<std::size_t, widest_sub_group> visits{};
    std::vector<std::vector<std::uint64_t>> requests;  // Only a loop of `goto` makes more than one.
    for (const SampleRecord& record : records) {
      if (first.at(record.lane()) == nullptr)
        first.at(record.lane()) = &record;
      if (record.lane() >= widest_sub_group)
        continue;
      const std::size_t visit = visits.at(record.lane())++;
      requests.resize(std::max(requests.size(), visit + 1));
      requests[visit].push_back(record.address());
    }
    for (std::vector<std::uint64_t>& addresses : requests)
      add_request(addresses);
    if (first[0] == nullptr)
      return;
    ++with_first_lane_;
    const std::array others{first[1], first[widest_sub_group + 1], first[widest_sub_group + 2],
                            first[next_round_mark]};
    for (std::size_t i = 0; i < others.size(); ++i)
      if (const SampleRecord* other = others.at(i); other != nullptr && other->array() == first[0]->array())
        steps_.at(i).push_back(std::max(other->offset(), first[0]->offset()) -
                               std::min(other->offset(), first[0]->offset()));
  }

  // The sample is one in 2^level.
  SiteRequests result(std::size_t level) {
    SiteRequests site;
    AccessPattern& pattern = site.pattern;
    pattern.requests = requests_ << level;
    pattern.bytes = Bytes{bytes_ << level};
    pattern.is_thin = level > 0 && requests_ < fewest_to_judge;
    if (requests_ == 0)
      return site;
    const auto mean = [&](std::uint64_t sum) {
      return static_cast<double>(sum) / static_cast<double>(requests_);
    };
    pattern.sectors_per_request = mean(sectors_);
    pattern.work_items = mean(work_items_);
    pattern.size = Bytes{size_ * static_cast<std::uint64_t>(std::popcount(parts_))};
    pattern.step = {median_step(0), median_step(1), median_step(2)};
    pattern.round_step = median_step(3);
    pattern.has_next_round =
        Share{static_cast<double>(steps_[3].size()) / std::max(1.0, static_cast<double>(with_first_lane_))};
    site.array = std::ranges::max_element(by_array_, {}, [](const auto& one) { return one.second; })->first;
    return site;
  }

 private:
  void add_request(std::vector<std::uint64_t>& addresses) {
    ++requests_;
    work_items_ += addresses.size();
    ++by_array_[addresses.front() >> 48];
    std::vector<std::uint64_t> starts;
    for (const std::uint64_t address : addresses)
      for (std::uint64_t part = 0; parts_ >> part != 0; ++part)
        if ((parts_ >> part & 1) != 0)
          starts.push_back(address + part * size_);
    std::sort(starts.begin(), starts.end());
    std::uint64_t counted_to = 0;
    for (const std::uint64_t start : starts) {
      const std::uint64_t end = start + size_;
      bytes_ += end - std::max(start, counted_to);
      sectors_ +=
          divide_up(end, sector.value) - std::max(start / sector.value, divide_up(counted_to, sector.value));
      counted_to = end;
    }
  }

  std::optional<Bytes> median_step(std::size_t direction) {
    std::vector<std::uint64_t>& steps = steps_.at(direction);
    std::sort(steps.begin(), steps.end());
    return steps.empty() ? std::nullopt : std::optional{Bytes{steps[steps.size() / 2]}};
  }

  std::uint64_t size_;  // Of each part: a work-item may take only some lanes of a vector.
  cl_ulong parts_;
  std::uint64_t requests_ = 0;
  std::uint64_t work_items_ = 0;
  std::uint64_t sectors_ = 0;
  std::uint64_t bytes_ = 0;
  std::uint64_t with_first_lane_ = 0;
  std::map<std::size_t, std::uint64_t> by_array_;
  std::array<std::vector<std::uint64_t>, 4> steps_;  // In each dimension, and to the next round.
};

}  // namespace

RequestSample::RequestSample(const Context& context, const BoundKernel& original, std::size_t sites)
    : context_(context),
      sites_(sites),
      width_(sub_group_width(context, original.entry)),
      room_(std::clamp<std::uint64_t>(std::min(largest_sample, context.info.max_buffer / 2).value /
                                          (sizeof(SampleRecord) * sample_levels * (sites + 1)),
                                      1, requests_a_level * width_)),
      work_level_(static_cast<std::uint64_t>(
          std::bit_width(original.point.groups.value * divide_up(original.point.group_size.value, width_) /
                         sub_groups_that_report_work))),
      buffer_(context.context, CL_MEM_READ_WRITE,
              sizeof(cl_ulong) * sample_header_words * (sites + 1) +
                  sizeof(SampleRecord) * sites * sample_levels * room_) {}

std::array<cl_ulong, 4> RequestSample::plan() const {
  return {room_, sites_, static_cast<cl_ulong>(std::countr_zero(width_)), work_level_};
}

void RequestSample::clear() const {
  context_.queue.enqueueFillBuffer(buffer_, cl_ulong{0}, 0,
                                   sizeof(cl_ulong) * sample_header_words * (sites_ + 1));
}

SampledRequests RequestSample::read() const {
  std::vector<cl_ulong> headers(sample_header_words * (sites_ + 1));
  context_.queue.enqueueReadBuffer(buffer_, CL_TRUE, 0, headers.size() * sizeof(cl_ulong), headers.data());
  SampledRequests all{
      {},
      std::ldexp(static_cast<double>(headers[sample_header_words * sites_]), static_cast<int>(work_level_))};
  for (std::size_t site = 0; site < sites_; ++site)
    all.sites.push_back(read_site(site, &headers[sample_header_words * site]));
  return all;
}

// A level that ran out of room lacks the later requests, so only those above all such are taken.
SiteRequests RequestSample::read_site(std::size_t site, const cl_ulong* header) const {
  std::vector<SampleRecord> records;
  std::size_t level = sample_levels;
  while (level > 0 && header[level - 1] <= room_) {
    const std::size_t count = header[--level];
    records.resize(records.size() + count);
    if (count > 0)
      context_.queue.enqueueReadBuffer(buffer_, CL_TRUE,
                                       sizeof(cl_ulong) * sample_header_words * (sites_ + 1) +
                                           sizeof(SampleRecord) * (site * sample_levels + level) * room_,
                                       sizeof(SampleRecord) * count, &records[records.size() - count]);
  }
  std::map<cl_ulong, std::vector<SampleRecord>> by_request;
  for (const SampleRecord& record : records)
    by_request[record.request].push_back(record);
  RequestTally tally{Bytes{header[sample_levels]}, header[sample_levels + 1]};
  for (const auto& [request, its_records] : by_request)
    tally.add(its_records);
  SiteRequests found = tally.result(level);
  if (found.pattern.is_thin && !found.array)
    found.pattern = {.is_thin = true};
  return found;
}

}  // namespace clsweep
