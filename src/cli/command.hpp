#pragma once
// A command is data: its help, manual page and shell completion all come from this description.

#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.hpp"

// Only declared: Boost's header takes seconds to compile, and commands need no more than the functions below.
namespace boost::program_options {
class options_description;
}

namespace clsweep::cli {

using Options = boost::program_options::options_description;

// How a command ended, short of an error. `main` turns it into the exit code.
enum class Outcome { success, finding, device_failed, undecided };

struct Command {
  std::string_view name;
  std::string_view synopsis;  // What follows the name: "FILE... -o OUT".
  std::string_view summary;   // One line.
  std::vector<std::string_view> examples;
  bool takes_files = false;
  void (*add_options)(Options&) = nullptr;
  Outcome (*run)(const Arguments&) = nullptr;
};

// Values are declared as text and converted by Arguments, because Boost would wrap -1 into an unsigned.
void add_switch(Options& options, const char* names, const char* help);
void add_value(Options& options, const char* names, const char* placeholder, const char* help);
// May be given more than once.
void add_values(Options& options, const char* names, const char* placeholder, const char* help);

// The command's own options and --help.
Options options_of(const Command& command);

// `words` follow the command's name. A command with a --config option also reads that INI file; the command
// line wins over it.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

std::string help_text(const Command& command);

}  // namespace clsweep::cli
