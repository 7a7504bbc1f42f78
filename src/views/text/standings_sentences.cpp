#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "analysis/findings/contrast.hpp"
#include "views/figures/sweep_views.hpp"
#include "views/text/standings.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_contests_told = 3;

using Field = std::vector<const Series*>;

std::string names_in(const Field& field, const Labels& labels) {
  return listed(texts_of(field, [&](const Series* one) { return labels.device(one->source); }));
}

template <class Holds>
Field those_of(Field field, const Holds& holds) {
  std::erase_if(field, [&](const Series* one) { return !holds(*one); });
  return field;
}

Gbps top_of(const Series* one) {
  return one->found.peak.bandwidth;
}

// Its true peak may lie beyond what was measured.
bool may_go_higher(const Series& one) {
  return !one.found.has_shape || one.found.verdict == Verdict::still_rising ||
         one.completion == Completion::unfinished;
}

std::string peak_sentence(Field field, const Labels& labels) {
  std::ranges::stable_sort(field, std::greater{}, top_of);
  const Series& best = *field.front();
  const Field level = those_of(field, [&](const Series& one) {
    const double luck = std::exp(best.found.noise.luck_of_peak());
    return top_of(&best) / top_of(&one) <= std::max(1 + level_within(best, one).value, luck);
  });
  const bool noisy = !best.found.noise.is_slight() || !field[1]->found.noise.is_slight();
  std::string text;
  if (level.size() > 1) {
    text = fmt::format("the peaks of {} are {}, at {} GB/s", names_in(level, labels),
                       top_of(&best) / top_of(level.back()) > 1.03 ? "too noisy to rank" : "a tie",
                       listed(texts_of(level, [](const Series* one) { return gbps_text(top_of(one)); })));
  } else {
    const double ratio = top_of(&best) / top_of(field[1]);
    text = fmt::format(
        "{} has the {} peak, {} GB/s, {}{:.{}f} times the {} of {}{}", labels.device(best.source),
        field.size() > 2 ? "highest" : "higher", gbps_text(top_of(&best)), noisy ? "about " : "", ratio,
        ratio >= 10 ? 0
        : noisy     ? 1
                    : 2,
        gbps_text(top_of(field[1])), field.size() > 2 ? "the next, " : "", labels.device(field[1]->source));
  }
  if (const Field open = those_of(field, may_go_higher); !open.empty())
    text += fmt::format("; {} may go higher than was measured",
                        open.size() == field.size() ? "each" : names_in(open, labels));
  return text + ".";
}

// A series needs more than `above`, and at most `at_most`.
struct NeedBounds {
  const Series* series;
  std::uint64_t above = 0;
  std::uint64_t at_most = UINT64_MAX;
  bool exact = false;
};

NeedBounds need_bounds(const Series& one, LaunchCount launch_count) {
  const bool by_groups = launch_count == LaunchCount::workgroups;
  const auto count = [&](const Need& need) {
    return count_of(by_groups ? need.fewest_groups.value() : need.fewest_work_items, launch_count);
  };
  const auto& range = one.found.knee_range;
  const std::uint64_t least = count(range ? range->from : one.found.knee);
  NeedBounds bounds{&one};
  for (const Measured& point : by_groups ? best_by_groups(one.points) : best_by_work_items(one.points))
    if (count_of(point, launch_count) < least)
      bounds.above = count_of(point, launch_count);
  if (!may_go_higher(one) && (!range || range->to))
    bounds.at_most = count(range ? *range->to : one.found.knee);
  bounds.exact = bounds.at_most == least;
  return bounds;
}

// One needs fewer only if each other was seen to fall short with as many.
std::string need_clause(const Field& field, LaunchCount launch_count, const Labels& labels) {
  const std::string_view unit = launch_count == LaunchCount::workgroups ? "workgroups" : "work-items";
  std::vector<NeedBounds> needs;
  for (const Series* one : field)
    needs.push_back(need_bounds(*one, launch_count));
  std::ranges::stable_sort(needs, {}, &NeedBounds::at_most);
  const NeedBounds& least = needs.front();
  Field close;
  bool equal = true;
  for (const NeedBounds& need : needs) {
    if (need.above >= least.at_most)
      continue;
    close.push_back(need.series);
    equal = equal && need.exact && need.at_most == least.at_most;
  }
  if (close.size() == 1)
    return fmt::format(
        "{} needs {} {} ({}{}{})", names_in(close, labels), field.size() > 2 ? "the fewest" : "fewer", unit,
        least.exact ? "" : "at most ", with_commas(least.at_most),
        field.size() == 2 && needs[1].exact ? " against " + with_commas(needs[1].at_most) : "");
  if (equal && close.size() == field.size())
    return fmt::format("they tie in {} ({})", unit, with_commas(least.at_most));
  if (equal)
    return fmt::format("{} tie for the fewest {} ({})", names_in(close, labels), unit,
                       with_commas(least.at_most));
  return fmt::format("the data cannot tell which{} needs {} {}",
                     close.size() == field.size() ? "" : " of " + names_in(close, labels),
                     close.size() > 2 ? "the fewest" : "fewer", unit);
}

std::string need_sentence(const Field& field, const Labels& labels) {
  std::vector<std::string> clauses;
  // A tool that holds the count of groups fixed says nothing of how few would do.
  if (std::ranges::all_of(
          field, [](const Series* one) { return has_curves_by_size(*one) && one->found.knee.fewest_groups; }))
    clauses.push_back(need_clause(field, LaunchCount::workgroups, labels));
  clauses.push_back(need_clause(field, LaunchCount::work_items, labels));
  // Two clauses that differ only in their ends become one.
  if (const std::size_t unit = clauses.front().rfind("workgroups");
      clauses.size() == 2 && clauses[1].starts_with(clauses[0].substr(0, unit)))
    clauses = {fmt::format("{} {} {}", clauses[0], clauses[0].ends_with(')') ? "and" : "or",
                           clauses[1].substr(unit))};
  return fmt::format("For {} of each one's own peak, {}.", percent_text(field.front()->found.threshold),
                     join(clauses, "; "));
}

std::string lead_sentence(const Field& field, const Labels& labels) {
  std::uint64_t last_knee = 0;
  for (const Series* one : field)
    last_knee = std::max(last_knee, one->found.knee.fewest_work_items.launch.work_items.value);
  const Contrast contrast = contrast_of(field, LaunchCount::work_items, last_knee);
  const std::vector<Stretch>& stretches = contrast.stretches;
  if (stretches.empty())
    return "";
  const bool noisy =
      std::ranges::any_of(field, [](const Series* one) { return !one->found.noise.is_slight(); });
  // Of many stretches, those of one leader and the ties between them become one.
  struct Run : Stretch {
    bool with_ties = false;
  };
  std::vector<Run> runs;
  for (const Stretch& stretch : stretches) {
    if (stretches.size() > 3 && runs.size() > 1 && runs.back().leader == nullptr &&
        runs.end()[-2].leader == stretch.leader) {
      runs.pop_back();
      runs.back() = {{runs.back().from, stretch.to, stretch.leader, std::max(runs.back().most, stretch.most)},
                     true};
    } else {
      runs.push_back({stretch});
    }
  }
  std::vector<std::string> clauses = texts_of(runs, [&](const Run& run) {
    const std::string counts = run.from == run.to
                                   ? "at " + with_commas(run.from)
                                   : fmt::format("from {} to {}", with_commas(run.from), with_commas(run.to));
    if (run.leader == nullptr)
      return fmt::format("{} {}",
                         noisy               ? "none clearly leads"
                         : field.size() == 2 ? "they tie"
                                             : "the fastest two tie",
                         counts);
    return fmt::format("{} leads {}{} ({}{:.{}f} times{})", labels.device(run.leader->source),
                       run.with_ties ? "or ties " : "", counts, run.from == run.to ? "" : "up to ", run.most,
                       noisy && run.most >= 1.15 ? 1 : 2, field.size() > 2 ? " the next" : "");
  });
  if (clauses.size() > 4)
    clauses = {clauses.front(), "then the lead varies", clauses.back()};
  return fmt::format(" At equal work-items{}, {}.", contrast.interpolated ? " (interpolated)" : "",
                     join(clauses, "; "));
}

// What is not alike after all.
std::string contest_title(const Contest& contest, const Labels& labels) {
  const auto differ = [&](auto part) {
    return std::ranges::any_of(contest.field, [&](const Series* one) {
      return part(one->work) != part(contest.field.front()->work);
    });
  };
  std::vector<std::string> parts;
  if (differ([](const WorkKey& work) { return work.layout; }))
    parts.emplace_back("layout");
  if (differ([](const WorkKey& work) { return work.method; }))
    parts.emplace_back("method");
  if (differ([](const WorkKey& work) { return work.array; }))
    parts.emplace_back("array size");
  const std::string work = Labels{{}, {}}.work(contest.work);
  if (differ([](const WorkKey& key) { return std::pair{key.type, key.width}; }))
    return work + " (if alike: not every file gives its variant)";
  return parts.empty() ? labels.work(contest.field.front()->work)
                       : fmt::format("{} (with unequal {})", work, listed(parts));
}

}  // namespace

std::vector<std::string> standings_sentences(SeriesSpan series) {
  const Labels labels{series};
  std::vector<Contest> contests = contests_of(series);
  std::set<DeviceKey> unmatched;
  for (Contest& contest : contests) {
    std::erase_if(contest.field, [](const Series* one) { return one->kind == SeriesKind::trail; });
    for (const Series* one : contest.field)
      unmatched.insert(one->source);
    std::erase_if(contest.field, [](const Series* one) { return is_not_memory(one->found.peak.flags); });
  }
  std::erase_if(contests, [](const Contest& contest) { return contest.field.size() < 2; });
  for (const Contest& contest : contests)
    for (const Series* one : contest.field)
      unmatched.erase(one->source);

  // First those that bring in most devices, then a kernel's fastest variant; each kernel once.
  std::set<DeviceKey> devices_told;
  std::set<std::string> kernels_told;
  const auto news = [&](const Contest& contest) {
    return std::tuple{
        std::ranges::count_if(contest.field,
                              [&](const Series* one) { return !devices_told.contains(one->source); }),
        !kernels_told.contains(contest.work.kernel), contest.field.size(),
        std::ranges::count_if(contest.field, [](const Series* one) { return one->found.has_shape; }),
        top_of(std::ranges::max(contest.field, {}, top_of))};
  };
  std::vector<std::string> sentences;
  while (!contests.empty() && sentences.size() < most_contests_told) {
    const auto next = std::ranges::max_element(contests, {}, news);
    if (std::get<0>(news(*next)) == 0 && !std::get<1>(news(*next)))
      break;
    sentences.push_back(
        fmt::format("{}: {}", contest_title(*next, labels), peak_sentence(next->field, labels)));
    if (std::ranges::any_of(next->field, [](const Series* one) { return one->found.has_shape; }))
      sentences.back() += " " + need_sentence(next->field, labels) + lead_sentence(next->field, labels);
    for (const Series* one : next->field)
      devices_told.insert(one->source);
    kernels_told.insert(next->work.kernel);
    contests.erase(next);
  }
  std::ranges::sort(sentences);
  if (!unmatched.empty())
    sentences.push_back(fmt::format(
        "Not compared, since no other device has figures from memory for the same kernel and variant: {}.",
        listed(texts_of(unmatched, [&](const DeviceKey& key) { return labels.device(key); }))));
  return sentences;
}

}  // namespace clsweep
