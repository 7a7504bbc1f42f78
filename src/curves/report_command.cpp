#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "curves/report.hpp"

namespace clsweep {
namespace {

Options report_options() {
  return {{"output,o", "FILE", "The page to write, ending in .html"},
          {"threshold", "PERCENT", "The share of the peak that counts as saturated (default: 90)"},
          {"tolerance", "PERCENT", "How far below its model's median a device is slow (default: 5)"},
          {"title", "TEXT", "The page's title"},
          {"force", "", "Overwrite the page if it exists"}};
}

Outcome run_report(const Studies& studies, const Arguments& arguments) {
  const auto& files = arguments.required_files();
  const std::filesystem::path output = arguments.required("output");
  // A slip such as `-o *.csv --force` must not cost a measurement.
  if (const std::string extension = lower_case(output.extension().string());
      extension != ".html" && extension != ".htm")
    throw InputError(fmt::format("a report is an HTML page, so end the name {} in .html", output.string()));
  const ReportOptions options{arguments.percent("threshold").value_or(default_threshold),
                              arguments.percent("tolerance").value_or(default_tolerance),
                              arguments.text("title")};
  prepare_output(output, arguments.overwrite());
  replace_file(output,
               report_page(read_results(files, studies, Accepted::any, Unreadable::set_aside), options));
  notice("Wrote " + output.string());
  return Outcome::success;
}

}  // namespace

Command report_command(const Studies& studies) {
  return {.name = "report",
          .synopsis = "FILE... -o OUT.html",
          .summary = "Write one offline page with the verdict, figures and tables",
          .examples = {"clsweep report h100.csv -o h100.html",
                       "clsweep report h100.csv h100-memory.csv h100-offload.csv -o h100.html",
                       "clsweep report nodes/*.csv -o cluster.html"},
          .takes_files = true,
          .options = report_options(),
          .run = std::bind_front(run_report, std::cref(studies))};
}

}  // namespace clsweep
