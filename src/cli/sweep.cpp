#include "cli/commands.hpp"
#include "cli/device_run.hpp"

namespace clsweep::cli {
namespace {

void add_sweep_command_options(Options& options) {
  add_value(options, "output,o", "FILE.csv",
            "Where the rows go; %h, %d and %r stand for host, device index and rank");
  add_sweep_options(options);
  add_resume_option(options);
}

Outcome run_sweep(const Arguments& arguments) {
  const SweepOptions options = read_sweep_options(arguments);
  const auto assignments =
      assign_devices(arguments, options, arguments.required("output"), plan::Purpose::sweep);
  const Outcome outcome = sweep_and_summarise(arguments, options, assignments).outcome;
  announce_files(assignments);
  return outcome;
}

}  // namespace

Command sweep_command() {
  return {
      .name = "sweep",
      .synopsis = "-o FILE.csv [OPTIONS]",
      .summary = "Measure bandwidth over a grid of workgroup counts and sizes",
      .examples = {"clsweep sweep -o gpu.csv",
                   "clsweep sweep --kernel dot --type double --groups 8..256+8 --group-size 256 -o dot.csv",
                   "clsweep sweep --size 1MiB..1GiBx4 --groups 1024 --group-size 256 -o sizes.csv",
                   "clsweep sweep -d all -o run-%d.csv"},
      .add_options = add_sweep_command_options,
      .run = run_sweep};
}

}  // namespace clsweep::cli
