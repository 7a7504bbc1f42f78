// A program in the terminal.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "studies/program/views.hpp"
#include "studies/program/words.hpp"

namespace clsweep::capture {
namespace {

// |=== upload 45% =========|=== download 35% ===|= host =|==|
std::string bar_text(const ProgramTime& time) {
  constexpr double length = 79;
  std::string bar = "|";
  Seconds so_far{};
  for (const AccountRow& row : largest_activities(time)) {
    if (row.seconds == Seconds{})
      break;
    so_far += row.seconds;
    const auto end = static_cast<std::size_t>(std::lround(so_far / time.own_seconds() * length));
    if (end < bar.size())
      continue;
    const std::size_t room = end - bar.size();
    std::string label = fmt::format(" {} {} ", activity_words(row.activity),
                                    percent_text(Share{row.seconds / time.own_seconds()}));
    if (label.size() > room)
      label = activity_words(row.activity);
    bar += fmt::format("{:=^{}}|", label.size() > room ? "" : label, room);
  }
  return bar + "\n";
}

std::string advice_text(const Profile& profile, const Ranking& ranking, std::span<const Saving> savings,
                        bool numbered) {
  std::string text;
  for (std::size_t rank = 1; const Saving& saving : savings) {
    const AdviceWords words = advice_words(profile, ranking, saving);
    const std::string lead = numbered ? fmt::format("{}. ", rank++) : "-  ";
    const std::string indent(lead.size(), ' ');
    text += wrapped(fmt::format("{}: {}.", words.title, words.saving), lead) +
            wrapped(words.evidence + " " + words.change, indent);
    if (!words.call_site.empty())
      text += wrapped("Called from " + words.call_site, indent);
  }
  return text;
}

std::string ranking_text(const Profile& profile, const Ranking& ranking) {
  std::string text;
  if (!ranking.advice.empty())
    text = "What to do:\n" + advice_text(profile, ranking, ranking.advice, true);
  if (const std::string outcome = outcome_text(profile, ranking); !outcome.empty())
    text += wrapped(outcome);
  const std::string folder = profile.folder.string();
  const auto [purpose, commands] = proving_words(profile, ranking, folder.empty() ? "." : folder);
  if (!commands.empty())
    text += wrapped(purpose);
  for (const std::string& command : commands)
    text += fmt::format("  {}\n", printable(command));
  if (!ranking.if_folded.empty())
    text += "\n" + wrapped(if_folded_heading) + advice_text(profile, ranking, ranking.if_folded, false);
  return text;
}

}  // namespace

std::string profile_text(const Profile& profile) {
  const Ranking ranking = ranked_advice(profile);
  std::vector<std::string> parts;
  if (const auto& time = profile.time)
    parts = {wrapped(run_sentence(*time)) + bar_text(*time) + warnings_text(account_cautions(*time)),
             table_text(account_table(*time))};
  parts.push_back(ranking_text(profile, ranking));
  if (!profile.kernels.empty()) {
    const std::vector<ListedKernel> shown = shown_kernels(profile.kernels);
    const std::string caption = kernels_caption(profile.kernels);
    parts.push_back(wrapped(kernels_overview(profile.kernels, shown.size())) +
                    table_text(kernels_table(profile.kernels)) + (caption.empty() ? "" : wrapped(caption)));
    parts.push_back(remarks_text(shown, ranking));
  }
  return paragraphs_text(parts);
}

std::string programs_text(Inputs files) {
  return paragraphs_text(texts_of(profiles_in(files), profile_text));
}

}  // namespace clsweep::capture
