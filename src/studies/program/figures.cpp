// A program's pictures.

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/lists.hpp"
#include "studies/program/tracks.hpp"
#include "studies/program/views.hpp"
#include "studies/program/words.hpp"
#include "views/text/diagnosis.hpp"

namespace clsweep::capture {
namespace {

// Each activity has one colour in all figures: the device's are cool, the host's warm, and ours is grey.
Bars activity_bars(Axis axis) {
  return {.value = std::move(axis),
          .parts = texts_of(values_of<Activity>(), activity_words),
          .colours = {{0x332288},
                      {0x88CCEE},
                      {0x117733},
                      {0x44AA99},
                      {0xCCCCCC},
                      {0x999933},
                      {0x882255},
                      {0xAA4499},
                      {0xCC6677},
                      {0xDDCC77}},
          .are_thick = true};
}

std::string panel_title(const ProgramTime& time, std::size_t profiles) {
  return profiles > 1 ? run_sentence(time) : "";
}

Panel account_panel(const ProgramTime& time, std::size_t profiles) {
  Bars bars =
      activity_bars({.label = "Wall time", .notation = Notation::seconds, .max = time.own_seconds().count()});
  Bar& bar = bars.bars.emplace_back(Bar{.label = time.program.name, .total = describe(time.own_seconds())});
  for (const AccountRow& row : largest_activities(time)) {
    const std::string label = fmt::format("{} {}", activity_words(row.activity),
                                          percent_text(Share{row.seconds / time.own_seconds()}));
    bar.segments.push_back({.part = static_cast<std::size_t>(row.activity),
                            .value = row.seconds.count(),
                            .detail = fmt::format("{}\n{}", label, describe(row.seconds)),
                            .label = label});
  }
  return {.title = panel_title(time, profiles), .content = bars};
}

// The activities of a slice lie one on another, each as thick as its share. Slices that one fills are joined.
Bar sliced_bar(std::string label, std::span<const SliceRow> slices) {
  constexpr double full = 0.98;  // The rest is under a pixel.
  Bar bar{std::move(label)};
  for (auto& [start, rows] : grouped_by(slices, &SliceRow::start)) {
    std::ranges::stable_sort(rows, {}, &SliceRow::activity);
    const double length = (rows.front().end - start).count();
    double filled = 0;
    for (const SliceRow& row : rows) {
      const double share = length > 0 ? row.seconds.count() / length : 0;
      if (share <= 1 - full || filled >= 1)
        continue;
      const auto part = static_cast<std::size_t>(row.activity);
      const Range depth =
          share >= full && filled == 0 ? Range{0, 1} : Range{filled, std::min(filled + share, 1.0)};
      filled = depth.high;
      Segment* last = bar.segments.empty() ? nullptr : &bar.segments.back();
      if (last != nullptr && last->part == part && last->depth.low == depth.low &&
          last->depth.high == depth.high &&
          last->start.value_or(0) + last->value + length / 2 > start.count())
        last->value += length;
      else
        bar.segments.push_back({.part = part, .value = length, .start = start.count(), .depth = depth});
    }
  }
  for (Segment& segment : bar.segments)
    segment.detail =
        fmt::format("{}: {} of the {} from {}", activity_words(static_cast<Activity>(segment.part)),
                    percent_text(Share{segment.depth.high - segment.depth.low}),
                    describe(Seconds{segment.value}), describe(Seconds{segment.start.value_or(0)}));
  return bar;
}

std::vector<Track> tracks_of(const std::filesystem::path& trace, Seconds wall) {
  if (std::error_code unreachable; !std::filesystem::is_regular_file(trace, unreachable))
    return {};
  try {
    return tracks_in(read_file(trace, MiB * 256), wall);
  } catch (const Json::exception& error) {
    warn(fmt::format("{} is damaged, so no thread or queue is drawn ({})", trace.string(),
                     clipped(error.what())));
    return {};
  }
}

Panel timeline_panel(const std::filesystem::path& folder, const ProgramTime& time, std::size_t profiles) {
  constexpr std::size_t most_tracks = 8;
  const Seconds wall = std::ranges::max(time.slices, {}, &SliceRow::end).end;
  Bars bars = activity_bars(
      {.label = "Time since the program started", .notation = Notation::seconds, .max = wall.count()});
  bars.bars.push_back(sliced_bar("The whole program", time.slices));
  const std::vector<Track> tracks = tracks_of(folder / trace_file, wall);
  std::vector<const Track*> shown = vector_of(tracks, [](const Track& track) { return &track; });
  std::ranges::stable_sort(shown, std::greater{}, &Track::busy);
  shown.resize(std::min(shown.size(), most_tracks));
  std::ranges::sort(shown);
  for (const Track* track : shown)
    bars.bars.push_back(sliced_bar(track->name, track->slices));
  std::string remark = shown.size() < tracks.size()
                           ? fmt::format("The busiest of {} threads and queues. ", tracks.size())
                           : "";
  if (const auto cut = time.program.trace_cut_at; cut && !shown.empty())
    remark += fmt::format("After {}, threads and queues show only their longest calls.", describe(*cut));
  return {panel_title(time, profiles), remark, bars};
}

Panel kernels_panel(std::span<const ListedKernel> kernels) {
  constexpr std::size_t most_bars = 10;
  Bars bars{{.label = "Device time", .notation = Notation::seconds},
            {"Time needed", "Saved by the best launch"}};
  std::vector<KernelRow> rows;
  for (const ListedKernel& kernel : kernels) {
    append_to(rows, kernel.rows);
    if (bars.bars.size() == most_bars)
      continue;
    Seconds saved{};
    for (const KernelRow& row : kernel.rows)
      if (row.holds_for != HoldsFor::if_folded)
        saved += row.time() * (1 - 1 / expected_gain(row));
    bars.bars.push_back({fmt::format("{}, {}", kernel.label, launches_text(kernel)),
                         {{0, (kernel.time() - saved).count()}, {1, saved.count()}},
                         describe(kernel.time())});
  }
  return {.title = kernels_overview(rows, bars.bars.size()), .content = bars};
}

Bars ceiling_bars(std::span<const ListedKernel> kernels) {
  constexpr std::size_t most_bars = 30;
  Bars bars{.value = {.label = "Bandwidth (GB/s)"},
            .parts = {"Bytes that it uses", "Fetched with them, but not used", "Up to the ceiling"},
            .colours = {part_colour(0), alarm, {0xCCCCCC}}};
  for (const ListedKernel& kernel : kernels) {
    for (const KernelRow& row : kernel.rows) {
      const Diagnosis& found = row.diagnosis;
      if (!found.effective || !found.ceiling || bars.bars.size() == most_bars)
        continue;
      const double used = found.effective->value;
      const double room = std::max(found.ceiling->value - used, 0.0);
      const bool wastes = found.limit == Limit::wasted_fetches && row.estimated_bytes > Bytes{};
      const double excess =
          wastes ? found.fetched.value_or(Bytes{}) / row.estimated_bytes.value_or(KiB) - 1 : 0;
      const double wasted = std::clamp(used * excess, 0.0, room);
      const std::string limit = limit_words(found.limit.value_or(Limit::unknown));
      const std::string total =
          fmt::format("{} of {} GB/s", gbps_text(*found.effective), gbps_text(*found.ceiling));
      bars.bars.push_back(
          {kernel.label + (limit.empty() ? "" : ": " + limit),
           {{0, used, fmt::format("Used: {} GB/s", gbps_text(*found.effective))},
            {1, wasted, fmt::format("It fetches {:.1f} times what it uses", excess + 1)},
            {2, room - wasted,
             fmt::format("Our own {}: {} GB/s", found.ceiling_kernel, gbps_text(*found.ceiling))}},
           total});
    }
  }
  return bars;
}

}  // namespace

Figure program_figure(ProgramFigure kind, std::span<const Profile> profiles) {
  constexpr std::array titles{"Where the kernels' time goes", "Where the time went", "Timeline",
                              "The heavy kernels against their ceiling"};
  constexpr std::array notes{
      "", "",
      "Time is cut into equal slices, and in each an activity is as thick as its share. On a thread, latency "
      "is any call that queues or waits.",
      "The ceiling is the bandwidth of clsweep's own kernel with a like mix of reads and writes, on as much "
      "data."};
  const auto index = static_cast<std::size_t>(kind);
  Figure figure{.title = titles.at(index), .columns = 1, .width = PanelWidth::page, .note = notes.at(index)};
  std::vector<KernelRow> rows;
  for (const Profile& profile : profiles) {
    append_to(rows, profile.kernels);
    if (kind == ProgramFigure::account && profile.time && profile.time->own_seconds() > Seconds{})
      figure.panels.push_back(account_panel(*profile.time, profiles.size()));
    if (kind == ProgramFigure::timeline && profile.time && !profile.time->slices.empty())
      figure.panels.push_back(timeline_panel(profile.folder, *profile.time, profiles.size()));
  }
  std::erase_if(rows, [](const KernelRow& row) { return !row.seconds; });
  for (const auto& [device, kernels] : listed_kernels(rows)) {
    if (kind == ProgramFigure::kernels)
      figure.panels.push_back(kernels_panel(kernels));
    if (const Bars bars = ceiling_bars(kernels); kind == ProgramFigure::ceiling && !bars.bars.empty())
      figure.panels.push_back({.title = device.device, .content = bars});
  }
  return figure;
}

Figure programs_figure(std::string_view kind, Inputs files, const DeviceFilter& wanted) {
  constexpr std::array needs{"the kernels.csv of 'clsweep capture', with a timed call on a chosen device",
                             "a program's folder with an account.csv, as 'clsweep capture' writes",
                             "a program's folder with a timeline.csv, as 'clsweep capture' writes",
                             "a folder of 'clsweep profile -- PROGRAM' in which a kernel has a ceiling"};
  const ProgramFigure chosen = from_name<ProgramFigure>(kind).value_or(ProgramFigure::kernels);
  std::vector<Profile> profiles;
  if (std::ranges::count(files, kernels_file().command, &Input::kind) > 0)
    profiles = profiles_in(files);
  for (Profile& profile : profiles)
    std::erase_if(profile.kernels, [&](const KernelRow& row) { return !wanted(row.stamp.source()); });
  Figure figure = program_figure(chosen, profiles);
  if (figure.panels.empty())
    throw InputError(fmt::format("--kind {} needs {}", kind, needs.at(static_cast<std::size_t>(chosen))));
  return figure;
}

}  // namespace clsweep::capture
