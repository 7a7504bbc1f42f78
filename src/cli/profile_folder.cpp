#include "cli/profile_folder.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "render/figure_file.hpp"
#include "render/table.hpp"
#include "views/figures/sweep_figures.hpp"
#include "views/json/analysis_json.hpp"
#include "views/report/report.hpp"
#include "views/text/labels.hpp"

namespace clsweep {
namespace {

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
    notice(fmt::format(
        "gnuplot is not installed (Debian: gnuplot-nox), so there are scripts in place of the PNG files. "
        "Where there is gnuplot, `gnuplot *.gp` in {} makes them.",
        folder.string()));
}

}  // namespace

void prepare_presentation(const std::filesystem::path& folder, Overwrite overwrite) {
  for (const char* file : {"analysis.json", "report.html"})
    prepare_unnamed_output(folder / file, overwrite);
  for (const SweepView view : run_views)
    for (const char* extension : {"svg", "png", "gp"})
      prepare_unnamed_output(folder / run_figure_name(view, extension), overwrite);
}

void present_run(const Results& results, Overwrite overwrite) {
  const std::filesystem::path csv = results.files.front().name;
  const std::filesystem::path folder = csv.parent_path();
  const Findings findings{list_of(results.rows), default_threshold};
  const std::vector<Series> curves = main_curves(findings.series);
  print_run_curves(curves);

  Results sent = results;
  hide_folders(sent);
  replace_file(folder / "report.html", report_page(sent, {}));
  replace_file(folder / "analysis.json", analysis_json(results, findings, std::nullopt));
  std::vector<std::string> written{csv.filename().string(), "report.html", "analysis.json"};
  try {
    save_run_figures(folder, curves, overwrite, written);
  } catch (const InputError& error) {
    warn(error.what());
  }
  notice(fmt::format("Wrote in {}: {}", folder.string(), join(written, ", ")));
}

}  // namespace clsweep
