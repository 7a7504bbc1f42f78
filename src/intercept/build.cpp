#include "intercept/build.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clsweep::preload {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t longest_header = 16 << 20;

// Each with its value and its quotes, as "-D N=4" and -I "my headers".
std::vector<std::string> each_option(std::string_view options) {
  std::vector<std::string> all{""};
  bool in_quotes = false;
  for (const char letter : options) {
    in_quotes = in_quotes != (letter == '"');
    std::string& last = all.back();
    if (in_quotes || std::isspace(static_cast<unsigned char>(letter)) == 0)
      last += letter;
    else if (last == "-D" || last == "-U" || last == "-I")
      last += ' ';
    else if (!last.empty() && !last.ends_with(' '))
      all.emplace_back();
  }
  std::erase(all, "");
  return all;
}

// Where the header's name lies, within its marks, in a line such as `#include "x.h"`.
std::optional<std::pair<std::size_t, std::size_t>> included_name(std::string_view line) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::size_t at = line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  for (const std::string_view word : {"#", "include"}) {
    at = line.find_first_not_of(" \t", at);
    if (at == std::string::npos || !line.substr(at).starts_with(word))
      return std::nullopt;
    at += word.size();
  }
  at = line.find_first_not_of(" \t", at);
  if (at == std::string::npos || (line[at] != '"' && line[at] != '<'))
    return std::nullopt;
  const std::size_t end = line.find_first_of("\">", ++at);
  return end != std::string::npos ? std::optional{std::pair{at, end - at}} : std::nullopt;
}

// Takes every header that a line names, whether or not the compiler reaches that line.
struct HeaderCollector {
  std::map<fs::path, std::string> in_memory;
  std::vector<fs::path> folders{""};
  std::map<std::string, std::string> found;
  std::map<fs::path, std::string> names;  // Empty while that header's own are being collected.

  [[nodiscard]] std::optional<std::pair<fs::path, std::string>> find(const fs::path& name,
                                                                     const fs::path& beside) const {
    std::vector places{beside};
    places.insert(places.end(), folders.begin(), folders.end());
    for (const fs::path& place : places) {
      const fs::path path = place / name;
      if (const auto header = in_memory.find(path.lexically_normal()); header != in_memory.end())
        return *header;
      if (std::error_code no_file; fs::file_size(path, no_file) <= longest_header) {
        std::ostringstream text;
        text << std::ifstream{path, std::ios::binary}.rdbuf();
        return std::pair{path, text.str()};
      }
    }
    return std::nullopt;
  }

  std::string with_new_names(const std::string& text, const fs::path& own_path) {
    std::string result;
    std::istringstream lines{text};
    for (std::string line; std::getline(lines, line); result += line + (lines.eof() ? "" : "\n")) {
      const auto place = included_name(line);
      if (!place)
        continue;
      const auto [at, length] = *place;
      // Only a name in quotes is sought beside the file that gives it.
      if (const auto header =
              find(line.substr(at, length), line[at - 1] == '"' ? own_path.parent_path() : ""))
        line.replace(at, length, "../" + taken(header->first, header->second));
    }
    return result;
  }

  // Its new name. That tells of what it includes too, since one text in two folders may name other files.
  std::string taken(const fs::path& path, const std::string& text) {
    const auto named_after = [&](const std::string& content) {
      return (std::to_string(hash_of(content)) / path.filename()).string();
    };
    std::error_code in_memory_only;
    const fs::path real = fs::canonical(path, in_memory_only);
    const auto [entry, is_new] = names.try_emplace(in_memory_only ? path.lexically_normal() : real);
    std::string& name = entry->second;
    if (!is_new)  // One that includes itself needs its name before that is known.
      return name.empty() ? name = named_after(text) : name;
    std::string renamed = with_new_names(text, path);
    if (name.empty())
      name = named_after(renamed);
    found[name] = std::move(renamed);
    return name;
  }
};

}  // namespace

std::size_t hash_of(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

std::size_t mixed(std::size_t hash, std::size_t part) {
  return (hash ^ part) * 0x9e3779b97f4a7c15 + 1;
}

Build compiled(const std::string& source, std::string_view options, const HeadersInMemory& headers) {
  HeaderCollector collector;
  for (const auto& [name, text] : headers)
    collector.in_memory.try_emplace(fs::path{name}.lexically_normal(), text);
  Build build;
  capture::spool::Unit& unit = build.sources.units.emplace_back();
  for (std::string& option : each_option(options)) {
    if (option.starts_with("-I")) {
      std::erase(option, '"');
      collector.folders.emplace_back(option.substr(option.starts_with("-I ") ? 3 : 2));
    } else {
      build.hash = mixed(build.hash, hash_of(unit.options.emplace_back(option)));
    }
  }
  unit.text = collector.with_new_names(source, "");
  build.hash = mixed(build.hash, hash_of(unit.text));
  for (const auto& [name, text] : collector.found)
    build.hash = mixed(build.hash, hash_of(text));
  build.sources.headers = std::move(collector.found);
  return build;
}

Build linked(const std::vector<const Build*>& parts, std::string_view options) {
  Build build;
  auto& [units, headers] = build.sources;
  for (const Build* part : parts) {
    build.provenance = std::max(build.provenance, part->provenance);
    build.hash = mixed(build.hash, part->hash);
    units.insert(units.end(), part->sources.units.begin(), part->sources.units.end());
    headers.insert(part->sources.headers.begin(), part->sources.headers.end());
  }
  // The linker's options for arithmetic are the compiler's too.
  for (const std::string& option : each_option(options)) {
    build.hash = mixed(build.hash, hash_of(option));
    for (capture::spool::Unit& unit : units)
      if (option.starts_with("-cl-") && std::ranges::count(unit.options, option) == 0)
        unit.options.push_back(option == "-cl-no-signed-zeroes" ? "-cl-no-signed-zeros" : option);
  }
  return build;
}

}  // namespace clsweep::preload
