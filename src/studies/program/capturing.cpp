#include "studies/program/capturing.hpp"

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/list.hpp"
#include "device/choice.hpp"
#include "studies/program/program_time.hpp"
#include "studies/program/views.hpp"

namespace clsweep::capture {
namespace {

namespace fs = std::filesystem;

Selection read_selection(const Arguments& arguments) {
  if (arguments.program.empty())
    throw InputError(fmt::format(
        "name the program after '--', as in 'clsweep {} -o DIR -- ./solver input.dat'", arguments.command));
  Selection selection;
  if (const auto names = arguments.text("kernel"))
    std::ranges::move(split(*names, ","), std::inserter(selection.kernels, selection.kernels.end()));
  // A run with advice is for its times and its results, and saving would disturb the times.
  selection.hashes = arguments.has("apply");
  const std::string top = arguments.text("top").value_or(
      std::to_string(std::max<std::size_t>(selection.hashes ? 0 : 5, selection.kernels.size())));
  if (!number_from<std::size_t>(top))
    reject_value("top", top, "a whole number, or 0 to save nothing");
  selection.top = number_from<std::size_t>(top).value_or(0);
  const std::vector<Bytes> sizes = parse_sizes("max-size", arguments.text("max-size").value_or("8GiB"));
  if (sizes.size() != 1)
    reject_value("max-size", arguments.required("max-size"), "one size, such as 16GiB");
  selection.most_bytes = sizes.front();
  // The program may need the disk, unless the user has said how much we may take.
  selection.disk_share = Share{arguments.has("max-size") ? 0.9 : 0.1};
  selection.timeout = RunOptions{arguments}.timeout;
  return selection;
}

// All that can be refused is, before the program runs.
Recording new_recording(const Arguments& arguments, const fs::path& folder,
                        std::vector<spool::ProvenLaunch> launches) {
  if (!os::this_system().can_preload)
    throw InputError(
        "capturing a program needs Linux. Here, give a kernel to 'clsweep tune --kernel-file', or read a "
        "folder "
        "that was captured on Linux with 'clsweep analyze'");
  Selection selection = read_selection(arguments);
  selection.launches = std::move(launches);
  if (folder.empty() || folder.string().find('%') != std::string::npos)
    reject_value("output", folder.string(), "a folder with no % in its name");
  const bool is_new = !fs::exists(folder);
  remove_abandoned_spools(folder);
  prepare_unnamed_output(folder / list_file, arguments.overwrite());
  prepare_unnamed_output(folder / trace_file, arguments.overwrite());
  for (const char* file : time_file_names)
    prepare_unnamed_output(folder / file, arguments.overwrite());
  if (std::error_code no_permissions_here; is_new)
    fs::permissions(folder, fs::perms::owner_all, no_permissions_here);
  return {folder, std::move(selection)};
}

}  // namespace

Options capture_options() {
  return {{"top", "N", "Save the N kernels that take the most time; 0 only lists them (default: 5)"},
          {"max-size", "SIZE", "The most data to save (default: 8GiB, or a tenth of the free disk if less)"}};
}

Capture::Capture(const Arguments& command, fs::path output, std::vector<spool::ProvenLaunch> launches)
    : arguments(command),
      options(command),
      folder(std::move(output)),
      recording(new_recording(command, folder, std::move(launches))),
      end_(recording.run(command.program)) {
  os::catch_interrupts();
  Listing listing = recording.read(options.privacy == Privacy::anonymous ? "" : os::host_name());
  rows = std::move(listing.rows);
  heavy = std::move(listing.heavy);
  matches = std::move(listing.matches);
  if (!rows.empty())
    write_list();
  time = write_time(*this, listing, end_);
  // An earlier run's list would be taken for this one's.
  if (time && rows.empty())
    fs::remove(folder / list_file);
}

Json Capture::device_of(const KernelRow& row) const {
  return {{"name", row.stamp.source().device},
          {"platform", row.stamp.origin->platform},
          {"wanted", arguments.texts("device")}};
}

DeviceInfo device_from(const Json& device) {
  const Inventory inventory = discover();
  const std::vector<std::string> wanted = device.at("wanted");
  const std::string name = device.at("name");
  for (const DeviceInfo& found :
       wanted.empty() ? inventory.devices : select_devices(inventory, wanted.back()))
    if (found.name == name && found.platform == device.at("platform").get<std::string>())
      return found;
  throw InputError(
      fmt::format("it ran on {}, which {}", name,
                  wanted.empty() ? "'clsweep devices' does not list" : "--device does not name"));
}

void Capture::write_list() const {
  write_private(folder / list_file, kernels_csv(rows));
}

Outcome Capture::conclude(std::vector<std::string> more_files) const {
  const std::string program = printable(arguments.program.front());
  for (const std::string& kernel :
       arguments.has("kernel") ? split(arguments.required("kernel"), ",") : Cells{})
    if (std::ranges::count(rows, kernel, &KernelRow::kernel) == 0)
      warn(fmt::format("{} launched no kernel named '{}'", program, kernel));
  if (time) {
    more_files.insert(more_files.begin(), trace_file);
    more_files.insert(more_files.begin(), time_file_names.begin(), time_file_names.end());
  }
  if (!rows.empty())
    more_files.insert(more_files.begin(), list_file);
  if (time || !rows.empty()) {
    notice("\n" + profile_text(read_profile(folder)) + "\n");
    notice(fmt::format("Wrote in {}: {}{}", folder.string(), join(more_files, ", "),
                       stems.empty()
                           ? ""
                           : fmt::format(", and the files of {}.\nThese hold the program's source and "
                                         "data, so only you can read them.",
                                         counted(stems.size(), "kernel"))));
  }
  if (end_.exit_code != 0)
    print_error(fmt::format("{} {}", program,
                            end_.signal.empty() ? fmt::format("failed with exit code {}", end_.exit_code)
                                                : "was ended by a signal: " + end_.signal));
  if (rows.empty() && time)
    print_error(fmt::format("no OpenCL kernel was seen in {}, though it made other OpenCL calls", program));
  else if (rows.empty())
    print_error(
        fmt::format("no OpenCL kernel was seen in {}. A program is not seen if it is linked statically, is "
                    "setuid, or drops LD_PRELOAD or CLSWEEP_CAPTURE from its children's environment",
                    program));
  return rows.empty() && end_.exit_code == 0 ? Outcome::bad_input : static_cast<Outcome>(end_.exit_code);
}

}  // namespace clsweep::capture
