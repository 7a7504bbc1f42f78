#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "views/text/diagnosis.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_sentences_of_a_kind = 4;

std::string size_text(SizeCurve::Step step) {
  return describe(step->work.array.value());
}

Labels scan_labels(const DeviceFindings& device) {
  return Labels::without_sizes(copies_of(of_kind(device.series, SeriesKind::sweep)));
}

std::string peak_text(const Series& series) {
  return gbps_text(series.peak());
}

std::string remedy_text(const Explanation& found, const Labels& labels) {
  const Series& series = *found.series;
  const auto in_flight = bytes_in_flight(series);
  if (const Series* faster = found.faster_variant)
    return fmt::format("Each keeps {} bytes of an array in flight; {} keeps {}, and reaches {} GB/s.",
                       in_flight->value, labels.work(faster->work), bytes_in_flight(*faster)->value,
                       peak_text(*faster));
  const auto factor = found.deepening();
  if (!factor)
    return "If they wait for memory, wider loads or more of them in flight will help.";
  return fmt::format(
      "Each keeps {} bytes of an array in flight, too few for this memory: raise --width or --unroll {}-fold "
      "or more.",
      in_flight->value, *factor);
}

std::string residency_sentence(const Explanation& found, const Labels& labels) {
  return fmt::format("{} is not limited by memory: the device is full{}. {}", labels.work(found.series->work),
                     found.edge ? " at " + counted(found.edge->before.launch.work_items.value, "work-item")
                                : " of work-items",
                     remedy_text(found, labels));
}

std::string wave_sentence(const Cliff& edge, std::optional<ComputeUnits> units,
                          const std::vector<std::string>& names) {
  const std::uint64_t wave = edge.before.launch.groups.value().value;
  return fmt::format(
      "The device runs {} at once for {}{}. One more runs alone after them, so launch a multiple of {}, or "
      "many times more.",
      launch_text(edge.before.launch), listed(names),
      units && wave % units->value == 0
          ? fmt::format(": {} on each of its {}", wave / units->value, counted(units->value, "compute unit"))
          : "",
      with_commas(wave));
}

std::string size_sentence(const SizeCurve& curve, const Labels& labels) {
  std::vector<std::string> parts;
  if (curve.fixed_cost)
    parts.push_back(fmt::format("A launch costs {} however little it moves, so join small ones.",
                                describe(*curve.fixed_cost)));
  if (curve.half != nullptr)
    parts.push_back(fmt::format("Half of the {} GB/s at {} takes arrays of {}.", peak_text(*curve.peak),
                                size_text(curve.peak), size_text(curve.half)));
  if (const SizeCurve::Step cached = curve.fastest_cached; cached != nullptr)
    parts.push_back(fmt::format(
        "Arrays of up to {} may fit in a cache, {}.", size_text(curve.largest_cached),
        !curve.peak->is_from_memory() ? "and none was larger"
        : cached->peak() > curve.peak->peak()
            ? fmt::format("which gives up to {} GB/s, at {}", peak_text(*cached), size_text(cached))
            : "but none is faster for it"));
  if (parts.empty())
    parts.push_back(
        fmt::format("The best is {} GB/s, at {}.", peak_text(*curve.peak), size_text(curve.peak)));
  return fmt::format("{}, by array size. {}", labels.work(without_array(curve.peak->work)), join(parts, " "));
}

void append_some(std::vector<std::string>& sentences, const std::vector<std::string>& more) {
  append_to(sentences, std::span{more}.first(std::min(more.size(), most_sentences_of_a_kind)));
  if (more.size() > most_sentences_of_a_kind)
    sentences.back() += fmt::format(" 'clsweep analyze --json' has {} more of the kind.",
                                    with_commas(more.size() - most_sentences_of_a_kind));
}

}  // namespace

std::vector<std::string> limit_sentences(const DeviceFindings& device, const Labels& labels) {
  std::map<Limit, std::vector<std::string>> names;
  std::vector<std::string> full;
  std::vector<std::string> falls;
  std::map<Launch, std::pair<const Explanation*, std::vector<std::string>>> waves;
  for (const Explanation& found : device.explanations) {
    if (found.is_only_a_size)
      continue;
    const std::string label = labels.work(found.series->work);
    names[found.limit].push_back(label);
    if (found.limit == Limit::residency)
      full.push_back(residency_sentence(found, labels));
    if (found.edge) {
      auto& [example, sharers] = waves[found.edge->before.launch];
      example = &found;
      sharers.push_back(label);
    }
    if (found.loads_at_the_end)
      falls.push_back(fmt::format(
          "With {}, each work-item of {} makes {}, so the time goes to starting and ending groups. Launch "
          "fewer.",
          launch_text(found.series->found.last.launch), label, counted(*found.loads_at_the_end, "load")));
  }
  std::vector<std::string> sentences;
  say(sentences, "Memory limits {}: only moving fewer bytes will save much time.", names[Limit::memory]);
  say(sentences, "The cost of a launch limits {}: it is over within microseconds. Give it larger arrays.",
      names[Limit::launch_cost]);
  append_some(sentences, full);
  append_some(sentences, texts_of(waves, [](const auto& wave) {
                const auto& [example, sharers] = wave.second;
                return wave_sentence(*example->edge, example->series->compute_units, sharers);
              }));
  append_some(sentences, falls);
  const Labels short_labels = scan_labels(device);
  append_some(sentences, texts_of(device.size_curves, [&](const SizeCurve& curve) {
                return size_sentence(curve, short_labels);
              }));
  return sentences;
}

Table array_sizes_table(const DeviceFindings& device) {
  const Labels labels = scan_labels(device);
  Table table;
  for (const SizeCurve& curve : device.size_curves)
    for (const SizeCurve::Step step : curve.steps)
      table.add({{"series", labels.work(step->work), Align::left},
                 {"arrays", step->work.array},
                 {"time of\na launch", step->peak_time},
                 {"GB/s", step->peak()},
                 {"share\nof pin", own_peak(*step).pin_share()},
                 {"best launch", launch_text(step->found.peak.launch)},
                 {"limit", limit_words(device.explanation_of(*step).limit), Align::left}});
  return table;
}

}  // namespace clsweep
