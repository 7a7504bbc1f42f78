#include "studies/sweep/commands.hpp"

#include <atomic>
#include <mutex>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "kernel/source/source.hpp"
#include "run/supervisor.hpp"
#include "search/sweep_run.hpp"
#include "search/tune.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

Options tune_options() {
  return {
      {"output,o", "FILE.csv", "Save every point that is tried"},
      {"budget", "SECONDS",
       "Time for the search on each device (default: 20 on a GPU, 60 on a CPU; when calls are timed, that "
       "per two sizes)"},
      {"threshold", "PERCENT",
       "The share of the best bandwidth that the leanest launch must reach (default: 90)"},
      {"emit", "FILE.cl",
       "Write the chosen kernel as stand-alone OpenCL C; with several kernels or sizes, each gets "
       "a file, as FILE-KERNEL-BYTES.cl"},
      {"emit-launch", "fastest|leanest", "The launch that --emit writes (default: fastest)"},
      json_option};
}

enum class Winner { fastest, leanest };
constexpr auto names_of(Winner /*tag*/) {
  return std::to_array<std::string_view>({"fastest", "leanest"});
}

// Where --emit puts the winner of each kernel and size.
struct Emission {
  Winner launch;
  std::map<std::pair<std::string, Bytes>, std::filesystem::path> files;
};

Emission prepare_emission(const Arguments& arguments, const Request& request, const Run& run) {
  Emission emission{arguments.choice<Winner>("emit-launch").value_or(Winner::fastest)};
  if (!arguments.has("emit"))
    return emission;
  if (request.given("type").size() > 1 || run.jobs.size() > 1)
    throw InputError("--emit writes one launch for each kernel and size; give one device and one --type");
  if (request.given("stride").size() > 1 || request.given("offset").size() > 1)
    throw InputError("--emit writes one launch for each kernel and size; give one --stride and one --offset");
  if (const auto finishes = request.given<Finish>("finish");
      finishes.size() > 1 && finishes.front() == Finish::none)
    throw InputError("--finish none has a winner of its own, and --emit writes only one; leave none out");
  const auto& csv = run.jobs.front().csv;
  const std::vector<Bytes>& sizes = run.jobs.front().plan.array_sizes;
  for (const Kernel& kernel : request.kernels)
    for (const Bytes size : sizes) {
      std::filesystem::path file = arguments.required("emit");
      file.replace_filename(
          fmt::format("{}{}{}{}", file.stem().string(), request.kernels.size() > 1 ? "-" + kernel.name : "",
                      sizes.size() > 1 ? fmt::format("-{}", size.value) : "", file.extension().string()));
      refuse_input_as_output(arguments, request, file);
      if (csv && (same_file(file, *csv) || same_file(file, record_path(*csv))))
        throw InputError(
            fmt::format("--emit and --output both write {}; give each its own file", file.string()));
      const bool is_named = request.kernels.size() == 1 && sizes.size() == 1;
      (is_named ? prepare_output : prepare_unnamed_output)(file, run.options.overwrite());
      emission.files[{kernel.name, size}] = file;
    }
  return emission;
}

Outcome run_tune(const Arguments& arguments, SweepOptions& options) {
  const Stopwatch since_start;
  const auto budget = arguments.positive("budget");
  const Share threshold = arguments.percent("threshold").value_or(default_threshold);
  const Run run = plan_sweep(arguments, options, arguments.text("output"), Purpose::tune);
  const Emission emission = prepare_emission(arguments, options.request, run);

  std::atomic<std::size_t> kernels_with_winners = 0;
  WinnerDiagnoses diagnoses;
  std::mutex adding;
  const auto search = [&](Sampler& sampler, const Request& request, const DeviceInfo& device,
                          const Journal& journal) {
    // A lone device's budget covers start-up too.
    const Stopwatch clock = run.jobs.size() == 1 ? since_start : Stopwatch{};
    const double lots =
        times_calls(sampler.method()) ? std::max(1.0, static_cast<double>(request.sizes.size()) / 2) : 1;
    const Seconds time{budget.value_or(lots * (device.kind == DeviceKind::cpu ? 60 : 20))};
    const Seconds spent = time * run.options.supervisor->done_before(device).value;
    const TuneGoal goal{time, threshold, [&] { return spent + clock.elapsed(); }};
    std::set<std::string> kernels;
    for (const SearchResult& found : tune(sampler, request, goal, journal)) {
      if (!found.fastest || !found.leanest)
        continue;
      const auto& [type, array, kernel, whole_reduction, stride, offset] = found.problem;
      kernels_with_winners += kernels.insert(kernel).second ? 1U : 0U;
      if (const std::lock_guard lock{adding}; found.diagnosed) {
        const auto job =
            std::ranges::find(run.jobs, &device, [](const DeviceJob& one) { return &one.device; });
        diagnoses[{job->plan.origin->source, work_key(found.fastest->point, found.fastest->method)}] =
            *found.diagnosed;
      }
      for (const std::string& note : {found.fastest->note, found.leanest->note})
        if (!note.empty())
          warn(fmt::format("{}{}: {}", kernel, request.sizes.size() > 1 ? " on " + describe(array) : "",
                           note));
      if (const auto file = emission.files.find({kernel, array}); file != emission.files.end()) {
        const Measurement& winner = emission.launch == Winner::fastest ? *found.fastest : *found.leanest;
        replace_file(file->second,
                     stand_alone_source(options.request.kernel_of(winner.point.variant), winner, device));
        notice("Wrote " + file->second.string() + ".");
      }
    }
  };
  SweepResult result = measure_sweep(run, options, search);
  for (Row& row : result.rows) {
    SeriesFacts facts = *row.series;
    facts.searched = Searched::yes;
    row.series = std::make_shared<SeriesFacts>(facts);
  }
  print((arguments.has("json") ? winners_json : winners_text)(result.rows, threshold, diagnoses));
  run.announce_files();
  if (kernels_with_winners < run.jobs.size() * options.request.kernels.size() &&
      result.outcome == Outcome::success)
    throw DeviceError(fmt::format("no launch of a kernel ran, so it has no winner{}; the reasons are above",
                                  emission.files.empty() ? "" : " for --emit to write"));
  return result.outcome;
}

}  // namespace

Command sweep_command() {
  const auto run_sweep = [](const Arguments& arguments) {
    return supervised_sweep(arguments, [&](SweepOptions& options) {
      const Run run = plan_sweep(arguments, options, arguments.required("output"), Purpose::sweep);
      const SweepResult result = measure_grid(run, options);
      print(sweep_summary({list_of(result.rows), default_threshold}));
      run.announce_files();
      return result.outcome;
    });
  };
  const Option output{"output,o", "FILE.csv",
                      "The results; %h, %d and %r stand for host, device index and rank"};
  return {
      .name = "sweep",
      .synopsis = "-o FILE.csv [OPTIONS]",
      .summary = "Measure bandwidth over a grid of workgroup counts and sizes",
      .examples = {"clsweep sweep -o gpu.csv",
                   "clsweep sweep --kernel dot --type double --groups 8..256+8 --group-size 256 -o dot.csv",
                   "clsweep sweep --size 1MiB..1GiBx4 --groups 1024 --group-size 256 -o sizes.csv",
                   "clsweep sweep -d all -o run-%d.csv"},
      .options = Options{output} + sweep_options(),
      .run = run_sweep};
}

Command tune_command() {
  return {.name = "tune",
          .synopsis = "[-o FILE.csv] [OPTIONS]",
          .summary = "Search for the fastest launch, and the leanest (smallest) that still saturates",
          .examples = {"clsweep tune", "clsweep tune --kernel sum --budget 10 --emit sum.cl -o tune.csv",
                       "clsweep tune --finish all --size 16KiB..64MiBx16 -o lengths.csv"},
          .options = tune_options() + sweep_options(),
          .run = [](const Arguments& arguments) {
            return supervised_sweep(arguments, std::bind_front(run_tune, std::cref(arguments)));
          }};
}

}  // namespace clsweep
