#include "studies/offload/options.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "device/choice.hpp"
#include "run/runner.hpp"

namespace clsweep::offload {
namespace {

Job default_job(Workload workload) {
  switch (workload) {
    case Workload::add: return {workload, {1, 100'000'000}, Repeats{1}};
    case Workload::expsin: return {workload, {1, 1'000'000}, Repeats{1000}};
    default: return {workload, {4000, 4000}, Repeats{100}};
  }
}

std::vector<Workload> chosen_workloads(const Arguments& arguments) {
  std::vector<Workload> workloads;
  for (const std::string& word : split(arguments.text("workload").value_or(all_names<Workload>()), ","))
    if (const auto workload = parse_choice<Workload>("workload", word);
        std::ranges::count(workloads, workload) == 0)
      workloads.push_back(workload);
  return workloads;
}

std::optional<Shape> asked_shape(Workload workload, const Arguments& arguments) {
  const auto elements = arguments.count("elements", max_elements);
  const auto rows = arguments.count("rows", max_elements);
  const auto columns = arguments.count("columns", max_elements);
  if (!is_matrix(workload) || !(rows || columns))
    return elements ? std::optional{scaled(workload, {1, 1}, static_cast<double>(*elements))} : std::nullopt;

  const Shape shape{rows ? *rows : *columns, columns ? *columns : *rows};
  if (shape.rows > max_elements / shape.columns)
    throw InputError(fmt::format("{} is over the limit of {} elements; give fewer --rows or --columns",
                                 size_text(workload, shape), with_commas(max_elements)));
  if (std::min(shape.rows, shape.columns) < shortest_side(workload))
    throw InputError(fmt::format("a grid of {} is all edge; give at least {} --rows and --columns",
                                 size_text(workload, shape), shortest_side(workload)));
  return shape;
}

}  // namespace

Options offload_options() {
  return {
      device_option(),
      {"workload", "LIST", "Any of add, expsin, rank1 and jacobi (default: all four)"},
      {"elements", "N",
       "Elements of a vector, or of a square matrix (default: 1e8 for add, 1e6 for expsin, 4000 x 4000 for "
       "rank1 and jacobi)"},
      {"rows", "N", "Rows of the matrix of rank1 or the grid of jacobi (default: --columns)"},
      {"columns", "N", "Its columns (default: --rows)"},
      {"repeats", "N",
       "Calls, or iterations, in the job (default: 1 for add, 1000 for expsin, 100 for rank1 and jacobi)"},
      {"way", "every_call|once|resident",
       "When the real run copies its data; all three are predicted (default: once)"},
      {"measure-to", "N",
       "Measure sizes above the job's up to N elements, to find the break-even (default: 128 MiB an array)"},
      {"predict-only", "", "Leave out the real run"},
      {"run-only", "", "Only run one job, in this process, and print its times as a line of JSON"},
      {"output,o", "FILE.csv", "Also write every figure there, for 'plot' and 'report'"},
      timeout_option(),
      {"force", "", "Overwrite the file"},
      {"anonymous", "", "Write no host name or device UUID"},
      {"json", "", "Print JSON in place of the tables"}};
}

std::vector<Job> offload_jobs(const Arguments& arguments) {
  const std::vector<Workload> workloads = chosen_workloads(arguments);
  if (arguments.has("rows") || arguments.has("columns")) {
    if (std::ranges::none_of(workloads, is_matrix))
      throw InputError("--rows and --columns are for rank1 and jacobi; size add and expsin with --elements");
    if (std::ranges::all_of(workloads, is_matrix) && arguments.has("elements"))
      throw InputError("the size is given twice; use either --elements, or --rows and --columns");
  }
  std::vector<Job> jobs;
  for (const Workload workload : workloads) {
    Job& job = jobs.emplace_back(default_job(workload));
    job.shape = asked_shape(workload, arguments).value_or(job.shape);
    job.repeats.value = arguments.count("repeats", 1'000'000'000).value_or(job.repeats.value);
    job.way = arguments.choice<Way>("way").value_or(job.way);
  }
  return jobs;
}

void fit_job(Job& job, const Arguments& arguments, const Room& room) {
  const auto reason = misfit(job.workload, job.shape, room);
  if (!reason)
    return;
  const std::string problem =
      fmt::format("{} of {} {}", name(job.workload), size_text(job.workload, job.shape), *reason);
  const auto largest = largest_fitting(job.workload, job.shape, room);
  if (!largest)
    throw InputError(problem + "; no size fits, so free some memory");
  if (asked_shape(job.workload, arguments))
    throw InputError(fmt::format("{}; use at most {}", problem, size_text(job.workload, *largest)));
  // Short of the limit, because free memory changes before the real run.
  job.shape = scaled(job.workload, *largest, 0.75);
  notice(fmt::format("The default {}, so it shrinks to {}.", problem, size_text(job.workload, job.shape)));
}

}  // namespace clsweep::offload
