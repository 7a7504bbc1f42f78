#include "studies/program/saved_source.hpp"

#include <algorithm>
#include <filesystem>
#include <regex>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/files.hpp"
#include "intercept/spool.hpp"
#include "kernel/source/source.hpp"

namespace clsweep::capture {
namespace {

// The names that lines of this form give. None that matters is long.
std::set<std::string> names_in(const std::string& text, const std::regex& form) {
  constexpr std::size_t longest_start = 300;
  std::set<std::string> names;
  for (const std::string& line : split(text, "\n")) {
    const std::string start = line.substr(0, longest_start);
    if (std::smatch match; std::regex_search(start, match, form, std::regex_constants::match_continuous))
      names.insert(match[1]);
  }
  return names;
}

// What a -D option does, as a line of source.
std::string definition_of(const std::string& option) {
  std::string text{trimmed(option.substr(2))};
  std::erase(text, '"');
  const std::size_t equals = text.find('=');
  return fmt::format("#define {} {}\n", text.substr(0, equals),
                     equals == std::string::npos ? "1" : text.substr(equals + 1));
}

bool includes(const spool::Sources& sources, const std::string& text, const std::string& header,
              std::set<std::string>& seen) {
  return std::ranges::any_of(sources.headers, [&](const auto& other) {
    return text.find(other.first) != std::string::npos && seen.insert(other.first).second &&
           (other.first == header || includes(sources, other.second, header, seen));
  });
}

// Units that were compiled apart, as one text in which each keeps its own macros and static names. Whether
// that is the same program, the replay shows.
spool::Unit joined(spool::Sources& sources, const std::string& entry) {
  const std::regex macro{R"(#\s*define\s+(\w+))"};
  const std::regex static_name{R"((?:\w+\s+)*static\s(?:[\w\s*]*[\s*])?(?!__attribute__)(\w+)\s*[(\[=;])"};
  const std::vector<spool::Unit>& units = sources.units;
  // A type or a function may be defined only once.
  for (auto& header : sources.headers)
    if (header.second.find('{') != std::string::npos &&
        std::ranges::count_if(units, [&](const spool::Unit& unit) {
          std::set<std::string> seen;
          return includes(sources, unit.text, header.first, seen);
        }) > 1)
      header.second += "\n#pragma once\n";

  const auto is_own_macro = [&](const std::string& option) {
    return option.starts_with("-D") && std::ranges::any_of(units, [&](const spool::Unit& unit) {
             return std::ranges::count(unit.options, option) == 0;
           });
  };
  const auto home = std::ranges::find_if(units, [&](const spool::Unit& unit) {
    return unit.text.find(entry) != std::string::npos && unit.text.find("kernel") != std::string::npos;
  });
  spool::Unit whole{"", (home != units.end() ? *home : units.front()).options};
  std::erase_if(whole.options, is_own_macro);

  std::set<std::string> static_names;
  for (std::size_t number = 1; const spool::Unit& unit : units) {
    std::string opening;
    for (const std::string& option : unit.options)
      opening += is_own_macro(option) ? definition_of(option) : "";
    for (const std::string& name : names_in(unit.text, static_name))
      if (!static_names.insert(name).second)
        opening += fmt::format("#define {0} {0}_of_unit_{1}\n", name, number);
    const std::string file = fmt::format("units/unit-{}.cl", number++);
    sources.headers[file] = unit.text;
    whole.text += fmt::format("{}#include \"../{}\"\n", opening, file);
    for (const std::string& name : names_in(opening + unit.text, macro))
      whole.text += fmt::format("#undef {}\n", name);
  }
  return whole;
}

std::string with_headers(const spool::Sources& sources, const std::string& text, const SavedCall& call) {
  const TemporaryFolder files{call.folder, "headers-"};
  for (const auto& [name, header] : sources.headers) {
    std::filesystem::create_directories((files.path / name).parent_path());
    write_private(files.path / name, header);
  }
  const std::string whole = with_own_headers(without_byte_order_mark(text),
                                             (files.path / "units" / (call.entry + ".cl")).string(), "");
  // Its line marks name each file, and not where it lay for a moment.
  const std::regex scratch_folder{fmt::format(R"("[^"]*{}/\w+/)", files.path.filename().string())};
  std::string result;
  for (std::size_t at = 0; at < whole.size();) {
    const std::string line = whole.substr(at, std::min(whole.find('\n', at), whole.size()) + 1 - at);
    result += line.starts_with("#line ") ? std::regex_replace(line, scratch_folder, "\"") : line;
    at += line.size();
  }
  return result;
}

}  // namespace

DescribedSource source_of(const SavedCall& call) {
  spool::Sources sources = spool::unpacked(call.folder / spool::sources_file);
  const spool::Unit unit = sources.units.size() == 1 ? sources.units.front() : joined(sources, call.entry);
  DescribedSource kernel = described_source({call.entry + ".cl", ""}, {.entry = call.entry,
                                                                       .captured = CapturedLaunch{{1, 1, 1}},
                                                                       .options = join(unit.options, " "),
                                                                       .bytes_are_estimated = true});
  kernel.source = with_headers(sources, unit.text, call);
  if (call.offset != Grid{})
    kernel.offset.assign(call.offset.begin(),
                         call.offset.begin() + (std::ranges::find(call.global, 0U) - call.global.begin()));
  kernel.place.file_name = "its descriptor";
  return kernel;
}

}  // namespace clsweep::capture
