#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/device_run.hpp"
#include "cli/present_run.hpp"

namespace clsweep::cli {
namespace {

void add_profile_options(Options& options) {
  add_value(options, "output,o", "DIR",
            "The folder for the results; %h, %d and %r stand for host, device index and rank (default: "
            "clsweep-profile, then clsweep-profile-2 and so on)");
  add_sweep_options(options);
  add_resume_option(options);
}

// A plain rerun gets a new folder. --resume and --force mean the latest one.
std::string default_profile_folder(record::Opening opening) {
  const auto folder = [](unsigned run) {
    return run == 1 ? std::string{"clsweep-profile"} : fmt::format("clsweep-profile-{}", run);
  };
  unsigned runs = 0;
  while (std::filesystem::exists(folder(runs + 1)) && !std::filesystem::is_empty(folder(runs + 1)))
    ++runs;
  return folder(opening == record::Opening::refuse || runs == 0 ? runs + 1 : runs);
}

Outcome run_profile(const Arguments& arguments) {
  const SweepOptions options = read_sweep_options(arguments);
  const std::filesystem::path folder =
      arguments.text("output").value_or(default_profile_folder(options.opening));
  const auto overwrite =
      options.opening == record::Opening::refuse ? record::Overwrite::refuse : record::Overwrite::allow;
  const auto assignments =
      assign_devices(arguments, options, (folder / "sweep.csv").string(), plan::Purpose::sweep);
  for (const Assignment& assignment : assignments)
    prepare_presentation(assignment.csv->parent_path(), overwrite);

  const RunResult result = sweep_and_summarise(arguments, options, assignments);
  for (const Assignment& assignment : assignments) {
    const auto measured = [&](const record::DevicePlan& plan) {
      return std::ranges::count(result.rows, plan.key, &Row::source) > 0;
    };
    if (std::ranges::any_of(assignment.plans, measured))
      present_run(*assignment.csv, overwrite);
  }
  return result.outcome;
}

}  // namespace

Command profile_command() {
  return {.name = "profile",
          .synopsis = "[-d DEVICE] [-o DIR] [OPTIONS]",
          .summary = "Sweep a device, give the verdict, and save the CSV, plots and a report",
          .examples = {"clsweep profile", "clsweep profile -d cpu -o xeon",
                       "clsweep profile -d all --kernel add,dot --type double"},
          .add_options = add_profile_options,
          .run = run_profile};
}

}  // namespace clsweep::cli
