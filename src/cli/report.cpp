#include "present/report.hpp"

#include <fmt/format.h>

#include "analyze/saturation.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/result_files.hpp"
#include "core/errors.hpp"

namespace clsweep::cli {
namespace {

void add_report_options(Options& options) {
  add_value(options, "output,o", "FILE", "The page to write, ending in .html");
  add_value(options, "threshold", "PERCENT", "The share of the peak that counts as saturated (default: 90)");
  add_value(options, "tolerance", "PERCENT",
            "How far below its model's median a device is slow (default: 5)");
  add_value(options, "title", "TEXT", "The page's title");
  add_switch(options, "force", "Overwrite the page if it exists");
}

Outcome run_report(const Arguments& arguments) {
  const auto& files = input_files(arguments);
  const std::filesystem::path output = arguments.required("output");
  // A slip such as `-o *.csv --force` must not cost a measurement.
  if (const std::string extension = lower_case(output.extension().string());
      extension != ".html" && extension != ".htm")
    throw InputError(fmt::format("a report is an HTML page, so end the name {} in .html", output.string()));
  const present::ReportOptions options{arguments.percent("threshold").value_or(analyze::default_threshold),
                                       arguments.percent("tolerance").value_or(analyze::default_tolerance),
                                       arguments.text("title")};
  record::prepare_output(output, arguments.overwrite());
  record::replace_file(output,
                       present::report_page(read_result_files(files, Unreadable::skip_in_fleet), options));
  notice("Wrote " + output.string());
  return Outcome::success;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .synopsis = "FILE... -o OUT.html",
          .summary = "Write one offline page with the verdict, figures and tables",
          .examples = {"clsweep report h100.csv -o h100.html",
                       "clsweep report h100.csv h100-memory.csv h100-offload.csv -o h100.html",
                       "clsweep report nodes/*.csv -o cluster.html"},
          .takes_files = true,
          .add_options = add_report_options,
          .run = run_report};
}

}  // namespace clsweep::cli
