#include <algorithm>

#include <fmt/format.h>

#include "render/table.hpp"
#include "views/text/labels.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

// Beyond this many series, only those that changed are listed.
constexpr std::size_t most_unchanged_rows = 24;

Labels comparison_labels(const Comparison& comparison) {
  Labels labels{vector_of(comparison.lost, [](const LostPoint& point) { return &point.row; })};
  for (const SeriesChange& series : comparison.series) {
    labels.add(series.source);
    labels.add(series.work);
  }
  return labels;
}

std::string change_text(Share change) {
  const std::string text = fmt::format("{:+.1f}%", change.value * 100);
  return text == "-0.0%" ? "+0.0%" : text;
}

// The best figure of a series. The headings say GB/s, so a latency has its own unit.
std::string peak_text(const SeriesChange& series, Gbps peak) {
  return series.per_wait ? describe(Seconds{series.per_wait->real() / peak.value / 1e9}) : gbps_text(peak);
}

Table comparison_table(const Comparison& comparison, const Labels& labels) {
  Table table;
  for (const SeriesChange& series : comparison.series)
    if (series.verdict != Change::same || comparison.series.size() <= most_unchanged_rows)
      table.add({{"series", labels.series(series.source, series.work), Align::left},
                 {"points", series.points},
                 {"base peak\nGB/s", peak_text(series, series.base_peak)},
                 {"new peak\nGB/s", peak_text(series, series.new_peak)},
                 {"median\nchange", change_text(series.median_change)},
                 {"worst\npoint", change_text(series.worst.change())},
                 {"verdict", name(series.verdict), Align::left}});
  return table;
}

template <class Count>
std::string span_text(Count least, Count most) {
  return TableCell{CountRange{least.value, most.value}}.text();
}

std::string region_text(const Region& region, std::size_t of_points) {
  const auto& [points, least, most, change] = region;
  if (points == of_points || most.work_items == WorkItems{0})
    return "overall";
  const std::string where = least.groups && most.groups && least.group_size && most.group_size
                                ? fmt::format("{} groups of {}", span_text(*least.groups, *most.groups),
                                              span_text(*least.group_size, *most.group_size))
                                : span_text(least.work_items, most.work_items) + " work-items";
  return fmt::format("at {} ({})", where, counted(points, "point"));
}

// The figures of `memory` and `offload` have no launch.
std::string place_text(const Launch& launch) {
  return launch.work_items == WorkItems{0} ? "" : " at " + launch_text(launch);
}

std::string lost_sentence(const Comparison& comparison, const Labels& labels, bool was_ok) {
  std::vector<std::string> points;
  for (const LostPoint& point : comparison.lost) {
    const Row& row = point.row;
    if (point.was_ok == was_ok)
      points.push_back(fmt::format("{}{} {} {}{}", labels.series(row.source(), row.work()),
                                   place_text(row.launch), row.status == Status::failed ? "has" : "is",
                                   name(row.status),
                                   row.note().empty() ? "" : fmt::format(" ({})", clipped(row.note()))));
  }
  if (points.empty())
    return "";
  return fmt::format("{} {}: {}.", counted(points.size(), "point"),
                     was_ok ? "no longer ok" : "wrong or failed, with no figure in the baseline",
                     listed(points));
}

std::vector<std::string> comparison_sentences(const Comparison& comparison, const Labels& labels) {
  ByName<Change, std::vector<std::string>> changed;
  std::vector<std::string> knees;
  std::vector<std::string> strays;
  for (const SeriesChange& series : comparison.series) {
    const std::string label = labels.series(series.source, series.work);
    if (series.strays > 0) {
      strays.push_back(
          fmt::format("{} {}{}{}", label, change_text(series.worst.change()), place_text(series.worst.launch),
                      series.strays > 1 ? fmt::format(" (the worst of {})", series.strays) : ""));
    } else if (series.region) {
      changed[series.verdict].push_back(fmt::format("{} {} {}", label, change_text(series.region->change),
                                                    region_text(*series.region, series.points)));
    }
    if (series.knee)
      knees.push_back(fmt::format("{} from {} to {}", label, with_commas(series.knee->base.value),
                                  counted(series.knee->now.value, "work-item")));
  }
  std::vector<std::string> sentences{lost_sentence(comparison, labels, true),
                                     lost_sentence(comparison, labels, false)};
  std::erase(sentences, "");
  say(sentences, "Slower: {}.", changed[Change::slower]);
  say(sentences,
      "A loss that may or may not be noise: {}. Measure again with more --samples on an idle machine, or "
      "raise --tolerance.",
      changed[Change::inconclusive]);
  say(sentences, "Faster: {}.", changed[Change::faster]);
  say(sentences, "The knee moved: {}.", knees);
  say(sentences, "Scattered points beyond the tolerance, taken for noise: {}.", strays);
  const auto same = std::ranges::count(comparison.series, Change::same, &SeriesChange::verdict);
  if (comparison.series.size() > most_unchanged_rows)
    sentences.push_back(counted(static_cast<std::size_t>(same), "series") + " the same, and not listed.");
  say(sentences,
      "Not judged, as the new run has other variants or arrays in their place: {}. Sweep both with the same "
      "options.",
      texts_of(comparison.replaced, work_text));
  const auto from_to = [](const auto& change) {
    return fmt::format("from {} to {}", change.first, change.second);
  };
  say(sentences, "The driver changed: {}.", texts_of(comparison.changed_drivers, from_to));
  say(sentences, "The model changed: {}. 'clsweep analyze' compares models.",
      texts_of(comparison.changed_models, from_to));
  if (comparison.throttled > 0)
    sentences.push_back(fmt::format("The new run was throttled for power or heat at {}.",
                                    counted(comparison.throttled, "point")));
  if (comparison.gate.baseline == Completion::unfinished)
    sentences.emplace_back(
        "A baseline did not finish; complete it with --resume (a program's with --force).");
  if (comparison.gate.new_run == Completion::unfinished)
    sentences.emplace_back(
        "The new run did not finish; complete it with --resume (a program's with --force).");
  if (comparison.covers_too_little())
    sentences.push_back(fmt::format("Fewer than the required {:g}% of the baseline's points were compared.",
                                    comparison.gate.required->value * 100));
  if (comparison.only_in_base + comparison.only_in_new > 0)
    sentences.push_back(
        fmt::format("Not compared: {} only in the baseline, {} only in the new file. Peaks and knees are "
                    "those of the rest.",
                    counted(comparison.only_in_base, "point"), with_commas(comparison.only_in_new)));
  if (!comparison.noise_known && !comparison.series.empty())
    sentences.emplace_back("The files give no intervals, so the tolerance alone has judged.");
  return sentences;
}

std::string comparison_headline(const Comparison& comparison) {
  const auto not_ok = static_cast<std::size_t>(std::ranges::count_if(comparison.lost, fails_gate));
  std::string verdict = "PASS: " + std::string{name(comparison.verdict)};
  if (is_regression(comparison))
    verdict = comparison.verdict == Change::slower ? "FAIL: slower"
                                                   : "FAIL: " + counted(not_ok, "point") + " not ok";
  else if (comparison.verdict == Change::inconclusive)
    verdict = "UNDECIDED: inconclusive";
  return fmt::format("{} (compared {} of {} in {}, tolerance {:g}%)", verdict,
                     with_commas(comparison.compared), counted(comparison.baseline_points(), "point"),
                     counted(comparison.series.size(), "series"), comparison.gate.tolerance.value * 100);
}

std::string few_values(const std::set<std::string>& values) {
  constexpr std::size_t most = 4;
  auto shown =
      texts_of(values, [](const std::string& value) { return value.empty() ? "empty" : printable(value); });
  shown.resize(std::min(shown.size(), most));
  return join(shown, ", ") + (values.size() > most ? ", ..." : "");
}

}  // namespace

std::string mismatch_text(const NoCommonPoint& mismatch) {
  switch (mismatch.cause) {
    case NoCommonPoint::Cause::new_has_no_figure:
      return "the new file has no ok row, or only unproven ones; 'clsweep analyze' gives the reasons";
    case NoCommonPoint::Cause::baseline_has_no_figure:
      return "the baseline has no ok row, or only unproven ones; 'clsweep analyze' gives the reasons";
    case NoCommonPoint::Cause::no_such_model:
      return "the baseline holds several models, and none of the new file's; give a baseline of one device";
    case NoCommonPoint::Cause::namesakes:
      return "one has a user's kernel, and the other the built-in one of that name; 'clsweep analyze' "
             "compares them";
    case NoCommonPoint::Cause::other_points: break;
  }
  const auto causes = texts_of(mismatch.columns, [](const NoCommonPoint::Column& column) {
    return fmt::format("{} is {} in the baseline and {} in the new file", column.name,
                       few_values(column.base), few_values(column.now));
  });
  return (causes.empty() ? "their workgroup counts, group sizes or variants differ" : join(causes, "; ")) +
         "; sweep both with the same options";
}

std::string comparison_text(const Comparison& comparison) {
  const Labels labels = comparison_labels(comparison);
  const Table table = comparison_table(comparison, labels);
  return (table.rows.empty() ? "" : table_text(table) + "\n") +
         bullets_text(comparison_sentences(comparison, labels)) + wrapped(comparison_headline(comparison));
}

std::string comparison_markdown(const Comparison& comparison) {
  const Labels labels = comparison_labels(comparison);
  const Table table = comparison_table(comparison, labels);
  std::string text = fmt::format("### Bandwidth: {}\n\n", markdown_text(comparison_headline(comparison)));
  if (!table.rows.empty())
    text += markdown_table(table) + "\n";
  for (const std::string& sentence : comparison_sentences(comparison, labels))
    text += fmt::format("- {}\n", markdown_text(sentence));
  return text;
}

}  // namespace clsweep
