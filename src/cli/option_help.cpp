#include "cli/option_help.hpp"

#include <boost/program_options/cmdline.hpp>
#include <boost/program_options/options_description.hpp>

namespace clsweep::cli {

std::vector<OptionHelp> option_help(const Command& command) {
  std::vector<OptionHelp> all;
  const Options options = options_of(command);
  for (const auto& option : options.options()) {
    OptionHelp help{.description = option->description()};
    // Boost gives the bare long name for an option that has no short one.
    const std::string short_name =
        option->canonical_display_name(boost::program_options::command_line_style::allow_dash_for_short);
    if (short_name.starts_with('-'))
      help.spellings.push_back(short_name);
    help.spellings.push_back("--" + option->long_name());
    if (option->semantic()->max_tokens() > 0)
      help.placeholder = option->format_parameter();
    all.push_back(std::move(help));
  }
  return all;
}

}  // namespace clsweep::cli
