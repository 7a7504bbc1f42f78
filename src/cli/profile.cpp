#include <algorithm>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "cli/commands.hpp"
#include "render/figure_file.hpp"
#include "render/table.hpp"
#include "search/sweep_run.hpp"
#include "studies/program/recording.hpp"
#include "studies/program/study.hpp"
#include "views/figures/sweep_figures.hpp"
#include "views/json/analysis_json.hpp"
#include "views/report/report.hpp"
#include "views/text/labels.hpp"
#include "views/text/summary.hpp"

namespace clsweep {
namespace {

constexpr const char* report_file = "report.html";
constexpr std::array run_views{SweepView::groups, SweepView::threads, SweepView::heatmap,
                               SweepView::saturation};

std::string run_figure_name(SweepView view, std::string_view extension) {
  return fmt::format("{}.{}", name(view), extension);
}

void print_run_curves(SeriesSpan series) {
  const std::size_t columns = std::min(os::terminal_columns(os::Stream::output).value_or(80), page_columns);
  const std::vector<DeviceKey> devices = devices_of(series);
  const Labels labels{series};
  for (const DeviceKey& device : devices) {
    const auto own = series_of(series, device);
    print(fmt::format("\n{}{}", devices.size() > 1 ? labels.device(device) + "\n" : "",
                      terminal_curves(own, columns, colour_wanted() ? Ink::coloured : Ink::plain)));
  }
}

// Adds the names of what it writes.
void save_run_figures(const std::filesystem::path& folder, SeriesSpan series, Overwrite overwrite,
                      std::vector<std::string>& written) {
  bool scripts_only = false;
  for (const SweepView view : run_views) {
    const std::vector<Series> suited = suited_to(view, series);
    if (suited.empty())
      continue;
    if (!within_limits(view, suited)) {
      notice("There is too much for one figure; draw parts with 'clsweep plot' and its filters.");
      break;
    }
    const Figure figure = sweep_figure(view, suited);
    write_figure(figure, folder / run_figure_name(view, "svg"), overwrite);
    scripts_only =
        write_figure(figure, folder / run_figure_name(view, "png"), overwrite) == FigureFile::script;
    written.push_back(run_figure_name(view, scripts_only ? "{gp,svg}" : "{png,svg}"));
  }
  if (scripts_only)
    notice(
        fmt::format("gnuplot is not installed ({}), so there are scripts in place of the PNG files. "
                    "Where there is gnuplot, `gnuplot *.gp` in {} makes them.",
                    os::this_system().where_gnuplot_is, folder.string()));
}

// Refuses, before any measuring, a folder in which `present_run` could not write its files.
void prepare_presentation(const std::filesystem::path& folder, Overwrite overwrite) {
  for (const char* file : {"analysis.json", report_file})
    prepare_unnamed_output(folder / file, overwrite);
  for (const SweepView view : run_views)
    for (const char* extension : {"svg", "png", "gp"})
      prepare_unnamed_output(folder / run_figure_name(view, extension), overwrite);
}

// Prints each device's curve; writes analysis.json, report.html and the figures; and says what it wrote.
// A missing or failing gnuplot costs only the image files, with a warning.
void present_run(const Results& results, Overwrite overwrite) {
  const std::filesystem::path csv = results.files.front().name;
  const std::filesystem::path folder = csv.parent_path();
  const Findings findings{list_of(results.rows), default_threshold};
  const std::vector<Series> curves = main_curves(findings.series);
  print_run_curves(curves);

  Results sent = results;
  hide_folders(sent);
  write_report(folder / report_file, sent, {});
  replace_file(folder / "analysis.json", analysis_json(results, findings, std::nullopt));
  std::vector<std::string> written{csv.filename().string(), report_file, "analysis.json"};
  try {
    save_run_figures(folder, curves, overwrite, written);
  } catch (const InputError& error) {
    warn(error.what());
  }
  notice(fmt::format("Wrote in {}: {}", folder.string(), join(written, ", ")));
}

Options profile_options() {
  return {{"output,o", "DIR",
           "The folder for the results; %h, %d and %r stand for host, device index and rank (default: "
           "clsweep-profile, then clsweep-profile-2 and so on)"},
          {"archive", "FILE.tar.gz",
           "Check, sweep and tune the device, measure its caches, and pack the results to share, with no "
           "host name, user name, path or UUID"}};
}

// A plain rerun gets a new folder. --resume and --force mean the latest one.
std::string default_profile_folder(Opening opening) {
  const auto folder = [](unsigned run) {
    return run == 1 ? std::string{"clsweep-profile"} : fmt::format("clsweep-profile-{}", run);
  };
  unsigned runs = 0;
  for (; std::filesystem::exists(folder(runs + 1)); ++runs) {
    capture::remove_abandoned_spools(folder(runs + 1));
    if (std::filesystem::is_empty(folder(runs + 1)))
      break;
  }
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
  const std::string folder = arguments.has("output") ? arguments.required("output")
                                                     : default_profile_folder(RunOptions{arguments}.opening);
  if (!arguments.program.empty())
    return capture::profile_program(arguments, folder);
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

Outcome profile_for_desktop(const os::Desktop& desktop) {
  std::filesystem::current_path(desktop.documents);
  const std::string folder = default_profile_folder(Opening::refuse);
  const Command command = command_named("profile");
  const Outcome outcome = command.run(parse_arguments(command, {"-o", folder}));
  if (const auto report = desktop.documents / folder / report_file; std::filesystem::exists(report)) {
    notice("Opening " + report.string());
    desktop.open(report);
  }
  return outcome;
}

Command profile_command(const Studies& studies) {
  return {
      .name = "profile",
      .synopsis = "[-d DEV] [-o DIR] [OPTIONS] [-- PROGRAM [ARGUMENT...]]",
      .summary = "Sweep a device, or find a program's better launches, and save the CSV and a report",
      .details =
          "With a program, --kernel names the program's kernels. Of the other measuring and kernel options, "
          "only --groups, --group-size, --samples and --config apply.",
      .examples = {"clsweep profile", "clsweep profile -d all --kernel add,dot --type double",
                   "clsweep profile --archive my-gpu.tar.gz", "clsweep profile -- ./solver input.dat"},
      .takes_program = true,
      .options =
          profile_options() + under_heading("Program options", capture::program_options()) + sweep_options(),
      .run = std::bind_front(run_profile, std::cref(studies))};
}

}  // namespace clsweep
