// The reference to every command: as a manual page, as docs/commands.md, and for the shell to complete from.

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/embedded.hpp"
#include "base/list.hpp"
#include "cli/commands.hpp"

namespace clsweep {
namespace {

enum class ManualFormat { man, markdown };

constexpr auto names_of(ManualFormat /*tag*/) {
  return std::to_array<std::string_view>({"man", "markdown"});
}

struct ManualEntry {
  std::string term;  // Literal text, as it is typed.
  std::string meaning;
};

struct ManualSection {
  std::string title;
  std::string usage;
  std::string text;
  std::string_view term_heading;
  std::vector<ManualEntry> entries;
  std::vector<std::string_view> shared_options;  // Titles of other sections.
  std::vector<std::string_view> examples;
};

ManualSection manual_overview(const std::vector<Command>& commands) {
  ManualSection section{.title = "Commands",
                        .usage = "clsweep COMMAND [OPTIONS]",
                        .text =
                            "Results go to standard output; progress and warnings to standard error. Every "
                            "command takes --help, and 'clsweep --version' gives the version and commit.",
                        .term_heading = "Command"};
  for (const Command& command : commands)
    section.entries.push_back({std::string{command.name}, std::string{command.summary}});
  return section;
}

std::vector<ManualEntry> entries_of(const Options& options) {
  std::vector<ManualEntry> entries;
  for (const Option& option : options)
    entries.push_back(
        {std::string{trimmed(join(option.spellings(), ", ") + " " + option.placeholder)}, option.help});
  return entries;
}

// Each command, and then each heading of options once.
std::vector<ManualSection> manual_of(const std::vector<Command>& commands) {
  std::vector<ManualSection> sections;
  std::vector<ManualSection> shared;
  for (const Command& command : commands) {
    ManualSection& section = sections.emplace_back(ManualSection{
        .title = std::string{command.name},
        .usage = std::string{trimmed(fmt::format("clsweep {} {}", command.name, command.synopsis))},
        .text = description_of(command),
        .term_heading = "Option",
        .examples = command.examples});
    for (const Options& group : by_heading(command.options)) {
      const std::string_view heading = group.front().heading;
      if (heading.empty()) {
        section.entries = entries_of(group);
        continue;
      }
      section.shared_options.push_back(heading);
      if (std::ranges::count(shared, heading, &ManualSection::title) == 0)
        shared.push_back(
            {.title = std::string{heading}, .term_heading = "Option", .entries = entries_of(group)});
    }
  }
  std::ranges::move(shared, std::back_inserter(sections));
  return sections;
}

ManualSection manual_on_lists() {
  return {
      .title = "Lists",
      .text = fmt::format("Options that take a list of numbers or sizes accept these forms, mixed freely. A "
                          "grid may have {} points.",
                          with_commas(max_points)),
      .term_heading = "Form",
      .entries = {{"1,2,4", "These values"},
                  {"1..16", "Every whole number from 1 to 16"},
                  {"8..256+8", "From 8 to 256 in steps of 8"},
                  {"1..4096x2", "From 1 to 4096, doubling"},
                  {"4096,64MiB,1.5GB",
                   "Sizes in bytes. KB, MB and GB are powers of 1000; KiB, MiB and GiB, or K, M and G alone, "
                   "powers of 1024"}}};
}

ManualSection manual_on_exit_codes() {
  ManualSection section{
      .title = "Exit codes",
      .text = "When 'capture' or 'profile' has run a program, the code is the program's own.",
      .term_heading = "Code"};
  for (const auto& [code, meaning] : outcome_meanings)
    section.entries.push_back({std::to_string(static_cast<int>(code)), std::string{meaning}});
  return section;
}

ManualSection manual_on_environment() {
  return {.title = "Environment",
          .text = "Under Slurm, MPI or Flux, the launcher's variables give each rank its device.",
          .term_heading = "Variable",
          .entries = {{"CLSWEEP_CLANG", "The Clang that reads your kernels' source"},
                      {"CLSWEEP_SYSFS", "Where to read AMD's and Intel's telemetry (default: /sys)"},
                      {"NO_COLOR", "Turns off colour on a terminal"},
                      {"OCL_ICD_VENDORS, OCL_ICD_FILENAMES",
                       "The OpenCL drivers to load; which variable applies depends on the loader"},
                      {"TMPDIR", "The folder for temporary files (default: /tmp); on Windows, TMP"}}};
}

std::vector<ManualSection> manual_sections() {
  const std::vector<Command> commands = all_commands();
  std::vector<ManualSection> sections = manual_of(commands);
  sections.insert(sections.begin(), manual_overview(commands));
  sections.insert(sections.end(), {manual_on_lists(), manual_on_exit_codes(), manual_on_environment()});
  return sections;
}

// One line of roff that prints as it is written, with hyphens and quotes that can be pasted into a shell.
std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\': line += "\\e"; break;
      case '-': line += "\\-"; break;
      case '\'': line += "\\(aq"; break;
      case '"': line += "\\(dq"; break;
      case '`': line += "\\(ga"; break;
      case '^': line += "\\(ha"; break;
      case '~': line += "\\(ti"; break;
      case '|': line += "|\\:"; break;  // A long list of choices may break here.
      default: line += c;
    }
  }
  return line + '\n';
}

std::string manual_as_roff(const std::vector<ManualSection>& sections) {
  std::string page = fmt::format(
      ".TH CLSWEEP 1 \"\" \"clsweep {}\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n"
      "clsweep \\- memory\\-bandwidth profiler for any OpenCL device\n",
      version());
  for (const ManualSection& section : sections) {
    page += ".SH " + roff_line(section.title);
    if (!section.usage.empty())
      page += ".B " + roff_line(section.usage) + ".PP\n";
    if (!section.text.empty())
      page += roff_line(section.text);
    for (const ManualEntry& entry : section.entries)
      page += ".TP\n.B " + roff_line(entry.term) + roff_line(entry.meaning);
    if (!section.shared_options.empty())
      page += ".PP\n" + roff_line(fmt::format("Also takes: {}.", join(section.shared_options, "; ")));
    if (section.examples.empty())
      continue;
    page += ".PP\nExamples:\n";
    for (const std::string_view example : section.examples)
      page += ".IP \"\" 4\n" + roff_line(example);
  }
  return page;
}

std::string with_backslash_before(std::string_view special, std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos)
      escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// The title must have only letters and spaces.
std::string link_to_section(std::string_view title) {
  return fmt::format("[{}](#{})", title, join(split(lower_case(title), " "), "-"));
}

std::string manual_as_markdown(const std::vector<ManualSection>& sections) {
  constexpr std::string_view markup = "\\|*<`";
  std::string page = "<!-- Written by: build/clsweep manual --format markdown > docs/commands.md -->\n";
  for (const ManualSection& section : sections) {
    page += fmt::format("\n{} {}\n", &section == &sections.front() ? "#" : "##", section.title);
    if (!section.usage.empty())
      page += fmt::format("\n`{}`\n", section.usage);
    if (!section.text.empty())
      page += fmt::format("\n{}\n", with_backslash_before(markup, section.text));
    if (!section.entries.empty())
      page += fmt::format("\n| {} | Meaning |\n|---|---|\n", section.term_heading);
    for (const ManualEntry& entry : section.entries)
      page += fmt::format("| `{}` | {} |\n", with_backslash_before("|", entry.term),
                          with_backslash_before(markup, entry.meaning));
    if (!section.shared_options.empty())
      page +=
          fmt::format("\nAlso takes: {}.\n", join(texts_of(section.shared_options, link_to_section), "; "));
    if (!section.examples.empty())
      page += fmt::format("\n```sh\n{}\n```\n", join(section.examples, "\n"));
  }
  return page;
}

Outcome run_manual(const Arguments& arguments) {
  const bool markdown = arguments.choice<ManualFormat>("format") == ManualFormat::markdown;
  print((markdown ? manual_as_markdown : manual_as_roff)(manual_sections()));
  return Outcome::success;
}

// Bash splits --option=value into three words. `-o default` offers file names when `words` is empty.
constexpr std::string_view completion_script =
    R"bash(# Bash completion for clsweep, written by 'clsweep completion'.
_clsweep() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  fi
  if ((COMP_CWORD == 1)); then
    words={commands}
  else
    case "${{COMP_WORDS[1]}} $previous" in
{cases}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _clsweep clsweep
)bash";

// A placeholder such as `man|markdown` lists the values that the option takes.
std::string completion_of_value(const std::string& placeholder) {
  if (placeholder.find('|') == std::string::npos)
    return "";
  return join(split(placeholder, "|"), " ");
}

std::string completion_cases(const Command& command) {
  std::string cases;
  std::vector<std::string> long_names;
  for (const Option& option : options_of(command)) {
    long_names.push_back(option.spellings().back());
    if (option.placeholder.empty())
      continue;
    const auto patterns = texts_of(option.spellings(), [&](const std::string& spelling) {
      return shell_word(fmt::format("{} {}", command.name, spelling));
    });
    cases += fmt::format("      {}) words={} ;;\n", join(patterns, " | "),
                         shell_word(completion_of_value(option.placeholder)));
  }
  return cases + fmt::format("      '{} '*) {}words={} ;;\n", command.name,
                             command.takes_files ? "[[ $current != -* ]] || " : "",
                             shell_word(join(long_names, " ")));
}

Outcome run_completion(const Arguments& /*none*/) {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names.append(command.name).append(" ");
    cases += completion_cases(command);
  }
  print(fmt::format(completion_script, fmt::arg("commands", shell_word(names + "--help --version")),
                    fmt::arg("cases", cases)));
  return Outcome::success;
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .synopsis = "[--format man|markdown]",
          .summary = "Print the reference to every command",
          .examples = {"clsweep manual | man -l -"},
          .options = {{"format", "man|markdown", "A manual page (the default) or Markdown"}},
          .run = run_manual};
}

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the completion script for bash",
          .examples = {"source <(clsweep completion)"},
          .run = run_completion};
}

}  // namespace clsweep
