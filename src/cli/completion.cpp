#include <fmt/format.h>

#include "base/console.hpp"
#include "cli/commands.hpp"

namespace clsweep {
namespace {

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

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the completion script for bash",
          .examples = {"source <(clsweep completion)"},
          .run = run_completion};
}

}  // namespace clsweep
