#include "base/console.hpp"
#include "sweep/sweep_run.hpp"

namespace clsweep {
Command sweep_command(const RowView& summary) {
  const auto run_sweep = [summary](const Arguments& arguments) {
    const SweepOptions options = read_sweep_options(arguments);
    const Run run = plan_sweep(arguments, options, arguments.required("output"), Purpose::sweep);
    const SweepResult result = measure_grid(run, options);
    print(summary(result.rows, arguments));
    run.announce_files();
    return result.outcome;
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
