#include "measure/tune.hpp"

#include <fmt/format.h>

#include "analyze/saturation.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/device_run.hpp"
#include "core/errors.hpp"
#include "plan/emit.hpp"
#include "present/winners.hpp"

namespace clsweep::cli {
namespace {

void add_tune_options(Options& options) {
  add_value(options, "output,o", "FILE.csv", "Write every point that is tried");
  add_value(options, "budget", "SECONDS",
            "Time for the search on each device (default: 20 on a GPU, 60 on a CPU)");
  add_value(options, "threshold", "PERCENT",
            "The share of the fastest launch that the leanest must reach (default: 90)");
  add_value(options, "emit", "FILE.cl",
            "Write the chosen kernel as stand-alone OpenCL C; with several kernels, FILE-KERNEL.cl for each");
  add_value(options, "emit-launch", "fastest|leanest", "The launch that --emit writes (default: fastest)");
  add_switch(options, "json", "Print JSON");
  add_sweep_options(options);
}

// Where --emit puts each kernel's winner.
struct Emission {
  Flag launch = Flag::fastest;
  std::map<std::string, std::filesystem::path> files;
};

Emission prepare_emission(const Arguments& arguments, const plan::Request& request,
                          const std::vector<Assignment>& assignments) {
  const std::string launch = arguments.text("emit-launch").value_or("fastest");
  Emission emission{.launch = from_name<Flag>(launch).value_or(Flag::noisy)};
  if (emission.launch != Flag::fastest && emission.launch != Flag::leanest)
    reject_value("emit-launch", launch, "fastest or leanest");
  if (!arguments.has("emit"))
    return emission;
  if (request.types.size() > 1 || request.sizes.size() > 1 || assignments.size() > 1 ||
      assignments.front().plans.size() > 1)
    throw InputError("--emit writes one launch for each kernel; give one device, one --type and one --size");
  const auto& csv = assignments.front().csv;
  for (const plan::Kernel& kernel : request.kernels) {
    std::filesystem::path file = arguments.required("emit");
    if (request.kernels.size() > 1)
      file.replace_filename(
          fmt::format("{}-{}{}", file.stem().string(), kernel.name, file.extension().string()));
    refuse_input_as_output(arguments, file);
    if (csv && (record::same_file(file, *csv) || record::same_file(file, record::sidecar_path(*csv))))
      throw InputError(
          fmt::format("--emit and --output both write {}; give each its own file", file.string()));
    record::prepare_output(file, arguments.overwrite());
    emission.files[kernel.name] = file;
  }
  return emission;
}

Outcome run_tune(const Arguments& arguments) {
  const Stopwatch since_start;
  const SweepOptions options = read_sweep_options(arguments);
  const auto budget = arguments.positive("budget");
  const Share threshold = arguments.percent("threshold").value_or(analyze::default_threshold);
  const auto assignments = assign_devices(arguments, options, arguments.text("output"), plan::Purpose::tune);
  const Emission emission = prepare_emission(arguments, options.request, assignments);

  std::size_t emitted = 0;
  const auto search = [&](measure::Sampler& sampler, const record::DevicePlan& plan,
                          const measure::Journal& journal) {
    // A lone device's budget covers start-up too.
    const Stopwatch clock =
        assignments.size() * assignments.front().plans.size() == 1 ? since_start : Stopwatch{};
    const measure::TuneGoal goal{Seconds{budget.value_or(plan.device.kind == DeviceKind::cpu ? 60 : 20)},
                                 threshold, [&] { return clock.elapsed(); }};
    for (const Measurement& winner : measure::tune(sampler, request_for(options, plan), goal, journal)) {
      const Variant& variant = winner.point.variant;
      if (!winner.note.empty())
        warn(fmt::format("{}: {}", variant.kernel, winner.note));
      if (const auto file = emission.files.find(variant.kernel);
          file != emission.files.end() && winner.flags.has(emission.launch)) {
        record::replace_file(
            file->second, plan::stand_alone_source(options.request.kernel_of(variant), winner, plan.device));
        notice("Wrote " + file->second.string() + ".");
        ++emitted;
      }
    }
  };
  const RunResult result = run_on_devices(arguments, options, assignments, search);
  print(arguments.has("json") ? present::winners_json(result.rows, threshold)
                              : present::winners_text(result.rows, threshold));
  announce_files(assignments);
  if (emitted < emission.files.size() && result.outcome == Outcome::success)
    throw DeviceError("the device ran no launch of a kernel, so --emit had nothing to write for it");
  return result.outcome;
}

}  // namespace

Command tune_command() {
  return {.name = "tune",
          .synopsis = "[-o FILE.csv] [OPTIONS]",
          .summary = "Search for the fastest launch, and the leanest that still saturates",
          .examples = {"clsweep tune", "clsweep tune --kernel sum --budget 10 --emit sum.cl -o tune.csv",
                       "clsweep tune --kernel add --threshold 95 --hints none --json"},
          .add_options = add_tune_options,
          .run = run_tune};
}

}  // namespace clsweep::cli
