#include "studies/memory/study.hpp"

#include "base/errors.hpp"
#include "studies/memory/pattern.hpp"
#include "studies/memory/row.hpp"
#include "studies/memory/views.hpp"
#include "views/json/json_values.hpp"

namespace clsweep::memory {
namespace {

std::vector<MemoryCurve> curves_in(Inputs files) {
  return memory_curves(content_of<MemoryRow>(files));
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
  Json list = Json::array();
  for (const MemoryCurve& curve : curves_in(files)) {
    list.push_back(source_json(curve.source));
    list.back().update(levels_json(curve));
  }
  return list;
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

Study study() {
  return {.command = memory_command(),
          .file = memory_file(),
          .subject = "Memory bandwidth of",
          .figures = {"memory"},
          .figure = figure_of,
          .section = [](Inputs files, SeriesSpan sweeps) { return memory_section(curves_in(files), sweeps); },
          .text = text_of,
          .json = json_of,
          .gated_rows = gated_rows_of};
}

}  // namespace clsweep::memory
