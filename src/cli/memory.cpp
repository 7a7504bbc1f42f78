#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <nlohmann/json.hpp>

#include "analyze/memory_levels.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/device_choice.hpp"
#include "cli/exit_code.hpp"
#include "cli/launcher.hpp"
#include "cli/render.hpp"
#include "core/json_text.hpp"
#include "core/os.hpp"
#include "core/version.hpp"
#include "measure/faults.hpp"
#include "measure/memory_curve.hpp"
#include "measure/watchdog.hpp"
#include "opencl/memory_probe.hpp"
#include "plan/list.hpp"
#include "present/memory_view.hpp"
#include "record/device_json.hpp"
#include "record/memory_csv.hpp"

namespace clsweep::cli {
namespace {

constexpr Bytes default_largest_footprint = GiB;
// A footprint is filled, linked and summed on the host too, which no device should be blamed for.
constexpr Seconds set_up_per_gib{10};

void add_memory_options(Options& options) {
  add_device_option(options);
  add_value(options, "max-size", "SIZE", "The largest footprint (default: 1GiB, or what fits)");
  add_value(options, "output,o", "FILE.csv", "Write every footprint's figures");
  add_value(options, "plot", "FILE", "Draw them: .svg, .png or .pdf");
  add_timeout_option(options);
  add_switch(options, "json", "Print JSON");
  add_switch(options, "anonymous", "Write no host name or device UUID");
  add_switch(options, "force", "Replace existing files");
}

std::optional<Bytes> wanted_footprint(const Arguments& arguments) {
  const auto text = arguments.text("max-size");
  if (!text)
    return std::nullopt;
  const std::vector<Bytes> sizes = plan::parse_sizes("max-size", *text);
  if (sizes.size() != 1 || sizes.front() < measure::tile_size || sizes.front() > measure::max_footprint)
    reject_value("max-size", *text,
                 fmt::format("one size from {} to {}", describe(measure::tile_size),
                             describe(measure::max_footprint)));
  return sizes.front();
}

Bytes largest_footprint(std::optional<Bytes> wanted, const DeviceInfo& device) {
  const Bytes room = std::min(device.max_buffer, usable_memory(device));
  if (wanted > room)
    throw InputError(fmt::format("--max-size {} does not fit: {} has room for one array of {}; give less",
                                 describe(*wanted), device.name, describe(room)));
  if (wanted || room >= default_largest_footprint)
    return wanted.value_or(default_largest_footprint);
  notice(fmt::format("Stopping at {}, which is all that fits on {}.", describe(room), device.name));
  return std::max(room, measure::tile_size);
}

// The file is brought up to date after each footprint, so an interruption or a lost device costs only one.
std::vector<MemoryRow> measure_memory(const DeviceInfo& device, Privacy privacy, Bytes largest,
                                      Seconds timeout, const std::optional<std::filesystem::path>& csv) {
  const std::vector<Bytes> footprints = measure::footprints_up_to(largest);
  std::vector<MemoryRow> rows;
  std::atomic<std::size_t> done = 0;  // The watchdog's thread reads it.
  const auto stopped = [&](std::string_view how, std::string_view cause) {
    return fmt::format("{} {} at a footprint of {}{}: {}", device.name, how, describe(footprints[done]),
                       csv && done > 0 ? " (the smaller ones are in " + csv->string() + ")" : "", cause);
  };
  measure::Watchdog watchdog{timeout, [&](const std::optional<Point>&) {
                               abandon_hung_device(stopped("hung", timeout_cause(timeout)));
                             }};
  try {
    watchdog.expect(std::nullopt, set_up_per_gib * (largest / GiB));
    const auto probe = opencl::open_memory_probe(device, footprints.back());
    os::catch_interrupts();
    measure::TileSums sums;
    watchdog.expect(std::nullopt);
    measure::warm_up(*probe, sums);
    ProgressBar progress;
    for (const Bytes footprint : footprints) {
      done = rows.size();
      watchdog.expect(std::nullopt, set_up_per_gib * (footprint / GiB));
      progress.show(Share{static_cast<double>(rows.size()) / static_cast<double>(footprints.size())},
                    describe(footprint));
      MemoryRow& row = rows.emplace_back(measure::measure_footprint(*probe, sums, footprint));
      row.timestamp = timestamp_now();
      row.source = key_of(device, privacy);
      row.platform = device.platform;
      row.driver = device.driver;
      if (csv)
        record::replace_file(*csv, record::memory_csv(rows));
    }
  } catch (const measure::Fault& fault) {
    throw DeviceError(stopped("failed", fault.what()));
  }
  return rows;
}

nlohmann::ordered_json memory_json(const DeviceInfo& device, Privacy privacy, std::span<const MemoryRow> rows,
                                   const analyze::MemoryCurve& curve) {
  using Json = nlohmann::ordered_json;
  const auto latency = curve.memory_latency();
  Json json{{"version", version()},
            {"device", record::device_json(device, privacy)},
            {"memory_latency_ns", latency ? Json(latency->count()) : Json()},
            {"levels", Json::array()}};
  for (const analyze::MemoryLevel& level : curve.levels)
    json["levels"].push_back({{"name", level.name},
                              {"kind", name(level.kind)},
                              {"capacity_bytes", level.capacity ? Json(level.capacity->value) : Json()},
                              {"latency_ns", level.latency.count()},
                              {"bandwidth_gbps", level.bandwidth ? Json(level.bandwidth->value) : Json()},
                              {"first_footprint_bytes", level.first.value},
                              {"last_footprint_bytes", level.last.value}});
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
  const Seconds timeout = read_timeout(arguments);
  const DeviceInfo device = choose_device(arguments);
  const Bytes largest = largest_footprint(wanted, device);
  const auto output = [&](std::string_view option) -> std::optional<std::filesystem::path> {
    const auto pattern = arguments.text(option);
    return pattern ? std::optional{expand_output(*pattern, device, launcher_rank())} : std::nullopt;
  };
  const auto csv = output("output");
  const auto image = output("plot");
  if (csv && image && record::same_file(*csv, *image))
    throw InputError(fmt::format("-o and --plot both name {}; give each its own file", csv->string()));
  if (image)
    prepare_figure(*image, arguments.overwrite());
  if (csv)
    record::prepare_output(*csv, arguments.overwrite());

  const Privacy privacy = arguments.privacy();
  const std::vector<MemoryRow> rows = measure_memory(device, privacy, largest, timeout, csv);
  const std::vector<analyze::MemoryCurve> curves = analyze::memory_curves(rows);
  if (arguments.has("json"))
    print(json_text(
              memory_json(device, privacy, rows, curves.empty() ? analyze::MemoryCurve{} : curves.front())) +
          "\n");
  else if (!curves.empty())
    print(present::memory_text(curves.front()));
  if (image && !curves.empty())
    save_figure(present::memory_figure(curves), *image, arguments.overwrite());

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
  return {.name = "memory",
          .synopsis = "[-d DEV] [-o FILE.csv] [--plot FILE] [--json]",
          .summary = "Measure latency and bandwidth by footprint, and find the cache levels",
          .examples = {"clsweep memory", "clsweep memory -d gpu -o memory.csv --plot memory.svg",
                       "clsweep memory --max-size 4GiB --json"},
          .add_options = add_memory_options,
          .run = run_memory};
}

}  // namespace clsweep::cli
