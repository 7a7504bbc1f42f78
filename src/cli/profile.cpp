#include <algorithm>

#include <fmt/format.h>

#include "base/console.hpp"
#include "cli/commands.hpp"
#include "cli/profile_folder.hpp"
#include "search/sweep_run.hpp"
#include "studies/program/study.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

Options profile_options() {
  return {{"output,o", "DIR",
           "The folder for the results; %h, %d and %r stand for host, device index and rank (default: "
           "clsweep-profile, then clsweep-profile-2 and so on)"},
          {"archive", "FILE.tar.gz",
           "Check, sweep and tune the device and measure its caches, and pack the results with no host name, "
           "user name, path or UUID"}};
}

// A plain rerun gets a new folder. --resume and --force mean the latest one.
std::string default_profile_folder(Opening opening) {
  const auto folder = [](unsigned run) {
    return run == 1 ? std::string{"clsweep-profile"} : fmt::format("clsweep-profile-{}", run);
  };
  unsigned runs = 0;
  while (std::filesystem::exists(folder(runs + 1)) && !std::filesystem::is_empty(folder(runs + 1)))
    ++runs;
  return folder(opening == Opening::refuse || runs == 0 ? runs + 1 : runs);
}

Outcome profile_into(const std::filesystem::path& folder, const Studies& studies, const Arguments& arguments,
                     SweepOptions& options) {
  const Overwrite overwrite = options.run.overwrite();
  const Run run = plan_sweep(arguments, options, (folder / "sweep.csv").string(), Purpose::sweep);
  for (const RunOutput& output : run.outputs) {
    prepare_unnamed_output(output.csv, overwrite);
    prepare_presentation(output.csv.parent_path(), overwrite);
  }

  const SweepResult result = measure_grid(run, options);
  print(sweep_summary({list_of(result.rows), default_threshold}));
  for (const RunOutput& output : run.outputs) {
    const auto measured = [&](const DevicePlan& plan) {
      return std::ranges::count(result.rows, plan.origin->source, &Row::source) > 0;
    };
    if (std::ranges::any_of(output.plans, measured))
      present_run(read_results({&output.csv, 1}, studies, Accepted::sweeps), overwrite);
  }
  return result.outcome;
}

Outcome run_profile(const Studies& studies, const Arguments& arguments) {
  if (arguments.has("archive"))
    return archive_device(arguments);
  const std::string folder =
      arguments.text("output").value_or(default_profile_folder(RunOptions{arguments}.opening));
  if (!arguments.program.empty())
    return capture::profile_program(arguments, folder, studies);
  for (const Option& option : capture::program_options())
    if (arguments.has(option.names))
      throw InputError(fmt::format("--{} applies to a program; name one after '--'", option.names));
  // Or a worker would choose a folder anew, beside that of the one that crashed.
  Arguments with_folder = arguments;
  with_folder.values["output"] = {folder};
  return supervised_sweep(with_folder,
                          std::bind_front(profile_into, folder, std::cref(studies), std::cref(arguments)));
}

}  // namespace

Command profile_command(const Studies& studies) {
  return {
      .name = "profile",
      .synopsis = "[-d DEVICE] [-o DIR] [OPTIONS] [-- PROGRAM [ARGUMENT...]]",
      .summary = "Sweep a device, or find a program's better launches, and save the CSV and a report",
      .examples = {"clsweep profile", "clsweep profile -d cpu -o xeon",
                   "clsweep profile -d all --kernel add,dot --type double",
                   "clsweep profile --archive my-gpu.tar.gz", "clsweep profile -- ./solver input.dat"},
      .takes_program = true,
      .options = profile_options() + sweep_options() + Options{resume_option()} + capture::program_options(),
      .run = std::bind_front(run_profile, std::cref(studies))};
}

}  // namespace clsweep
