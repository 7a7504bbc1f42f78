#include "studies/program/excerpt.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>
#include <map>
#include <regex>
#include <set>
#include <utility>

#include "base/files.hpp"

namespace clsweep::capture {
namespace {

constexpr std::size_t most_kernel_lines = 60;
constexpr std::size_t most_excerpt_lines = 120;
constexpr std::size_t lines_around = 2;
constexpr std::size_t longest_line = 400;

struct MarkedLine {
  std::string_view file;
  std::uint64_t number = 0;
  std::string_view text;
};

// Without the marks themselves.
std::vector<MarkedLine> marked_lines(std::string_view source, std::string_view file) {
  const std::regex mark{R"re(#line (\d+)(?: "([^"]*)")?)re"};
  std::vector<MarkedLine> lines;
  for (std::uint64_t number = 1; !source.empty();) {
    const std::string_view text = source.substr(0, source.find('\n'));
    source.remove_prefix(std::min(text.size() + 1, source.size()));
    const std::string_view start = text.substr(0, longest_line);
    std::match_results<std::string_view::const_iterator> match;
    if (text.starts_with("#line ") && std::regex_search(start.begin(), start.end(), match, mark)) {
      number = number_from<std::uint64_t>(match.str(1)).value_or(number);
      file = match[2].matched ? std::string_view{match[2].first, match[2].second} : file;
    } else {
      lines.push_back({file, number++, text});
    }
  }
  return lines;
}

// Where the name stands as a word before an opening bracket, or npos.
std::size_t function_named(std::string_view text, std::string_view kernel) {
  for (std::size_t at = text.find(kernel); at != std::string_view::npos; at = text.find(kernel, at + 1)) {
    const auto before = static_cast<unsigned char>(at == 0 ? ' ' : text[at - 1]);
    const std::size_t next = text.find_first_not_of(" \t\r", at + kernel.size());
    if (std::isspace(before) != 0 && (next == std::string_view::npos || text[next] == '('))
      return at;
  }
  return std::string_view::npos;
}

// By its braces. This only chooses what is shown, so a macro that hides the kernel costs no more than that.
std::pair<std::size_t, std::size_t> lines_of_kernel(std::span<const MarkedLine> lines,
                                                    std::string_view kernel) {
  const auto head = std::ranges::find_if(lines, [&](const MarkedLine& line) {
    const std::string_view text = trimmed(line.text);
    return function_named(text, kernel) != std::string_view::npos && !text.starts_with("//") &&
           !text.starts_with("/*") && !text.starts_with("*");
  });
  const auto first = static_cast<std::size_t>(head - lines.begin());
  std::size_t end = first;
  for (std::ptrdiff_t depth = 0; end < lines.size() && end - first < most_kernel_lines;) {
    const std::string_view text = lines[end++].text;
    depth += std::ranges::count(text, '{') - std::ranges::count(text, '}');
    if (depth <= 0 && text.find('}') != std::string_view::npos)
      break;
  }
  return {first, end};
}

// A program may have all its kernels on one line.
std::string shown_part(std::string_view text, std::string_view kernel) {
  if (text.size() <= longest_line)
    return std::string{text};
  constexpr std::size_t lead = 12;  // "kernel void "
  const std::size_t head = function_named(text, kernel);
  const auto whole_letter = [&](std::size_t at) {
    while (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U)
      ++at;
    return at;
  };
  const std::size_t from = head == std::string_view::npos || head < lead ? 0 : whole_letter(head - lead);
  const std::size_t to = whole_letter(from + longest_line);
  return (from > 0 ? "... " : "") + std::string{text.substr(from, to - from)} +
         (to < text.size() ? " ..." : "");
}

double excess_sectors(const AccessRow& access) {
  return static_cast<double>(access.requests.value_or(0)) *
         (access.sectors_per_request.value_or(0) - std::max(access.needed_sectors(), 1.0));
}

bool is_blamed(const AccessRow& access, const Diagnosis& found) {
  return access.file == found.blamed_file && access.line == found.blamed_line &&
         access.kind == found.blamed_kind && access.array == found.blamed_array;
}

// The blamed one, and those that are nearly as bad. A poor request that limits nothing is no fault.
std::vector<AccessRow> costly_among(std::span<const AccessRow> accesses, const Diagnosis& found) {
  std::vector<AccessRow> costly;
  if (!found.blames_an_access())
    return costly;
  double worst = 0;
  for (const AccessRow& access : accesses)
    worst = std::max(worst, is_blamed(access, found) ? excess_sectors(access) : 0);
  // A CPU makes no requests, so there the sectors say nothing.
  const bool by_sectors = found.blamed_sectors && worst > 0;
  for (const AccessRow& access : accesses)
    if (is_blamed(access, found) || (by_sectors && excess_sectors(access) >= worst / 2))
      costly.push_back(access);
  return costly;
}

}  // namespace

Excerpt excerpt_of(std::string_view source, const KernelRow& row, std::span<const AccessRow> accesses) {
  const std::vector<MarkedLine> lines = marked_lines(source, row.file);
  std::map<std::pair<std::string_view, std::uint64_t>, std::size_t> places;
  std::set<std::string_view> files;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    places.try_emplace({lines[i].file, lines[i].number}, i);
    files.insert(lines[i].file);
  }
  std::map<std::size_t, std::vector<AccessRow>> shown;
  const auto show = [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < std::min(end, lines.size()) && shown.size() < most_excerpt_lines; ++i)
      shown.try_emplace(i);
  };
  const auto kernel = lines_of_kernel(lines, row.kernel);
  const auto show_access = [&](const AccessRow& access) {
    // The text before any mark goes by the name that it had when it was compiled.
    const auto place =
        places.find({files.contains(access.file) ? access.file : row.file, access.line.value_or(0)});
    if (place == places.end())
      return shown.end();
    const std::size_t around =
        place->second >= kernel.first && place->second < kernel.second ? 0 : lines_around;
    show(place->second - std::min(place->second, around), place->second + around + 1);
    return shown.find(place->second);
  };
  for (const AccessRow& access : costly_among(accesses, row.diagnosis))
    if (const auto line = show_access(access); line != shown.end())
      line->second.push_back(access);
  show(kernel.first, kernel.second);
  std::ranges::for_each(accesses, show_access);

  Excerpt excerpt;
  for (auto& [i, costly] : shown) {
    if (i == 0 || !shown.contains(i - 1) || lines[i - 1].file != lines[i].file)
      excerpt.emplace_back();
    excerpt.back().push_back({std::string{lines[i].file}, lines[i].number,
                              shown_part(lines[i].text, row.kernel), std::move(costly)});
  }
  return excerpt;
}

std::string saved_text(const Profile& profile, const KernelRow& row) {
  const std::filesystem::path file = row.file;
  // A folder from someone else must not draw the reader's own files into the page.
  if (profile.is_anonymous || file != file.filename() || file.extension() != ".cl")
    return "";
  constexpr Bytes largest = MiB * 64;
  const std::filesystem::path path = profile.folder / file;
  std::error_code unreachable;
  if (!is_regular_file(symlink_status(path, unreachable)) || file_size(path, unreachable) > largest.value)
    return "";
  return read_file(path, largest);
}

}  // namespace clsweep::capture
