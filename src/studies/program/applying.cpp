#include "studies/program/applying.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/console.hpp"
#include "files/loader.hpp"
#include "render/table.hpp"
#include "studies/program/capturing.hpp"

namespace clsweep::capture {
namespace {

std::filesystem::path folder_to_apply(const Arguments& arguments) {
  std::filesystem::path folder = arguments.required("apply");
  if (std::error_code unreachable;
      folder.empty() || !std::filesystem::exists(folder / list_file, unreachable))
    reject_value("apply", folder.string(),
                 fmt::format("a folder from 'clsweep profile -- PROGRAM', with its {}", list_file));
  return folder;
}

std::filesystem::path output_beside(const std::filesystem::path& folder, const Arguments& arguments) {
  if (const auto named = arguments.text("output")) {
    if (std::error_code missing; std::filesystem::equivalent(*named, folder, missing) ||
                                 same_file(folder / list_file, std::filesystem::path{*named} / list_file))
      throw InputError(
          fmt::format("the output would replace the advice in {}; name another folder, or leave out -o",
                      folder.string()));
    return *named;
  }
  const std::string first = std::filesystem::canonical(folder).filename().string() + "-applied";
  std::string unused = first;
  for (unsigned run = 2; std::filesystem::exists(unused) && !std::filesystem::is_empty(unused); ++run)
    unused = fmt::format("{}-{}", first, run);
  return unused;
}

std::string obstacle_text(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::changes_results:
      return "its advice changes the results, and holds only if the program folds them";
    case Obstacle::needs_more_than_a_launch:
      return "its advice changes a macro or an argument too, which is for you to do in the program";
    case Obstacle::unseen_header:
      return "it names a header other than by a plain #include line, so its source cannot be shown to be the "
             "same";
    case Obstacle::never_proven:
      return "its advice is from an earlier release, which did not prove it; profile the program again";
    case Obstacle::proofs_missing:
      return fmt::format(
          "{}, which says for which calls it was proven, is missing; profile the program again", proofs_file);
    case Obstacle::proofs_edited:
      return fmt::format("{} is not as this version of clsweep writes it; profile the program again",
                         proofs_file);
    case Obstacle::row_edited: break;
  }
  return fmt::format("its row in {} has been changed, and is not what was proven", list_file);
}

// Goes on from "3 calls ".
std::string match_words(spool::Match match, const spool::ProvenLaunch& launch) {
  const auto proven = [&](const char* key) { return launch.function.at(key).get<std::string>(); };
  switch (match) {
    case spool::Match::unknown_source:
      return "came from a binary of unknown source; empty the program's cache of kernels";
    case spool::Match::other_build: return "had another source, other headers or other build options";
    case spool::Match::other_device:
      return fmt::format("did not run on the whole of the device that was searched, {}",
                         trimmed(proven("device")));
    case spool::Match::other_driver:
      return fmt::format("had another driver than the one that was searched, {}", proven("driver"));
    case spool::Match::other_launch: return "had another global size, local size or offset";
    case spool::Match::other_arguments:
      return "had other values or sizes than those that were proven, or other arguments that share a buffer";
    case spool::Match::refused:
      return "kept the program's own launch, since the driver refused the advised one";
    case spool::Match::changed: break;
  }
  return fmt::format("ran with a global size of {} and a local size of {}", sides_text(launch.new_global),
                     sides_text(launch.new_local));
}

// The calls that came nearest say the most, since kernels of other builds may share a name.
std::string matches_text(const CallMatches& counts, const spool::ProvenLaunch& launch) {
  std::vector<std::string> parts;
  for (std::size_t i = counts.size(); i-- > 0;)
    if (const auto match = static_cast<spool::Match>(i);
        counts.at(i) > 0 && (parts.empty() || match >= spool::Match::other_launch))
      parts.push_back(fmt::format("{} {}.", counted(counts.at(i), "call"), match_words(match, launch)));
  if (counts.back() == 0)
    return "not applied. " +
           (parts.empty() ? "The program launched no kernel of this name." : join(parts, " "));
  if (parts.size() > 1)
    parts[1].insert(0, "Not changed: ");
  return join(parts, " ");
}

}  // namespace

Applying::Applying(const Arguments& arguments)
    : folder(folder_to_apply(arguments)), output(output_beside(folder, arguments)) {
  const std::array list{folder / list_file};
  advice_ =
      read_proofs(folder, content_of<KernelRow>(load(list, std::array{kernels_file()}, Unreadable::refuse)));
  if (launches().size() > spool::most_proven_launches)
    throw InputError(fmt::format("{} has advice for over {} kernels; remove some of its rows",
                                 list.front().string(), spool::most_proven_launches));
  if (launches().empty())
    warn(fmt::format("{} has no advice{}, so the program runs with its own launches", folder.string(),
                     advice_.empty() ? "" : " that can be applied"));
}

std::vector<spool::ProvenLaunch> Applying::launches() const {
  std::vector<spool::ProvenLaunch> launches;
  for (const AdvisedLaunch& advice : advice_)
    if (!advice.obstacle)
      launches.push_back(advice.launch);
  return launches;
}

std::string Applying::text(std::span<const CallMatches> matches) const {
  std::vector<std::string> sentences;
  std::uint64_t changed = 0;
  for (const auto& [row, obstacle, launch] : advice_) {
    const std::string label = row.file.empty() ? row.kernel : std::filesystem::path{row.file}.stem().string();
    if (obstacle) {
      sentences.push_back(fmt::format("{}: not applied, since {}.", label, obstacle_text(*obstacle)));
      continue;
    }
    sentences.push_back(fmt::format("{}: {}", label, matches_text(matches.front(), launch)));
    changed += matches.front().back();
    matches = matches.subspan(1);
  }
  return fmt::format(
      "The advice in {} changed the launch of {}.\n{}{}", printable(folder.string()),
      counted(changed, "call"), bullets_text(sentences),
      changed == 0
          ? ""
          : fmt::format("For the gain, and whether the results are the same: clsweep compare {} {}\n",
                        shell_word(folder.string()), shell_word(output.string())));
}

}  // namespace clsweep::capture
