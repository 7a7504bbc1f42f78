#pragma once
// The commands that are no study, and what they share.

#include <set>

#include "base/command.hpp"
#include "base/os/os.hpp"
#include "render/figure.hpp"
#include "views/report/results.hpp"
#include "views/report/study.hpp"

namespace clsweep {

Command profile_command(const Studies& studies);
Command devices_command();
Command manual_command();
Command completion_command();

// `profile` into the user's documents, with the report opened.
Outcome profile_for_desktop(const os::Desktop& desktop);

// `profile --archive`.
Outcome archive_device(const Arguments& arguments);

// In the order of the help text.
std::vector<Command> all_commands();
// An InputError if there is none.
Command command_named(std::string_view word);

// The command's own options and --help, and then those under each heading.
Options options_of(const Command& command);

// A list for each heading, in the order of their first options.
std::vector<Options> by_heading(const Options& options);

// The summary and the details, as sentences.
std::string description_of(const Command& command);

// `words` follow the command's name. A command with a --config option also reads that INI file; the command
// line wins over it.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

std::string help_text(const Command& command);

// The options that choose, order and name what `plot`, `analyze` and `report` show.
Options filter_options();

struct Selection {
  std::set<DeviceKey> devices;  // Those that --device admits, as they are now called.
  std::string left_out;         // A sentence, which has been printed too; empty if nothing is.
};

// Removes the rows and files that a filter excludes. A filter that leaves none is an InputError that lists
// what there is.
Selection apply_filters(const Arguments& arguments, Results& results);

// Applies --x-range, --y-range and --width. Says how many points the ranges hide, in the note too.
void fit_to_paper(const Arguments& arguments, Figure& figure);

}  // namespace clsweep
