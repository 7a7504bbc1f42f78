#include "cli/present_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/render.hpp"
#include "cli/result_files.hpp"
#include "core/errors.hpp"
#include "core/os.hpp"
#include "present/analysis_json.hpp"
#include "present/labels.hpp"
#include "present/report.hpp"
#include "present/sweep_figures.hpp"
#include "present/table.hpp"

namespace clsweep::cli {
namespace {

using present::SweepView;

constexpr std::array run_views{SweepView::groups, SweepView::threads, SweepView::heatmap,
                               SweepView::saturation};

std::string run_figure_name(SweepView view, std::string_view extension) {
  return fmt::format("{}.{}", name(view), extension);
}

void print_run_curves(std::span<const analyze::Series> series) {
  const std::size_t columns =
      std::min(os::terminal_columns(os::Stream::output).value_or(80), present::page_columns);
  const std::vector<DeviceKey> devices = analyze::devices_of(series);
  const present::Labels labels{series};
  for (const DeviceKey& device : devices) {
    const auto own = analyze::series_of(series, device);
    print(fmt::format(
        "\n{}{}", devices.size() > 1 ? labels.device(device) + "\n" : "",
        present::terminal_curves(own, analyze::default_threshold, columns,
                                 colour_wanted() ? present::Ink::coloured : present::Ink::plain)));
  }
}

// Adds the names of what it writes.
void save_run_figures(const std::filesystem::path& folder, std::span<const analyze::Series> series,
                      record::Overwrite overwrite, std::vector<std::string>& written) {
  bool scripts_only = false;
  for (const SweepView view : run_views) {
    const std::vector<analyze::Series> suited = present::suited_to(view, series);
    if (suited.empty())
      continue;
    if (!present::within_limits(view, suited)) {
      notice("There is too much for one figure; draw parts with 'clsweep plot' and its filters.");
      break;
    }
    const present::Figure figure = present::sweep_figure(view, suited, {});
    scripts_only =
        write_figure(figure, folder / run_figure_name(view, "png"), overwrite) == FigureFile::script;
    if (!scripts_only)
      write_figure(figure, folder / run_figure_name(view, "svg"), overwrite);
    written.push_back(run_figure_name(view, scripts_only ? "gp" : "{png,svg}"));
  }
  if (scripts_only)
    notice(fmt::format(
        "gnuplot is not installed (Debian: gnuplot-nox), so the figures were saved as scripts; report.html "
        "shows them all. Where there is gnuplot, `gnuplot *.gp` in {} makes the images.",
        folder.string()));
}

}  // namespace

void prepare_presentation(const std::filesystem::path& folder, record::Overwrite overwrite) {
  for (const char* file : {"analysis.json", "report.html"})
    record::prepare_output(folder / file, overwrite);
  for (const SweepView view : run_views)
    for (const char* extension : {"png", "svg", "gp"})
      record::prepare_output(folder / run_figure_name(view, extension), overwrite);
}

void present_run(const std::filesystem::path& csv, record::Overwrite overwrite) {
  const std::filesystem::path folder = csv.parent_path();
  const present::Results results = read_result_files({csv}, Unreadable::refuse);
  const std::vector<analyze::Series> series = analyze::group_series(results.rows);
  const std::vector<analyze::Series> curves = present::main_curves(series);
  print_run_curves(curves);

  record::replace_file(folder / "report.html", present::report_page(results, {}));
  record::replace_file(folder / "analysis.json",
                       present::analysis_json(results.rows, analyze::default_threshold, std::nullopt));
  std::vector<std::string> written{csv.filename().string(), "report.html", "analysis.json"};
  try {
    save_run_figures(folder, curves, overwrite, written);
  } catch (const InputError& error) {
    warn(error.what());
  }
  notice(fmt::format("Wrote in {}: {}", folder.string(), join(written, ", ")));
}

}  // namespace clsweep::cli
