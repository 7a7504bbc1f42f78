#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/render.hpp"
#include "cli/result_files.hpp"
#include "cli/row_filter.hpp"
#include "core/errors.hpp"
#include "present/fleet_figure.hpp"
#include "present/memory_view.hpp"
#include "present/offload_figures.hpp"
#include "present/sweep_figures.hpp"
#include "present/table.hpp"

namespace clsweep::cli {
namespace {

using present::SweepView;

enum class PlotKind { groups, threads, heatmap, saturation, size, search, fleet, memory, time, break_even };
constexpr auto names_of(PlotKind) {
  return std::to_array<std::string_view>({"groups", "threads", "heatmap", "saturation", "size", "search",
                                          "fleet", "memory", "time", "break-even"});
}

void add_plot_options(Options& options) {
  add_value(options, "output,o", "FILE",
            "The figure: .svg, .png, .pdf, or .gp for a gnuplot script with the data in it");
  add_value(
      options, "kind", "groups|threads|heatmap|saturation|size|search|fleet|memory|time|break-even",
      "What to draw (default: groups; for a file of tune, search; of memory, memory; of offload, time)");
  add_filter_options(options);
  add_value(options, "threshold", "PERCENT", "The share of the peak that counts as saturated (default: 90)");
  add_value(options, "tolerance", "PERCENT",
            "How far below its model's median a device is slow (default: 5)");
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
        "with --device, --kernel, --variant or --size, give fewer files, or try another --kind",
        present::most_figure_series, with_commas(present::most_figure_points), with_commas(series.size())));
  return present::sweep_figure(view, series,
                               {arguments.percent("threshold").value_or(analyze::default_threshold),
                                arguments.has("log-y") ? present::Scale::log10 : present::Scale::linear});
}

present::Figure plot_of_fleet(const Arguments& arguments, const present::Results& results) {
  present::Figure figure = present::fleet_figure(
      present::fleet_of(results, arguments.percent("tolerance").value_or(analyze::default_tolerance)));
  if (figure.panels.empty())
    throw InputError(
        "--kind fleet needs several devices of one model that ran the same launches; give all their files");
  return figure;
}

present::Figure plot_of_memory(const Arguments& arguments, std::vector<MemoryRow> rows) {
  std::erase_if(rows, [&](const MemoryRow& row) {
    return row.status != Status::ok || !device_wanted(arguments, row.source);
  });
  if (rows.empty())
    throw InputError("--kind memory needs a file of 'clsweep memory' with an ok row of a chosen device");
  return present::memory_figure(analyze::memory_curves(rows));
}

present::Figure plot_of_offload(const Arguments& arguments, PlotKind kind,
                                std::vector<offload::Finding> findings) {
  std::erase_if(findings, [&](const offload::Finding& finding) {
    return !finding.conclusion || !device_wanted(arguments, finding.study.source);
  });
  if (findings.empty())
    throw InputError(fmt::format(
        "--kind {} needs a file of 'clsweep offload' with an ok job of a chosen device", name(kind)));
  return kind == PlotKind::time ? present::offload_time_figure(findings)
                                : present::offload_break_even_figure(findings);
}

present::Figure plot_of(const Arguments& arguments, std::optional<PlotKind> kind, present::Results results) {
  const PlotKind without_sweep = results.memory.empty() ? PlotKind::time : PlotKind::memory;
  if (!kind && results.rows.empty())
    kind = without_sweep;
  if (kind == PlotKind::memory || kind == PlotKind::time || kind == PlotKind::break_even) {
    for (const char* option : {"kernel", "variant", "size", "log-y"})
      if (arguments.has(option))
        throw InputError(fmt::format("--{} applies only to the figures of a sweep; leave it out", option));
    return kind == PlotKind::memory ? plot_of_memory(arguments, results.memory)
                                    : plot_of_offload(arguments, *kind, results.offload);
  }
  if (results.rows.empty())
    throw InputError(fmt::format("--kind {} needs a file of a sweep; try --kind {}", name(kind.value()),
                                 name(without_sweep)));
  filter_rows(arguments, results.rows);
  if (kind == PlotKind::fleet)
    return plot_of_fleet(arguments, results);
  const auto series = analyze::group_series(results.rows);
  const auto searched = present::searched_series(series);
  kind = kind.value_or(searched.empty() ? PlotKind::groups : PlotKind::search);
  present::Figure figure = plot_of_sweep(arguments, from_name<SweepView>(name(*kind)).value(),
                                         kind == PlotKind::search && !searched.empty() ? searched : series);
  figure.note = std::string{trimmed(warn_of_bad_rows(results.rows) + " " + figure.note)};
  return figure;
}

Outcome run_plot(const Arguments& arguments) {
  const auto& files = input_files(arguments);
  const std::filesystem::path output = arguments.required("output");
  const auto kind = arguments.choice<PlotKind>("kind");
  prepare_figure(output, arguments.overwrite());
  present::Figure figure = plot_of(
      arguments, kind,
      read_result_files(files, kind == PlotKind::fleet ? Unreadable::skip_in_fleet : Unreadable::refuse));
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
