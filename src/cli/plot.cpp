#include <fmt/format.h>

#include <algorithm>

#include "analyze/highlights.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/render.hpp"
#include "cli/result_files.hpp"
#include "cli/row_filter.hpp"
#include "core/errors.hpp"
#include "present/sweep_figures.hpp"
#include "present/table.hpp"

namespace clsweep::cli {
namespace {

using present::SweepView;

enum class PlotKind { groups, threads, heatmap, saturation, size, search };
constexpr auto names_of(PlotKind) {
  return std::to_array<std::string_view>({"groups", "threads", "heatmap", "saturation", "size", "search"});
}

void add_plot_options(Options& options) {
  add_value(options, "output,o", "FILE",
            "The figure: .svg, .png, .pdf, or .gp for a gnuplot script with the data in it");
  add_value(options, "kind", "KIND", "groups (default), threads, heatmap, saturation, size, search");
  add_filter_options(options);
  add_value(options, "threshold", "PERCENT", "The share of the peak that counts as saturated (default: 90)");
  add_switch(options, "log-y", "Put bandwidth on a log scale, for devices of very different speeds");
  add_value(options, "title", "TEXT", "The figure's title");
  add_switch(options, "bare", "Leave out the title and the note, for a paper that has its own caption");
  add_switch(options, "force", "Overwrite the figure if it exists");
}

present::Figure plot_of_sweep(const Arguments& arguments, SweepView view,
                              const std::vector<analyze::Series>& all) {
  if (all.empty())
    throw InputError(
        "no point has a bandwidth, so there is nothing to draw; 'clsweep analyze' gives the reasons");
  std::vector<analyze::Series> series = present::suited_to(view, all);
  if (view == SweepView::groups && series.size() < all.size()) {
    notice("Drawing against total threads, since not every series varies the count of workgroups.");
    return plot_of_sweep(arguments, SweepView::threads, all);
  }
  const std::string_view columns = view == SweepView::size ? "array_bytes" : "workgroups and workgroup_size";
  if (series.empty())
    throw InputError(
        fmt::format("--kind {} needs {}, which these rows lack; try --kind threads", name(view), columns));
  if (series.size() < all.size())
    warn(fmt::format("{} of the {} series have no {} and are left out", all.size() - series.size(),
                     all.size(), columns));
  if (!present::within_limits(view, series))
    throw InputError(fmt::format(
        "one figure holds at most {} series and {} points, and these {} series exceed that; choose "
        "with --device, --kernel, --variant or --size, or try --kind size, search or fleet",
        present::most_figure_series, with_commas(present::most_figure_points), with_commas(series.size())));
  return present::sweep_figure(view, series,
                               {arguments.percent("threshold").value_or(analyze::default_threshold),
                                arguments.has("log-y") ? present::Scale::log10 : present::Scale::linear});
}

Outcome run_plot(const Arguments& arguments) {
  const auto& files = input_files(arguments);
  const std::filesystem::path output = arguments.required("output");
  auto kind = arguments.choice<PlotKind>("kind");
  prepare_figure(output, arguments.overwrite());
  present::Results results = read_result_files(files);
  filter_rows(arguments, results.rows);
  const auto series = analyze::group_series(results.rows);
  if (!kind)
    kind = std::ranges::any_of(analyze::families_of(series), analyze::is_search) ? PlotKind::search
                                                                                 : PlotKind::groups;
  present::Figure figure = plot_of_sweep(arguments, from_name<SweepView>(name(*kind)).value(), series);
  if (arguments.has("bare"))
    figure.title = figure.note = "";
  figure.title = arguments.text("title").value_or(figure.title);
  save_figure(figure, output, arguments.overwrite());
  return Outcome::success;
}

}  // namespace

Command plot_command() {
  return {.name = "plot",
          .synopsis = "FILE... -o OUT.{svg,png,pdf,gp} [--kind KIND]",
          .summary = "Draw a figure from CSV files",
          .examples = {"clsweep plot h100.csv -o h100.png",
                       "clsweep plot h100.csv h200.csv --kind saturation --kernel sum -o knees.svg",
                       "clsweep plot h100.csv --kind threads --variant wide --bare -o figure2.pdf"},
          .takes_files = true,
          .add_options = add_plot_options,
          .run = run_plot};
}

}  // namespace clsweep::cli
