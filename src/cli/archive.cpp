// A device's first run, as one file that its owner can give away. Each step is a worker of its own, so that
// one that crashes costs nothing but itself.

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "base/console.hpp"
#include "base/lists.hpp"
#include "base/os/os.hpp"
#include "cli/commands.hpp"
#include "device/choice.hpp"
#include "device/launcher.hpp"
#include "files/run_record.hpp"
#include "files/tarball.hpp"
#include "run/supervisor.hpp"
#include "search/options.hpp"

namespace clsweep {
namespace {

struct ArchiveStep {
  std::string command;
  std::string own_options;
  std::string taken_options;  // Of those given to `profile`. None can hold a path.
};

const std::array archive_steps{
    ArchiveStep{"devices", "--check", "timeout"},
    ArchiveStep{"sweep", "--anonymous", "timeout pin-bandwidth size groups group-size samples"},
    ArchiveStep{"tune", "--anonymous", "timeout pin-bandwidth size groups group-size samples budget"},
    ArchiveStep{"memory", "--anonymous", "timeout size"}};

void check_archive_options(const Arguments& arguments) {
  const auto allowed = split("archive device force anonymous " + archive_steps[2].taken_options, " ");
  for (const auto& [option, values] : arguments.values)
    if (std::ranges::count(allowed, option) == 0)
      throw InputError(
          fmt::format("--archive makes the same runs on every device, so it takes no --{}", option));
  if (!arguments.program.empty())
    throw InputError("--archive describes a device, so it takes no program");
  if (read_sweep_options(arguments).request.sizes.size() > 1)
    throw InputError("--archive takes one --size");
  std::ignore = arguments.positive("budget");
}

std::vector<std::string> step_words(const ArchiveStep& step, const Arguments& arguments,
                                    const DeviceInfo& device) {
  std::vector<std::string> words{step.command, step.own_options, "-d", std::to_string(device.index)};
  for (const std::string& option : split(step.taken_options, " "))
    if (const auto value = arguments.text(option); value || option == "budget")
      words.push_back(fmt::format("--{}={}",
                                  option == "size" && step.command == "memory" ? "max-size" : option,
                                  value.value_or("20")));
  return words;
}

// Drivers may print anything. Whole words go, since a name may be part of one.
std::string without_identity(const std::string& text) {
  std::vector<std::string> names{split(os::host_name(), ".").front()};
  for (const char* variable : {"USER", "LOGNAME", "USERNAME"})
    append_to(names, split(os::variable(variable).value_or(""), " "));
  const auto is_private = [&](const std::string& word) {
    const auto parts = split(lower_case(word), "@:;,.()[]<>'\"=");
    const auto is_identifier = [](const std::string& part) {
      return std::ranges::count_if(part, [](unsigned char letter) { return std::isxdigit(letter) != 0; }) >=
                 16 &&
             part.find('_') == std::string::npos;
    };
    const auto is_named = [&](const std::string& name) {
      return !name.empty() && (name.size() > 3 ? lower_case(word).find(lower_case(name)) != std::string::npos
                                               : std::ranges::count(parts, lower_case(name)) > 0);
    };
    return (word.find_first_of("/\\") != std::string::npos && !word.starts_with("GB/s")) ||
           std::ranges::any_of(parts, is_identifier) || std::ranges::any_of(names, is_named);
  };
  std::string result;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" \n", start), text.size());
    const std::string word = text.substr(start, end - start);
    result += (is_private(word) ? "[removed]" : word) + text.substr(end, 1);
    start = end + 1;
  }
  return result;
}

// Adds what it printed to the log. False if it failed.
bool run_archive_step(std::vector<std::string> words, const std::filesystem::path& folder, std::string& log) {
  const std::string name = words.front();
  std::string shown = "clsweep " + join(texts_of(words, shell_word), " ");
  const std::filesystem::path csv = folder / (name + ".csv");
  if (name != "devices") {
    shown += " -o " + csv.filename().string();
    words.insert(words.end(), {"-o", boost::replace_all_copy(csv.string(), "%", "%%")});
  }
  notice(shown);
  const WorkerEnd end = run_worker(
      command_job, {{"arguments", parse_arguments(command_named(name), {words.begin() + 1, words.end()})}},
      os::Streams::captured, {{no_rank_variable, "1"}});
  os::throw_if_interrupted();
  const bool succeeded = end.result && end.result->get<Outcome>() == Outcome::success;
  std::string said = end.process.errors + end.process.output;
  if (!end.result)
    said += fmt::format("clsweep: {}\n", end.failure ? end.failure->message : end.crash_cause());
  said = printable_lines(said);
  // A folder's name may hold spaces.
  for (const std::string& known :
       {folder.string(), os::variable("HOME").value_or("/"), os::variable("USERPROFILE").value_or("/"),
        std::filesystem::current_path().string()})
    boost::replace_all(said, known, "/");
  log += fmt::format("$ {}\n{}{}\n", shown, without_identity(said), succeeded ? "" : "It failed.\n");
  if (const auto path = record_path(csv); std::filesystem::exists(path)) {
    Json record = Json::parse(read_file(path, GiB));
    record["command"] = shown;
    replace_file(path, json_text(record) + "\n");
  }
  if (!succeeded)
    warn(fmt::format("'clsweep {}' failed; log.txt in the archive has its messages", name));
  return succeeded;
}

}  // namespace

Outcome archive_device(const Arguments& arguments) {
  check_archive_options(arguments);
  const DeviceInfo device = choose_device(arguments);
  const std::filesystem::path archive = expand_output(arguments.required("archive"), device, launcher_rank());
  prepare_output(archive, arguments.overwrite());
  os::catch_interrupts();

  const TemporaryFolder scratch;
  const std::filesystem::path folder = scratch.path / "clsweep-device";
  std::filesystem::create_directory(folder);
  replace_file(folder / "device.json", json_text(device_json(device, Privacy::anonymous)) + "\n");
  std::string log;
  Outcome outcome = Outcome::success;
  for (const ArchiveStep& step : archive_steps)
    if (!run_archive_step(step_words(step, arguments, device), folder, log))
      outcome = Outcome::device_failed;
  replace_file(folder / "log.txt", log);

  replace_file(archive, tarball_of(folder));
  notice(fmt::format("Wrote {}. Nothing has been sent anywhere.", archive.string()));
  return outcome;
}

}  // namespace clsweep
