#include "studies/program/size_options.hpp"

#include <algorithm>
#include <map>
#include <string>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "base/text.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep::capture {
namespace {

// With -D joined to its macro.
std::vector<std::string> option_words(std::string options) {
  while (options.find("-D ") != std::string::npos)
    boost::replace_all(options, "-D ", "-D");
  return split(options, " ");
}

// By name. One that is given twice has no value.
std::map<std::string, std::string> defined_in(const std::string& options) {
  std::map<std::string, std::string> values;
  for (const std::string& word : option_words(options))
    if (const auto parts = split(word, "="); word.starts_with("-D") && parts.size() == 2)
      if (const auto [known, is_new] = values.emplace(parts[0].substr(2), parts[1]); !is_new)
        known->second.clear();
  return values;
}

}  // namespace

std::vector<std::vector<TiedMacro>> size_macro_guesses(const Descriptor& kernel) {
  constexpr std::size_t most_guesses = 4;  // Each costs several builds.
  const CapturedLaunch& launch = kernel.captured.value();
  std::vector<TiedMacro> all;
  std::size_t next = 0;
  for (const auto& [name, value] : defined_in(kernel.options))
    // Where sides are equal, names such as TILE_X and TILE_Y take them in turn.
    for (std::size_t step = 0; step < launch.dimensions(); ++step)
      if (const std::size_t i = (next + step) % launch.dimensions();
          value == std::to_string(launch.shape.sides[i])) {
        all.push_back({name, Expression{launch.dimensions() == 1 ? "group_size"
                                                                 : fmt::format("group_size_{}", "xyz"[i])}});
        next = i + 1;
        break;
      }
  // In two dimensions, one side's macro alone would leave the other side where it is.
  std::vector<std::vector<TiedMacro>> guesses;
  for (std::size_t i = 0; i < std::min(all.size(), most_guesses - 1); ++i)
    guesses.push_back({all[i]});
  if (all.size() > 1)
    guesses.insert(launch.dimensions() > 1 ? guesses.begin() : guesses.end(), all);
  return guesses;
}

std::optional<DescribedSource> with_tied(DescribedSource kernel, std::span<const TiedMacro> macros) {
  if (macros.empty())
    return kernel;
  const CapturedLaunch& launch = kernel.captured.value();
  const Scope scope = scope_of(kernel, point_of({}, GiB, launch.group_count(), launch.shape));
  std::vector<std::string> words = option_words(kernel.options);
  for (const TiedMacro& macro : macros) {
    if (std::erase(words, fmt::format("-D{}={}", macro.name, describe(macro.value.evaluate(scope)))) != 1)
      return std::nullopt;
    kernel.tied_macros.push_back(macro);
  }
  kernel.options = trimmed(join(words, " "));
  return kernel;
}

}  // namespace clsweep::capture
