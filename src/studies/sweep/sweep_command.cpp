#include "base/console.hpp"
#include "search/sweep_run.hpp"
#include "studies/sweep/commands.hpp"
#include "views/text/summary.hpp"

namespace clsweep {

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
                      "Where the rows go; %h, %d and %r stand for host, device index and rank"};
  return {
      .name = "sweep",
      .synopsis = "-o FILE.csv [OPTIONS]",
      .summary = "Measure bandwidth over a grid of workgroup counts and sizes",
      .examples = {"clsweep sweep -o gpu.csv",
                   "clsweep sweep --kernel dot --type double --groups 8..256+8 --group-size 256 -o dot.csv",
                   "clsweep sweep --size 1MiB..1GiBx4 --groups 1024 --group-size 256 -o sizes.csv",
                   "clsweep sweep -d all -o run-%d.csv"},
      .options = Options{output} + sweep_options() + Options{resume_option()},
      .run = run_sweep};
}

}  // namespace clsweep
