#include "views/text/diagnosis.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>

namespace clsweep {
namespace {

// 4, 4.5, 32
std::string tenths_text(double number) {
  return fmt::format("{:g}", std::round(number * (number < 20 ? 10 : 1)) / (number < 20 ? 10 : 1));
}

std::string blamed_text(const Diagnosis& found) {
  const char* what = found.blamed_kind == RequestKind::load    ? "load from"
                     : found.blamed_kind == RequestKind::store ? "store to"
                                                               : "atomic on";
  return printable(fmt::format("{} '{}' at {}:{}", what, found.blamed_array, found.blamed_file,
                               found.blamed_line.value_or(0)));
}

std::string scattering_text(const Diagnosis& found) {
  if (!found.blamed_sectors || !found.needed_sectors)
    return fmt::format("The {} takes another cache line at nearly every step.", blamed_text(found));
  return fmt::format(
      "In the {}, neighbouring work-items touch {} sectors of 32 bytes at once, where {} would hold their "
      "data.",
      blamed_text(found), tenths_text(*found.blamed_sectors),
      tenths_text(std::max(1.0, *found.needed_sectors)));
}

std::string cause_text(const Diagnosis& found, Bytes used) {
  switch (found.limit.value_or(Limit::unknown)) {
    case Limit::unknown: break;
    case Limit::launch_cost: return "The cost of a launch limits it: it is over within microseconds.";
    case Limit::cache: return "Its data may fit in a cache, so this is not the memory's bandwidth.";
    case Limit::memory: return "Memory limits it.";
    case Limit::few_work_items: return "It has too few work-items to keep the device busy.";
    case Limit::wasted_fetches:
      return fmt::format("It fetches {} to use {}, and the {} wastes the most.",
                         describe(found.fetched.value_or(Bytes{})), describe(used), blamed_text(found));
    case Limit::scattered_requests: return scattering_text(found);
    case Limit::residency:
      return "Its work-items keep too few bytes in flight: our own plainest kernel does little better with "
             "this launch.";
    case Limit::not_memory: return "Memory does not limit it: it does much work for each byte.";
  }
  return "";
}

std::string access_remedy_text(const Diagnosis& found) {
  switch (found.remedy.value_or(Remedy::neighbours)) {
    case Remedy::pack:
      return "Pack the data, so that what is used together lies side by side: an array for each field.";
    case Remedy::group_work:
      return "Many work-items skip this access while their neighbours make it. Order the work so that "
             "neighbours take the same branches and loop equally long.";
    case Remedy::swap_dimensions:
      return "Swap the dimensions, so that get_global_id(0) picks the index that runs along the memory.";
    case Remedy::tile:
      return "Go through a tile in local memory, so that both reading and writing run along the rows.";
    case Remedy::stride_loop:
      return "Stride the loop: let neighbouring work-items take neighbouring elements, and step by their "
             "number.";
    case Remedy::own_runs:
      return "A CPU runs a group's work-items in turn, so let the innermost loop walk along neighbouring "
             "elements.";
    case Remedy::sort_indices:
      return "Its addresses come from memory: sort the indices, or store the data in the order of their "
             "use." +
             (found.pattern ? fmt::format(" With a random order, our own {} gets {} GB/s here.",
                                          found.blamed_kind == RequestKind::load ? "gather" : "scatter",
                                          gbps_text(*found.pattern))
                            : "");
    case Remedy::neighbours: break;
  }
  return "Let neighbouring work-items touch neighbouring elements.";
}

std::string remedy_for(const Diagnosis& found, FasterLaunch launch) {
  switch (found.limit.value_or(Limit::unknown)) {
    case Limit::unknown:
    case Limit::cache: break;
    case Limit::launch_cost: return "Join small launches, or give each more to do.";
    case Limit::memory: return "Only moving fewer bytes will save much time.";
    case Limit::few_work_items:
      return launch == FasterLaunch::advised ? "" : "Share its work among more work-items and groups.";
    case Limit::wasted_fetches:
    case Limit::scattered_requests: return access_remedy_text(found);
    case Limit::residency: return "Use wider loads, such as float4, or give each work-item more of them.";
    case Limit::not_memory: return "Look at its arithmetic, and at any barriers and local memory.";
  }
  return "";
}

}  // namespace

std::string DiagnosisWords::all() const {
  std::vector parts{standing, cause, remedy, bound};
  std::erase(parts, "");
  return join(parts, " ");
}

DiagnosisWords diagnosis_words(const Diagnosis& found, Bytes used, FasterLaunch launch) {
  DiagnosisWords words{"", cause_text(found, used), remedy_for(found, launch), ""};
  if (found.effective && found.ceiling > Gbps{})
    words.standing = fmt::format("It gets {} of the ceiling, the {} GB/s of our own {} on as much data.",
                                 percent_text(Share{*found.effective / *found.ceiling}),
                                 gbps_text(*found.ceiling), printable(found.ceiling_kernel));
  if (const auto gain = found.most_gain)  // Rounded up, as it is a bound.
    words.bound = fmt::format("With the same bytes it can be at most {} times as fast.",
                              tenths_text(*gain < 20 ? std::ceil(*gain * 10) / 10 : std::ceil(*gain)));
  return words;
}

std::string limit_words(Limit limit) {
  std::string words{limit == Limit::unknown ? "" : name(limit)};
  std::ranges::replace(words, '_', ' ');
  return limit == Limit::few_work_items ? "few work-items" : words;
}

}  // namespace clsweep
