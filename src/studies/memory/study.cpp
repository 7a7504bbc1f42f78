#include "studies/memory/study.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "render/html.hpp"
#include "render/table.hpp"
#include "studies/memory/levels.hpp"
#include "studies/memory/pattern.hpp"
#include "views/json/json_values.hpp"
#include "views/text/labels.hpp"

namespace clsweep::memory {
namespace {

std::vector<MemoryCurve> curves_in(Inputs files) {
  return memory_curves(content_of<MemoryRow>(files));
}

std::string nanoseconds_text(Nanoseconds time) {
  return fmt::format("{:.{}f}", time.count(), time < Nanoseconds{10} ? 2 : 1);
}

Labels memory_labels(std::span<const MemoryCurve> curves) {
  std::vector<DeviceKey> devices(curves.size());
  std::ranges::transform(curves, devices.begin(), &MemoryCurve::source);
  return Labels{devices, {}};
}

Table levels_table(const MemoryCurve& curve) {
  Table table{.headings = {{"Level", Align::left},
                           {"Holds"},
                           {"Latency\nns"},
                           {"Bandwidth\nGB/s"},
                           {"Measured over", Align::left}}};
  for (const Level& level : curve.levels)
    table.rows.push_back({level.name, level.capacity, nanoseconds_text(level.latency), level.bandwidth,
                          fmt::format("{} to {}", describe(level.first), describe(level.last))});
  return table;
}

std::vector<std::string> memory_remarks(const MemoryCurve& curve) {
  std::vector<std::string> remarks;
  if (std::ranges::count(curve.levels, LevelKind::far_cache, &Level::kind) > 0)
    remarks.emplace_back(
        "A 'far' level is a second plateau of the cache before it, whose parts lie at different distances. "
        "It holds what the whole cache does.");
  if (!curve.memory_latency())
    remarks.push_back(curve.rows.back().footprint <= largest_cache
                          ? fmt::format("The curve ends at {}, where a cache may still serve it, so it gives "
                                        "no memory latency; that needs a --max-size above {}.",
                                        describe(curve.rows.back().footprint), describe(largest_cache))
                          : "Latency has not levelled off by the largest footprint, so there is no memory "
                            "latency; try a larger --max-size.");
  const auto noisy =
      std::ranges::count_if(curve.rows, [](const MemoryRow& row) { return row.flags.has(Flag::noisy); });
  if (noisy > 0)
    remarks.push_back(fmt::format("Noisy, with an interval wider than 5% either way: {} of {}.", noisy,
                                  counted(curve.rows.size(), "footprint")));
  if (static_cast<std::size_t>(noisy) > curve.rows.size() / 2)
    remarks.back() += " Do not trust these levels: measure again with nothing else running.";
  return remarks;
}

Sample footprint_sample(const MemoryRow& row, Estimate<double> value, std::string_view text) {
  return {.x = row.footprint.real(),
          .y = value.median,
          .band = Range{value.low, value.high},
          .detail = fmt::format("{}: {}", describe(row.footprint), text),
          .doubtful = row.flags.has(Flag::noisy)};
}

// The ring sits on the measured point in the middle of the plateau.
const MemoryRow& middle_of(const MemoryCurve& curve, const Level& level) {
  const auto first = std::ranges::find(curve.rows, level.first, &MemoryRow::footprint);
  return first[(std::ranges::find(curve.rows, level.last, &MemoryRow::footprint) - first) / 2];
}

// A sweep of the same card if there is a curve of it, else of the same model.
const MemoryCurve* curve_for_sweep(std::span<const MemoryCurve> curves, const DeviceKey& source) {
  auto found = std::ranges::find(curves, source, &MemoryCurve::source);
  if (found == curves.end())
    found = std::ranges::find(curves, source.device,
                              [](const MemoryCurve& curve) { return curve.source.device; });
  return found == curves.end() ? nullptr : &*found;
}

Table implied_latency_table(std::span<const MemoryCurve> curves, SeriesSpan sweeps) {
  Table table{
      .headings = {{"Series", Align::left}, {"Implied by the slope\nns"}, {"Pointer chase\nns"}, {"Ratio"}}};
  const Labels labels{sweeps};
  for (const Series& series : sweeps) {
    const MemoryCurve* curve = curve_for_sweep(curves, series.source);
    const auto measured = curve == nullptr ? std::nullopt : curve->memory_latency();
    if (!measured)
      continue;
    if (const auto& little = series.found.little)
      table.rows.push_back({labels.series(series), nanoseconds_text(little->latency),
                            nanoseconds_text(*measured), fmt::format("{:.2f}", little->latency / *measured)});
  }
  return table;
}

// Sets each curve's memory latency beside the one that the slope of each sweep of that device implies.
Section memory_section(Inputs files, SeriesSpan sweeps) {
  const std::vector<MemoryCurve> curves = curves_in(files);
  Html body =
      curves.empty() ? paragraph("No footprint gave a figure.") : inline_figure(memory_figure(curves));
  const Labels labels = memory_labels(curves);
  for (const MemoryCurve& curve : curves) {
    body += subheading(labels.device(curve.source));
    if (!curve.levels.empty())
      body += html_table(levels_table(curve));
    for (const std::string& remark : memory_remarks(curve))
      body += paragraph(remark);
  }
  if (const Table implied = implied_latency_table(curves, sweeps); !implied.rows.empty()) {
    body += subheading("Measured and implied latency");
    body += paragraph(
        "Far below saturation a work-item waits for memory once in each round of its loop, so the slope of "
        "a sweep implies a latency. Above a ratio of 1, the round also pays for its own instructions, its "
        "stores and the slowest load of its warp. Below 1, something fetches ahead, as a CPU does.");
    body += html_table(implied);
  }
  return {.title = "Memory hierarchy", .body = body};
}

Figure figure_of(std::string_view /*its only kind*/, Inputs files, const DeviceFilter& wanted) {
  std::vector<MemoryCurve> curves = curves_in(files);
  std::erase_if(curves, [&](const MemoryCurve& curve) { return !wanted(curve.source); });
  if (curves.empty())
    throw InputError("--kind memory needs a file of 'clsweep memory' with an ok row of a chosen device");
  return memory_figure(curves);
}

std::string text_of(Inputs files) {
  const auto parts = texts_of(curves_in(files), memory_text);
  return parts.empty() ? "No footprint gave a figure.\n" : join(parts, "\n");
}

Json json_of(Inputs files) {
  return list_json(curves_in(files), [](const MemoryCurve& curve) {
    return joined_json(source_json(curve.source), levels_json(curve));
  });
}

// A chase waits once for each word, so its rate stands for its latency.
std::vector<Row> gated_rows_of(Inputs files) {
  std::vector<Row> rows;
  const std::vector<MemoryCurve> curves = curves_in(files);
  for (const MemoryRow& row : content_of<MemoryRow>(files)) {
    // Between two levels, figures swing from run to run.
    const auto curve = std::ranges::find(curves, row.stamp.source(), &MemoryCurve::source);
    const auto holds_row = [&](const Level& level) {
      return row.footprint >= level.first && row.footprint <= level.last;
    };
    if (row.latency && !curve->levels.empty() && std::ranges::none_of(curve->levels, holds_row))
      continue;
    const auto add = [&](const char* figure, const std::optional<Estimate<Gbps>>& rate,
                         std::optional<Bytes> per_wait) {
      if (!rate && row.status == Status::ok)
        return;
      const SeriesFacts series{.origin = row.stamp.origin,
                               .work = {.kernel = figure, .array = row.footprint},
                               .per_wait = per_wait};
      rows.push_back({std::make_shared<SeriesFacts>(series),
                      {},
                      rate ? std::optional{rate->median} : std::nullopt,
                      rate ? std::optional{Interval{rate->low, rate->high}} : std::nullopt,
                      row.status,
                      row.flags,
                      std::make_shared<RowDetail>(RowDetail{.note = row.note})});
    };
    const auto& time = row.latency;
    add("latency",
        time ? std::optional{Estimate<Gbps>{word_size / time->median, word_size / time->high,
                                            word_size / time->low}}
             : std::nullopt,
        word_size);
    add("read", row.bandwidth, std::nullopt);
  }
  return rows;
}

}  // namespace

std::string memory_text(const MemoryCurve& curve) {
  std::string text =
      printable(curve.source.device) + "\n\n" +
      (curve.levels.empty() ? "The latency curve has no plateau.\n" : table_text(levels_table(curve)));
  for (const std::string& remark : memory_remarks(curve))
    text += "\n" + wrapped(remark);
  return text;
}

Json levels_json(const MemoryCurve& curve) {
  const auto latency = curve.memory_latency();
  Json json{{"memory_latency_ns", latency ? Json(latency->count()) : Json()}, {"levels", Json::array()}};
  for (const Level& level : curve.levels)
    json["levels"].push_back({{"name", level.name},
                              {"kind", name(level.kind)},
                              {"capacity_bytes", value_json(level.capacity)},
                              {"latency_ns", level.latency.count()},
                              {"bandwidth_gbps", value_json(level.bandwidth)},
                              {"first_footprint_bytes", level.first.value},
                              {"last_footprint_bytes", level.last.value}});
  return json;
}

Figure memory_figure(std::span<const MemoryCurve> curves) {
  const Axis footprint{.label = "Footprint", .scale = Scale::log2, .notation = Notation::bytes};
  Chart latency{.x = footprint, .y = {.label = "Latency (ns)", .scale = Scale::log10}};
  Chart bandwidth{.x = footprint, .y = {.label = "Bandwidth (GB/s)", .scale = Scale::log10}};
  const Labels labels = memory_labels(curves);
  const bool alone = curves.size() == 1;
  bool any_noisy = false;
  for (const MemoryCurve& curve : curves) {
    const Curve blank{.name = alone ? "" : labels.device(curve.source),
                      .style = category_style(latency.curves.size())};
    auto& times = latency.curves.emplace_back(blank).samples;
    auto& rates = bandwidth.curves.emplace_back(blank).samples;
    for (const MemoryRow& row : curve.rows) {
      const auto [time, low, high] = *row.latency;
      times.push_back(
          footprint_sample(row, {time.count(), low.count(), high.count()}, nanoseconds_text(time) + " ns"));
      if (const auto& rate = row.bandwidth)
        rates.push_back(footprint_sample(row, {rate->median.value, rate->low.value, rate->high.value},
                                         gbps_text(rate->median) + " GB/s"));
      any_noisy = any_noisy || row.flags.has(Flag::noisy);
    }
  }
  // The figures of several devices would bury the curves, so then the first one's levels only get their
  // names.
  for (const Level& level : curves.front().levels) {
    const MemoryRow& middle = middle_of(curves.front(), level);
    const auto mark = [&](const MemoryRow& row, double height, const std::string& figure) {
      return Mark{row.footprint.real(), height,
                  alone ? fmt::format("{}\n{}", level.name, figure) : level.name,
                  alone ? ink : category_style(0).colour};
    };
    latency.marks.push_back(mark(middle, middle.latency->median.count(), describe(Seconds{level.latency})));
    if (!middle.bandwidth || !level.bandwidth || level.kind == LevelKind::far_cache)
      continue;
    // Bandwidth may slope within a level, so its ring goes where the curve has the figure that it names.
    const MemoryRow* closest = &middle;
    const auto off = [&](const MemoryRow& row) {
      return std::abs(row.bandwidth->median / *level.bandwidth - 1);
    };
    for (const MemoryRow& row : curves.front().rows)
      if (row.bandwidth && row.footprint >= level.first && row.footprint <= level.last &&
          off(row) + 0.01 < off(*closest))
        closest = &row;
    bandwidth.marks.push_back(mark(*closest, closest->bandwidth->median.value, gbps_text(*level.bandwidth)));
  }

  Figure figure{.title = alone ? "Memory hierarchy of " + curves.front().source.device : "Memory hierarchies",
                .panels = {{"Latency", "One work-item, following a random chain", latency}},
                .note = any_noisy ? "Hollow points are noisy." : ""};
  if (std::ranges::any_of(bandwidth.curves, [](const Curve& curve) { return !curve.samples.empty(); }))
    figure.panels.push_back({"Read bandwidth", "The whole device, going round one footprint", bandwidth});
  return figure;
}

Study study() {
  return {.command = memory_command(),
          .files = {memory_file()},
          .subject = "Memory bandwidth of",
          .figures = {"memory"},
          .figure = figure_of,
          .page = [](Inputs files, SeriesSpan sweeps,
                     Privacy) { return StudyPage{{memory_section(files, sweeps)}}; },
          .text = text_of,
          .json = json_of,
          .gated_rows = gated_rows_of};
}

}  // namespace clsweep::memory
