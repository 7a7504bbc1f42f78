#include <algorithm>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "cli/commands.hpp"
#include "point/sweep_csv.hpp"
#include "render/figure_file.hpp"
#include "views/figures/fleet_views.hpp"
#include "views/figures/sweep_figures.hpp"
#include "views/report/report.hpp"
#include "views/report/results.hpp"
#include "views/text/labels.hpp"

namespace clsweep {
namespace {

constexpr std::string_view fleet_kind = "fleet";

constexpr std::string_view against_threads =
    "Drawing against total threads, since not every series varies the count of workgroups.";

const Option slow_device_option{"tolerance", "PERCENT",
                                "A device is slow this far below its model's median (default: 5)"};

enum class Abscissa { workgroups, threads };
[[maybe_unused]] constexpr auto names_of(Abscissa) {
  return std::to_array<std::string_view>({"workgroups", "threads"});
}

std::vector<std::string_view> plot_kinds(const Studies& studies) {
  const auto views = clsweep::names_of(SweepView{});
  std::vector<std::string_view> kinds(views.begin(), views.end());
  kinds.push_back(fleet_kind);
  for (const Study& study : studies)
    kinds.insert(kinds.end(), study.figures.begin(), study.figures.end());
  return kinds;
}

Options plot_options(const Studies& studies) {
  std::string defaults =
      "groups, or stride or offset where they vary; after tune: search, or finish for calls of several sizes";
  for (const Study& study : studies)
    defaults += fmt::format("; after {}: {}", study.command.name, study.figures.front());
  return Options{
             {"output,o", "FILE", "The figure: .svg, .png, .pdf, or .gp (a gnuplot script with its data)"},
             {"kind", join(plot_kinds(studies), "|"), fmt::format("What to draw. By default {}", defaults)}} +
         filter_options() +
         Options{threshold_option,
                 slow_device_option,
                 {"log-y", "", "Put bandwidth on a log scale"},
                 {"x", "workgroups|threads", "The horizontal axis of --kind devices (default: workgroups)"},
                 {"x-range", "LOW..HIGH", "The ends of the horizontal axis; either may be left open"},
                 {"y-range", "LOW..HIGH", "The same for the vertical axis"},
                 {"width", "LENGTH",
                  "The printed width, such as 85mm, 18cm, 3.5in or 240pt; text keeps its size"},
                 {"title", "TEXT", "The figure's title"},
                 {"bare", "",
                  "Leave out the title, and print the note on standard error, for a paper's own caption"},
                 {"force", "", "Overwrite the figure if it exists"}} +
         import_options();
}

std::vector<std::string> unsuited_names(SweepView view, SeriesSpan all) {
  const Labels labels{all};
  std::vector<std::string> names;
  for (const Series& one : all)
    if (suited_to(view, {&one, 1}).empty())
      names.push_back(labels.series(one));
  return names;
}

Figure plot_of_sweep(const Arguments& arguments, SweepView view, const std::vector<Series>& all) {
  if (all.empty())
    throw InputError(
        "no point has a bandwidth, so there is nothing to draw; 'clsweep analyze' gives the reasons");
  std::vector<Series> series = suited_to(view, all);
  if (view == SweepView::groups && series.size() < all.size()) {
    notice(against_threads);
    return plot_of_sweep(arguments, SweepView::threads, all);
  }
  const std::string_view columns = view == SweepView::size     ? "array_bytes"
                                   : view == SweepView::finish ? "times of calls (see --finish)"
                                                               : "workgroups and workgroup_size";
  if (series.empty())
    throw InputError(
        fmt::format("--kind {} needs {}, which these rows lack; try --kind threads", name(view), columns));
  if (series.size() < all.size())
    warn(fmt::format("{} of the {} series have no {} and are left out: {}", all.size() - series.size(),
                     all.size(), columns, listed(unsuited_names(view, all))));
  if (!within_limits(view, series))
    throw InputError(fmt::format(
        "one figure holds at most {} series and {} points, and these {} series exceed that; choose "
        "with --device, --kernel, --variant or --size, give fewer files, or try another --kind",
        most_figure_series, with_commas(most_figure_points), with_commas(series.size())));
  ViewOptions options{.extent = arguments.has("x-range") ? Extent::whole : Extent::rise};
  if (arguments.has("log-y") || arguments.has("y-range"))
    options.bandwidth_scale = arguments.has("log-y") ? Scale::log10 : Scale::linear;
  if (arguments.choice<Abscissa>("x") == Abscissa::threads)
    options.abscissa = LaunchCount::work_items;
  else if (view == SweepView::devices && suited_to(SweepView::groups, series).size() < series.size())
    notice(against_threads);
  return sweep_figure(view, series, options);
}

SweepView first_view_of(SeriesSpan sweeps) {
  for (const SweepView view : {SweepView::stride, SweepView::offset})
    if (has_steps_along(view, sweeps))
      return view;
  return SweepView::groups;
}

Figure plot_of_fleet(const Arguments& arguments, const Results& results) {
  Figure figure = fleet_figure(fleet_of(results, arguments.percent("tolerance").value_or(default_tolerance)));
  if (figure.panels.empty())
    throw InputError(
        "--kind fleet needs several devices of one model that ran the same launches; give all their files");
  return figure;
}

// `kind` is empty for the default.
Figure plot_of(const Arguments& arguments, const Studies& studies, std::string_view kind,
               const Results& results, const Selection& selection) {
  if (kind.empty() && results.rows.empty())
    kind = results.studies.front()->figures.front();
  const auto study = std::ranges::find_if(
      studies, [&](const Study& one) { return std::ranges::count(one.figures, kind) > 0; });
  std::vector<std::string> unused;
  for (const Input& file : results.files)
    if (!file.kind.empty() &&
        file.kind != (study == studies.end() ? sweep_file().command : study->command.name))
      unused.push_back(file.name);
  if (!unused.empty() && unused.size() < results.files.size())
    notice(fmt::format("Left out, as this kind of figure shows nothing of theirs: {}. See --kind.",
                       listed(unused)));
  if (study != studies.end())
    return study->figure(kind, results.files,
                         [&](const DeviceKey& key) { return selection.devices.contains(key); });
  if (results.rows.empty())
    throw InputError(fmt::format("--kind {} needs a file of a sweep; try --kind {}", kind,
                                 results.studies.front()->figures.front()));
  if (kind == fleet_kind)
    return plot_of_fleet(arguments, results);
  const auto series =
      group_series(list_of(results.rows), arguments.percent("threshold").value_or(default_threshold));
  const auto searched = copies_of(of_kind(series, SeriesKind::search));
  const SweepView view =
      from_name<SweepView>(kind).value_or(searched.empty()                ? first_view_of(series)
                                          : has_calls_by_length(searched) ? SweepView::finish
                                                                          : SweepView::search);
  std::vector<Series> drawn = view == SweepView::search && !searched.empty() ? searched : series;
  if (drawn.size() < series.size())
    notice("The curves of sweeps are left out; --kind groups or devices draws them.");
  if (view == SweepView::devices && searched.size() < series.size() &&
      std::erase_if(drawn, [](const Series& one) { return one.kind == SeriesKind::search; }) > 0)
    notice("The launches of searches are left out; --kind search draws them.");
  Figure figure = plot_of_sweep(arguments, view, drawn);
  figure.note = std::string{trimmed(warn_of_bad_rows(results.rows) + " " + figure.note)};
  return figure;
}

Outcome run_plot(const Studies& studies, const Arguments& arguments) {
  const auto& files = arguments.required_files();
  const std::filesystem::path output = arguments.required("output");
  const std::string kind = lower_case(arguments.text("kind").value_or(""));
  if (arguments.has("kind") && std::ranges::count(plot_kinds(studies), kind) == 0)
    reject_value("kind", arguments.required("kind"), "one of " + join(plot_kinds(studies), ", "));
  if (arguments.has("x") && kind != name(SweepView::devices))
    throw InputError(
        "--x applies only to --kind devices; the kinds groups and threads each have their own axis");
  prepare_figure(output, arguments.overwrite());
  Results results = read_results(files, studies, Accepted::any, import_of(arguments, studies),
                                 kind == fleet_kind ? Unreadable::set_aside : Unreadable::refuse);
  const bool of_study =
      kind.empty() ? results.rows.empty() : kind != fleet_kind && !from_name<SweepView>(kind);
  for (const char* option : {"kernel", "variant", "size", "groups", "group-size", "log-y"})
    if (of_study && arguments.has(option))
      throw InputError(fmt::format("--{} applies only to the figures of a sweep; leave it out", option));
  const Selection selection = apply_filters(arguments, results);
  Figure figure = plot_of(arguments, studies, kind, results, selection);
  if (arguments.has("groups") ||
      arguments.has("group-size"))  // The peaks and knees are then those of the rest.
    figure.note = std::string{trimmed(figure.note + " " + selection.left_out)};
  fit_to_paper(arguments, figure);
  for (const std::string& warning : unfinished_warnings(results)) {
    warn(warning);
    figure.note = warning + " " + figure.note;
  }
  if (arguments.has("bare")) {
    if (!trimmed(figure.note).empty())
      notice(fmt::format("For your caption: {}", trimmed(figure.note)));
    figure.title = figure.note = "";
  }
  figure.title = arguments.text("title").value_or(figure.title);
  save_figure(figure, output, arguments.overwrite());
  return Outcome::success;
}

Outcome run_report(const Studies& studies, const Arguments& arguments) {
  const auto& files = arguments.required_files();
  const std::filesystem::path output = arguments.required("output");
  // A slip such as `-o *.csv --force` must not cost a measurement.
  if (const std::string extension = lower_case(output.extension().string());
      extension != ".html" && extension != ".htm")
    throw InputError(fmt::format("a report is an HTML page, so end the name {} in .html", output.string()));
  ReportOptions options{arguments.percent("threshold").value_or(default_threshold),
                        arguments.percent("tolerance").value_or(default_tolerance), arguments.text("title")};
  prepare_output(output, arguments.overwrite());
  Results results =
      read_results(files, studies, Accepted::any, import_of(arguments, studies), Unreadable::set_aside);
  hide_folders(results);
  options.left_out = apply_filters(arguments, results).left_out;
  if (arguments.has("anonymous")) {
    options.privacy = Privacy::anonymous;
    options.left_out = options.left_out.empty() ? "" : "Filters left out some of the results.";
    hide_identity(results);
  }
  write_report(output, results, options);
  notice("Wrote " + output.string());
  return Outcome::success;
}

}  // namespace

Command plot_command(const Studies& studies) {
  return {.name = "plot",
          .synopsis = "FILE... -o OUT.{svg,png,pdf,gp} [--kind KIND]",
          .summary = "Draw a figure from CSV files",
          .examples = {"clsweep plot h100.csv -o h100.png",
                       "clsweep plot h100.csv h200.csv --kind devices --kernel sum --width 85mm -o sum.pdf"},
          .takes_files = true,
          .options = plot_options(studies),
          .run = std::bind_front(run_plot, std::cref(studies))};
}

Command report_command(const Studies& studies) {
  return {
      .name = "report",
      .synopsis = "FILE... -o OUT.html",
      .summary = "Write one offline page with the verdict, figures and tables",
      .examples = {"clsweep report h100.csv -o h100.html",
                   "clsweep report h100.csv h100-memory.csv h100-offload.csv -o h100.html",
                   "clsweep report clsweep-profile --anonymous -o public.html"},
      .takes_files = true,
      .options = Options{{"output,o", "FILE", "The page to write, ending in .html"},
                         threshold_option,
                         slow_device_option,
                         {"title", "TEXT", "The page's title"},
                         {"anonymous", "", "Leave out hosts, command lines, paths, call sites and source"},
                         {"force", "", "Overwrite the page if it exists"}} +
                 filter_options() + import_options(),
      .run = std::bind_front(run_report, std::cref(studies))};
}

}  // namespace clsweep
