#include "studies/program/study.hpp"

#include <fmt/format.h>

#include "base/console.hpp"
#include "studies/program/applying.hpp"
#include "studies/program/folder.hpp"
#include "studies/program/search.hpp"
#include "studies/program/views.hpp"
#include "views/report/report.hpp"

namespace clsweep::capture {
namespace {

constexpr const char* page_file = "report.html";

void write_page(const Capture& capture) {
  const Studies studies{study()};
  write_report(capture.folder / page_file, read_results({&capture.folder, 1}, studies, Accepted::any),
               {.privacy = capture.options.privacy});
}

Outcome run_capture(const Arguments& arguments) {
  const auto applying = arguments.has("apply") ? std::optional<Applying>{arguments} : std::nullopt;
  Capture capture = applying ? Capture{arguments, applying->output, applying->launches()}
                             : Capture{arguments, arguments.required("output")};
  if (save_kernels(capture) == Outcome::own_fault)
    return Outcome::own_fault;
  if (const std::filesystem::path old = capture.folder / search_file; std::filesystem::exists(old))
    warn(fmt::format("{} is from an earlier run", old.string()));
  // They would be taken for this run's.
  for (const char* file : {accesses_name, page_file})
    if ((capture.time || !capture.rows.empty()) && arguments.has("force") &&
        written_by_clsweep(capture.folder / file))
      std::filesystem::remove(capture.folder / file);
  std::vector<std::string> written;
  // A run that saves nothing is meant to cost nothing.
  if (!capture.stems.empty() && !std::filesystem::exists(capture.folder / page_file)) {
    write_page(capture);
    written.emplace_back(page_file);
  }
  const Outcome outcome = capture.conclude(written);
  if (applying && !capture.rows.empty())
    notice("\n" + std::string{trimmed(applying->text(capture.matches))});
  return outcome;
}

Command capture_command() {
  const Options own{{"output,o", "DIR", "The folder for the results (default with --apply DIR: DIR-applied)"},
                    {"apply", "DIR",
                     "Run the program with the faster launches that 'profile' proved in this folder. Saves "
                     "kernels only with "
                     "--top or --kernel"},
                    {"kernel", "LIST", "Save only kernels of these names"}};
  return {.name = "capture",
          .synopsis = "-o DIR | --apply DIR [OPTIONS] -- PROGRAM [ARGUMENT...]",
          .summary = "Run any OpenCL program, list its kernels by time, and save the heaviest",
          .details = "The exit code is the program's, or 2 if it succeeded and no kernel was seen.",
          .examples = {"clsweep capture -o solver -- ./solver input.dat",
                       "clsweep capture -o list --top 0 -- python3 train.py",
                       "clsweep capture -o one --kernel spmv --max-size 32GiB -- ./solver",
                       "clsweep capture --apply clsweep-profile -- ./solver input.dat"},
          .takes_program = true,
          .options = own + capture_options() +
                     Options{timeout_option(),
                             {"anonymous", "",
                              "Write no host name, command line or call site, and no source into the page"},
                             {"force", "", "Replace existing output"}},
          .run = run_capture};
}

}  // namespace

Options program_options() {
  return capture_options() + Options{{"budget", "SECONDS",
                                      "Time for saving, testing and tuning kernels after the program ends "
                                      "(default: 20 on a GPU, 60 on a CPU)"}};
}

Outcome profile_program(const Arguments& arguments, const std::filesystem::path& folder) {
  // Bad options are refused before the program runs.
  search_options(arguments);
  std::ignore = arguments.positive("budget");
  const std::filesystem::path searched = folder / search_file;
  const std::array own_files{searched, record_path(searched), folder / proofs_file, folder / accesses_name,
                             folder / page_file};
  remove_abandoned_spools(folder);  // Even if this run is refused.
  if (std::filesystem::exists(folder))
    for (const std::filesystem::path& file : own_files)
      prepare_unnamed_output(file, arguments.overwrite());

  Capture capture{arguments, folder};
  if (capture.rows.empty() && !capture.time)
    return capture.conclude({});
  for (const std::filesystem::path& file : own_files)
    std::filesystem::remove(file);
  std::vector<std::string> written;
  // A wrong launch is no finding here: most were never the program's.
  if (search_launches(capture) == Outcome::own_fault)
    return Outcome::own_fault;
  for (const char* file : {accesses_name, search_file})
    if (std::filesystem::exists(folder / file))
      written.emplace_back(file);
  write_page(capture);
  written.emplace_back(page_file);
  return capture.conclude(written);
}

Study study() {
  constexpr auto figures = names_of(ProgramFigure{});
  return {.command = capture_command(),
          .files = program_files(),
          .subject = "A program's kernels on",
          .figures = {figures.begin(), figures.end()},
          .figure = programs_figure,
          .page = programs_page,
          .text = programs_text,
          .json = kernels_json,
          .more_json = programs_json,
          .gated_rows = [](Inputs) -> std::vector<Row> {
            throw InputError(
                "a program's calls are timed once, which cannot be judged; compare the two folders, or the "
                "sweep.csv of each profile");
          }};
}

}  // namespace clsweep::capture
