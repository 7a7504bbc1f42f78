#include <algorithm>

#include <fmt/format.h>

#include "views/text/standings.hpp"

namespace clsweep {
namespace {

std::string peak_sentence(const PeakRanking& peaks, const Labels& labels) {
  const auto& [outcome, order, highest, is_rough, may_go_higher] = peaks;
  const auto peak = [](const Pick& one) { return gbps_text(one.point.bandwidth); };
  std::string text;
  if (outcome == RankOutcome::winner) {
    const double ratio = order[0].point.bandwidth / order[1].point.bandwidth;
    const int decimals = is_rough ? 1 : 2;
    text = fmt::format("{} has the {} peak, {} GB/s, {}{:.{}f} times the {} of {}{}",
                       labels.device(order[0].series->source), order.size() > 2 ? "highest" : "higher",
                       peak(order[0]), is_rough ? "about " : "", ratio, ratio >= 10 ? 0 : decimals,
                       peak(order[1]), order.size() > 2 ? "the next, " : "",
                       labels.device(order[1].series->source));
  } else {
    text = fmt::format(
        "the peaks of {} are {}, at {} GB/s", labels.devices(vector_of(highest, &Pick::series)),
        outcome == RankOutcome::tie ? "a tie" : "too noisy to rank", listed(texts_of(highest, peak)));
  }
  if (!may_go_higher.empty())
    text += fmt::format("; {} may go higher than was measured",
                        may_go_higher.size() == order.size() ? "each" : labels.devices(may_go_higher));
  return text + ".";
}

// "A needs fewer"
std::string need_subject(const NeedRanking& need, std::size_t devices, const Labels& labels) {
  const std::string names = labels.devices(need.fewest);
  const bool all = need.fewest.size() == devices;
  if (need.outcome == RankOutcome::winner)
    return names + (devices > 2 ? " needs the fewest" : " needs fewer");
  if (need.outcome == RankOutcome::tie)
    return all ? "they tie in" : names + " tie for the fewest";
  return fmt::format("the data cannot tell which{} needs {}", all ? "" : " of " + names,
                     need.fewest.size() > 2 ? "the fewest" : "fewer");
}

// "workgroups (48 against 56)"
std::string need_object(const NeedRanking& need) {
  if (need.outcome == RankOutcome::unclear)
    return std::string{count_text(need.count)};
  return fmt::format(
      "{} ({}{}{})", count_text(need.count), need.is_exact ? "" : "at most ",
      with_commas(need.at_most.value()),
      need.outcome == RankOutcome::winner && need.against ? " against " + with_commas(*need.against) : "");
}

std::string need_sentence(const Ranking& ranking, const Labels& labels) {
  const std::vector<Headline>& members = ranking.members;
  const NeedRanking& first = ranking.needs.front();
  const NeedRanking& last = ranking.needs.back();
  std::string text =
      fmt::format(" For {} of each one's own peak, {} {}", percent_text(members.front().threshold()),
                  need_subject(first, members.size(), labels), need_object(first));
  if (&first == &last)
    return text + ".";
  if (first.outcome == last.outcome && std::ranges::is_permutation(first.fewest, last.fewest))
    return fmt::format("{} {} {}.", text, last.outcome == RankOutcome::unclear ? "or" : "and",
                       need_object(last));
  return fmt::format("{}; {} {}.", text, need_subject(last, members.size(), labels), need_object(last));
}

std::string lead_sentence(const Ranking& ranking, const Labels& labels) {
  if (!ranking.lead || ranking.lead->contrast.ranges.empty())
    return "";
  const Contrast& contrast = ranking.lead->contrast;
  const std::vector<LeadRange>& ranges = contrast.ranges;
  const SeriesList& members = ranking.lead->peers.members;
  const bool noisy = ranking.lead->is_noisy;
  // Of many ranges, those of one leader and the ties between them become one.
  struct Run : LeadRange {
    bool with_ties = false;
  };
  std::vector<Run> runs;
  for (const LeadRange& range : ranges) {
    if (ranges.size() > 3 && runs.size() > 1 && runs.back().leader == nullptr &&
        runs.end()[-2].leader == range.leader) {
      runs.pop_back();
      runs.back() = {{runs.back().from, range.to, range.leader, std::max(runs.back().most, range.most)},
                     true};
    } else {
      runs.push_back({range});
    }
  }
  std::vector<std::string> clauses = texts_of(runs, [&](const Run& run) {
    const std::string counts =
        (run.from == run.to ? "at " : "from ") + TableCell{CountRange{run.from, run.to}}.text();
    if (run.leader == nullptr)
      return fmt::format("{} {}",
                         noisy                 ? "none clearly leads"
                         : members.size() == 2 ? "they tie"
                                               : "the fastest two tie",
                         counts);
    return fmt::format("{} leads {}{} ({}{:.{}f} times{})", labels.device(run.leader->source),
                       run.with_ties ? "or ties " : "", counts, run.from == run.to ? "" : "up to ", run.most,
                       noisy && run.most >= 1.15 ? 1 : 2, members.size() > 2 ? " the next" : "");
  });
  if (clauses.size() > 4)
    clauses = {clauses.front(), "then the lead varies", clauses.back()};
  return fmt::format("At equal work-items of {}{}{}, {}.", work_text(ranking.lead->peers.work),
                     members.size() < ranking.members.size() ? " on " + labels.devices(members) : "",
                     contrast.interpolated ? " (interpolated)" : "", join(clauses, "; "));
}

std::string ranking_title(const Ranking& ranking) {
  constexpr ByName<Difference, std::string_view> words{{"if alike: not every file gives its variant",
                                                        "only some had a search or a deep variant",
                                                        "with unequal method", "with unequal array size"}};
  const auto caveats = texts_of(ranking.differences, [&](Difference one) { return std::string{words[one]}; });
  return job_title(ranking.job) + (caveats.empty() ? "" : fmt::format(" ({})", join(caveats, "; ")));
}

}  // namespace

std::vector<std::string> standings_sentences(const Standings& standings, const Labels& labels) {
  std::vector<std::string> sentences = texts_of(standings.rankings, [&](const Ranking& ranking) {
    return fmt::format("{}: {}{}", ranking_title(ranking), peak_sentence(ranking.peaks, labels),
                       ranking.needs.empty() ? "" : need_sentence(ranking, labels));
  });
  say(sentences, "Not compared, since no other device has figures from memory for the same kernel: {}.",
      texts_of(standings.not_compared, [&](const DeviceKey& key) { return labels.device(key); }));
  return sentences;
}

std::vector<std::string> lead_sentences(const Standings& standings, const Labels& labels) {
  auto sentences =
      texts_of(standings.rankings, [&](const Ranking& one) { return lead_sentence(one, labels); });
  std::erase(sentences, "");
  return sentences;
}

}  // namespace clsweep
