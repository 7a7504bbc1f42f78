#include <algorithm>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/list.hpp"
#include "device/choice.hpp"
#include "device/device_info.hpp"
#include "device/launcher.hpp"
#include "render/figure_file.hpp"
#include "run/runner.hpp"
#include "studies/memory/levels.hpp"
#include "studies/memory/measuring.hpp"
#include "studies/memory/study.hpp"

namespace clsweep::memory {
namespace {

constexpr Bytes default_largest_footprint = GiB;
// A footprint is filled, linked and summed on the host too, which no device should be blamed for.
constexpr Seconds set_up_per_gib{10};

std::optional<Bytes> wanted_footprint(const Arguments& arguments) {
  const auto text = arguments.text("max-size");
  if (!text)
    return std::nullopt;
  const std::vector<Bytes> sizes = parse_sizes("max-size", *text);
  if (sizes.size() != 1 || sizes.front() < tile_size || sizes.front() > max_footprint)
    reject_value("max-size", *text,
                 fmt::format("one size from {} to {}", describe(tile_size), describe(max_footprint)));
  return sizes.front();
}

Bytes largest_footprint(std::optional<Bytes> wanted, const DeviceInfo& device) {
  const Bytes room = std::min(device.max_buffer, usable_memory(device));
  if (wanted > room)
    throw InputError(fmt::format("--max-size {} does not fit: {} has room for one array of {}; give less",
                                 describe(*wanted), device.name, describe_limit(room)));
  if (wanted || room >= default_largest_footprint)
    return wanted.value_or(default_largest_footprint);
  notice(fmt::format("Stopping at {}, which is all that fits on {}.", describe(room), device.name));
  return std::max(room, tile_size);
}

std::vector<MemoryRow> measure_footprints(Probe& probe, std::span<const Bytes> footprints,
                                          const DeviceJob& job, Task& task) {
  std::vector<MemoryRow> rows;
  TileSums sums;
  for (const Bytes footprint : footprints) {
    task.begin("a footprint of " + describe(footprint));
    task.watchdog().expect(set_up_per_gib * (footprint / GiB));
    task.show(Share{static_cast<double>(rows.size()) / static_cast<double>(footprints.size())},
              describe(footprint));
    if (rows.empty())
      warm_up(probe, sums);
    rows.push_back(measure_footprint(probe, sums, footprint));
    rows.back().stamp = job.stamp();
    rows.back().architecture = job.device.architecture;
    task.write(std::array{NewRow{memory_cells(rows.back())}});
  }
  return rows;
}

Json memory_json(const DeviceInfo& device, Privacy privacy, std::span<const MemoryRow> rows,
                 const MemoryCurve& curve) {
  Json json{{"version", version()}, {"device", device_json(device, privacy)}};
  json.update(levels_json(curve));
  for (const MemoryRow& row : rows)
    json["points"].push_back({{"footprint_bytes", row.footprint.value},
                              {"latency_ns", row.latency ? Json(row.latency->median.count()) : Json()},
                              {"bandwidth_gbps", row.bandwidth ? Json(row.bandwidth->median.value) : Json()},
                              {"status", name(row.status)},
                              {"noisy", row.flags.has(Flag::noisy)}});
  return json;
}

Outcome run_memory(const Arguments& arguments) {
  const std::optional<Bytes> wanted = wanted_footprint(arguments);
  const RunOptions options{arguments};
  const DeviceInfo device = choose_device(arguments);
  const std::vector<Bytes> footprints = footprints_up_to(largest_footprint(wanted, device));
  Run run{options, "memory", {device}, arguments.text("output")};
  std::optional<std::filesystem::path> image;
  if (const auto pattern = arguments.text("plot")) {
    image = expand_output(*pattern, device, launcher_rank());
    if (const auto& csv = run.jobs.front().csv; csv && same_file(*csv, *image))
      throw InputError(fmt::format("-o and --plot both name {}; give each its own file", csv->string()));
    prepare_figure(*image, arguments.overwrite());
  }
  run.prepare(RecordNeed::where_free);

  std::unique_ptr<Probe> opened;
  std::vector<MemoryRow> rows;
  const auto open = [&](const DeviceJob&, Task& task) {
    task.watchdog().expect(set_up_per_gib * (footprints.back() / GiB));
    opened = open_memory_probe(device, footprints.back());
  };
  const auto measure = [&](const DeviceJob& job, Task& task) {
    rows = measure_footprints(*std::exchange(opened, nullptr), footprints, job, task);
  };
  if (run.measure(memory_header(), open, measure) == Completion::unfinished)
    return Outcome::device_failed;
  const std::vector<MemoryCurve> curves = memory_curves(rows);
  if (arguments.has("json"))
    print(json_text(
              memory_json(device, options.privacy, rows, curves.empty() ? MemoryCurve{} : curves.front())) +
          "\n");
  else if (!curves.empty())
    print(memory_text(curves.front()));
  if (image && !curves.empty())
    save_figure(memory_figure(curves), *image, arguments.overwrite());

  const auto wrong = std::ranges::find(rows, Status::wrong, &MemoryRow::status);
  if (wrong == rows.end())
    return Outcome::success;
  warn(fmt::format("{} gave wrong results at {} of {} footprints, which have no figures. At {}, {}",
                   device.name, std::ranges::count(rows, Status::wrong, &MemoryRow::status), rows.size(),
                   describe(wrong->footprint), wrong->note));
  return Outcome::finding;
}

}  // namespace

Command memory_command() {
  return {
      .name = "memory",
      .synopsis = "[-d DEV] [-o FILE.csv] [--plot FILE] [--json]",
      .summary = "Measure latency and bandwidth by footprint, and find the cache levels",
      .examples = {"clsweep memory", "clsweep memory -d gpu -o memory.csv --plot memory.svg"},
      .options =
          Options{{"max-size", "SIZE",
                   "The largest footprint, the memory that a kernel touches (default: 1GiB, or what fits)"},
                  {"output,o", "FILE.csv", "Save the measurements"},
                  {"plot", "FILE", "Draw them: .svg, .png or .pdf"},
                  json_option} +
          device_options(),
      .run = run_memory};
}

}  // namespace clsweep::memory
