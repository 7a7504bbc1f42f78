#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <boost/program_options.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "cli/commands.hpp"
#include "render/table.hpp"

namespace clsweep {
namespace {

namespace po = boost::program_options;

void store_config(const std::string& path, const po::options_description& options,
                  po::variables_map& values) {
  const std::string text = read_file(path, MiB);
  try {
    std::istringstream stream{plain_ini(text)};
    po::parsed_options parsed = po::parse_config_file(stream, options, true);
    for (po::option& option : parsed.options) {
      option.string_key = lower_case(option.string_key);
      option.unregistered = false;
      std::string& value = option.value.at(0);
      if (value.size() > 1 && value.front() == value.back() &&
          (value.front() == '"' || value.front() == '\''))
        value = value.substr(1, value.size() - 2);
    }
    po::store(parsed, values);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  } catch (const po::error& error) {
    throw InputError(
        fmt::format("{}: {}; write one option a line, as 'group-size = 256'", path, printable(error.what())));
  }
}

// Values are declared as text and converted by Arguments, because Boost would wrap -1 into an unsigned.
po::options_description described(const Options& listed) {
  const std::string_view heading = listed.front().heading;
  po::options_description options{std::string{heading.empty() ? "Options" : heading}, 100, 64};
  for (const auto& [names, placeholder, help, repetition, ignored] : listed) {
    if (placeholder.empty())
      options.add_options()(names.c_str(), po::bool_switch(), help.c_str());
    else if (repetition == Repetition::once)
      options.add_options()(names.c_str(), po::value<std::string>()->value_name(placeholder), help.c_str());
    else
      options.add_options()(names.c_str(), po::value<std::vector<std::string>>()->value_name(placeholder),
                            help.c_str());
  }
  return options;
}

}  // namespace

Options options_of(const Command& command) {
  Options options = command.options + Options{{"help,h", "", "Show this help"}};
  std::stable_partition(options.begin(), options.end(),
                        [](const Option& option) { return option.heading.empty(); });
  return options;
}

std::vector<Options> by_heading(const Options& options) {
  std::vector<Options> groups;
  for (const Option& option : options) {
    const auto group =
        std::ranges::find(groups, option.heading, [](const Options& g) { return g.front().heading; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(option);
  }
  return groups;
}

std::string description_of(const Command& command) {
  return std::string{trimmed(fmt::format("{}. {}", command.summary, command.details))};
}

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  const po::options_description options = described(options_of(command));
  Arguments arguments{.command = std::string{command.name}, .words = words};
  const auto dashes = command.takes_program ? std::ranges::find(words, "--") : words.end();
  if (dashes != words.end()) {
    arguments.program.assign(dashes + 1, words.end());
    if (arguments.program.empty())
      throw InputError("'--' must be followed by the program to run");
  }
  po::variables_map values;
  try {
    // An abbreviation that works today would break a script as soon as a similar option is added.
    constexpr int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed =
        po::command_line_parser({words.begin(), dashes}).options(options).style(style).run();
    for (const std::string& file : po::collect_unrecognized(parsed.options, po::include_positional))
      arguments.files.emplace_back(file);
    po::store(parsed, values);
  } catch (const po::error& error) {
    throw InputError(fmt::format("{}; see 'clsweep {} --help'", error.what(), command.name));
  }
  if (!command.takes_files && !arguments.files.empty())
    throw InputError(
        fmt::format("unexpected argument '{}'; {}see 'clsweep {} --help'", arguments.files.front().string(),
                    command.takes_program ? "put '--' before a program, and " : "", command.name));
  if (values.count("config") != 0)
    store_config(values["config"].as<std::string>(), options, values);

  for (const auto& [option, value] : values) {
    if (const auto* text = boost::any_cast<std::string>(&value.value()))
      arguments.values[option] = {*text};
    else if (const auto* texts = boost::any_cast<std::vector<std::string>>(&value.value()))
      arguments.values[option] = *texts;
    else if (value.as<bool>())
      arguments.values[option] = {};
  }
  return arguments;
}

std::string help_text(const Command& command) {
  std::ostringstream text;
  text << "Usage: clsweep " << command.name << ' ' << command.synopsis << "\n\n"
       << wrapped(description_of(command));
  for (const Options& group : by_heading(options_of(command)))
    text << '\n' << described(group);
  text << "\nExamples:\n";
  for (const std::string_view example : command.examples)
    text << "  " << example << '\n';
  return text.str();
}

}  // namespace clsweep
