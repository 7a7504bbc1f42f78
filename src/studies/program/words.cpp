#include "studies/program/words.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "base/lists.hpp"
#include "views/text/diagnosis.hpp"

namespace clsweep::capture {
namespace {

std::string sentences(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, " ");
}

std::string times_text(double gain) {
  return fmt::format("{:.{}f} times", gain, gain < 10 ? 2 : 1);
}

std::string groups_text(std::optional<Workgroups> groups, const std::string& local_size) {
  return fmt::format("{} of {}", counted(groups.value_or(Workgroups{}).value, "group"), local_size);
}

std::string own_launch_text(const KernelRow& row) {
  return row.global_size.empty()  ? "all further launches"
         : row.local_size.empty() ? row.global_size + " work-items"
                                  : groups_text(row.groups, row.local_size);
}

std::uint64_t calls_in(std::span<const KernelRow> rows) {
  std::uint64_t calls = 0;
  for (const KernelRow& row : rows)
    calls += row.calls.value_or(0);
  return calls;
}

std::optional<Gbps> rate_at(const KernelRow& row, std::optional<Seconds> time) {
  // Under a page, a rate says only what a launch costs.
  const Bytes bytes = row.estimated_bytes.value_or(Bytes{});
  return time && bytes >= KiB * 4 ? std::optional{bytes / *time} : std::nullopt;
}

std::optional<Gbps> counted_rate(const KernelRow& row) {
  return row.diagnosis.effective        ? row.diagnosis.effective
         : row.flags.has(Flag::counted) ? rate_at(row, row.replay_seconds)
                                        : std::nullopt;
}

std::string timing_text(const KernelRow& row, Seconds time) {
  const auto rate = rate_at(row, time);
  return describe(time) +
         (rate ? fmt::format(" ({}{} GB/s)", row.flags.has(Flag::counted) ? "" : "an estimated ",
                             gbps_text(*rate))
               : "");
}

// Of a row with a best launch.
std::string launch_evidence(const KernelRow& row) {
  std::string text =
      fmt::format("With {} a call takes {} in place of {}: {} as fast.",
                  groups_text(row.best_groups, row.best_local_size),
                  timing_text(row, row.best_seconds.value_or(Seconds{})),
                  describe(row.replay_seconds.value_or(Seconds{})), times_text(row.gain().value_or(1)));
  const std::string mean =
      describe(row.time() / static_cast<double>(std::max(row.calls.value_or(1), std::uint64_t{1})));
  switch (against_replay(row)) {
    case InProgram::slower:
      return fmt::format(
          "{} In the program a call took {} on average, as with the driver's start-up or fresh pages. "
          "Another "
          "launch may save none of the excess, so expect {}.",
          text, mean, times_text(expected_gain(row)));
    case InProgram::faster:
      return fmt::format("{} In the program a call took only {} on average, so the gain may differ.", text,
                         mean);
    case InProgram::alike: break;
  }
  return text;
}

std::string launch_change(const KernelRow& row) {
  return sentences({row.note, row.holds_for ? ""
                                            : "It was checked only for the captured arguments, so test the "
                                              "program after the change."});
}

DiagnosisWords words_on(const KernelRow& row) {
  return diagnosis_words(row.diagnosis, row.estimated_bytes.value_or(Bytes{}),
                         row.gain() ? FasterLaunch::advised : FasterLaunch::none);
}

// The limit, if it is one that a faster launch lifts.
std::string launch_cause(const KernelRow& row) {
  return row.diagnosis.limit == Limit::few_work_items ? words_on(row).cause : "";
}

AdviceWords kernel_words(const KernelSaving& kernel) {
  const KernelRow& row = kernel.row;
  if (kernel.change == KernelChange::launch)
    return {"Change the launch of " + kernel.label, "", sentences({launch_cause(row), launch_evidence(row)}),
            launch_change(row)};
  const DiagnosisWords words = words_on(row);
  return {row.diagnosis.limit == Limit::few_work_items ? fmt::format("Give {} more work-items", kernel.label)
                                                       : "Change the accesses of " + kernel.label,
          "", sentences({words.standing, words.cause}), sentences({words.remedy, words.bound})};
}

std::string_view whole_words(const Profile& profile) {
  return profile.time ? "the wall time" : "the kernels' time";
}

std::string nothing_to_do(const Profile& profile, const Ranking& ranking) {
  std::string text = fmt::format("Nothing was found that {}saves {} of {}.",
                                 ranking.if_folded.empty() ? "" : "keeps the results and ",
                                 percent_text(least_saving), whole_words(profile));
  const std::vector<AccountRow> rows =
      profile.time ? largest_activities(*profile.time) : std::vector<AccountRow>{};
  if (rows.empty())
    return text;
  constexpr auto places =
      std::to_array<std::string_view>({"its kernels", "uploads", "downloads", "copies on the device",
                                       "clsweep", "starting and ending the driver", "building kernels",
                                       "allocating", "queueing and waiting", "the host's own work"});
  return fmt::format("{} The largest part, {}, goes to {}.", text,
                     percent_text(ranking.share_of(rows.front().seconds)),
                     places.at(static_cast<std::size_t>(rows.front().activity)));
}

// "steps 1 and 3"
std::string sure_steps(const Ranking& ranking) {
  std::vector<std::string> ranks;
  for (std::size_t i = 0; i < ranking.advice.size(); ++i)
    if (!ranking.advice[i].is_upper_bound())
      ranks.push_back(std::to_string(i + 1));
  return (ranks.size() > 1 ? "steps " : "step ") + listed(ranks);
}

std::string gain_of_all(const Profile& profile, const Ranking& ranking) {
  const std::string_view subject = profile.time ? "the program" : "the kernels";
  const std::string_view all = ranking.advice.size() > 1 ? "all of that" : "that";
  const Seconds sure = ranking.time_after();
  const Seconds least = ranking.least_time_after();
  const double most = ranking.whole / least;
  const double step = most < 10 ? 100 : 10;
  const std::string bound = times_text(std::ceil(most * step) / step);
  if (sure == ranking.whole)
    return fmt::format("With {}, {} could be at most {} as fast.", all, subject, bound);
  return fmt::format("With {}, {} would take {} in place of {}: {} as fast.{}",
                     least < sure ? sure_steps(ranking) : std::string{all}, subject, describe(sure),
                     describe(ranking.whole), times_text(ranking.whole / sure),
                     least < sure ? fmt::format(" With the rest too, at most {}.", bound) : "");
}

// What the run did not look for, unless a kernel's note says why.
std::string unsought_text(const Profile& profile) {
  if (profile.kernels.empty() || std::ranges::any_of(profile.kernels, [](const KernelRow& row) {
        return row.replay_seconds || !row.note.empty();
      }))
    return "";
  const auto& time = profile.time;
  const bool may_repeat = time && !time->program.hashed_transfers() && time->of(Activity::upload).calls > 1;
  return fmt::format("'clsweep profile' also looks for {}faster launches and slow accesses.",
                     may_repeat ? "needless transfers, " : "");
}

bool has_news(const KernelRow& row) {
  return !row.note.empty() || !row.file.empty();
}

std::string gain_cell(const KernelRow& row) {
  std::vector<std::string> gains;
  if (row.gain())
    gains.push_back(fmt::format("{:.2f}x{}", expected_gain(row),
                                row.holds_for == HoldsFor::if_folded ? " if folded" : ""));
  if (const auto bound = access_bound(row); bound > row.gain().value_or(1))
    gains.push_back(fmt::format("up to {:.1f}x", std::ceil(bound.value_or(1) * 10) / 10));
  return join(gains, ", ");
}

// Of a row with no best launch. The table has no room for an estimate.
std::string unadvised_text(const KernelRow& row) {
  if (!row.replay_seconds || row.flags.has(Flag::counted))
    return row.note;
  return fmt::format("A call takes {}. {}", timing_text(row, *row.replay_seconds), row.note);
}

// Each text once, with all that it was said of.
struct Remarks {
  std::vector<std::pair<std::string, std::vector<std::string>>> said;

  void add(const std::string& subject, const std::string& text) {
    if (text.empty())
      return;
    const auto same = std::ranges::find(said, text, [](const auto& one) { return one.first; });
    (same != said.end() ? *same : said.emplace_back(text, Cells{})).second.push_back(subject);
  }
  [[nodiscard]] std::string under(std::string_view heading) const {
    const auto line = [](const auto& one) { return join(one.second, ", ") + ": " + one.first; };
    return said.empty() ? "" : wrapped(heading) + bullets_text(texts_of(said, line));
  }
};

}  // namespace

AdviceWords advice_words(const Profile& profile, const Ranking& ranking, const Saving& saving) {
  const auto* kernel = std::get_if<KernelSaving>(&saving.cause);
  AdviceWords words =
      kernel != nullptr ? kernel_words(*kernel) : waste_words(std::get<WasteRow>(saving.cause));
  words.saving =
      fmt::format("saves {}{}{}, {} of {}", saving.is_upper_bound() ? "at most " : "", describe(saving.saves),
                  kernel != nullptr && kernel->follows_launch ? " beyond its new launch" : "",
                  percent_text(ranking.share_of(saving.saves)), whole_words(profile));
  return words;
}

std::string outcome_text(const Profile& profile, const Ranking& ranking) {
  if (ranking.whole == Seconds{})
    return "";
  return sentences(
      {ranking.advice.empty() ? nothing_to_do(profile, ranking) : gain_of_all(profile, ranking),
       profile.time || ranking.advice.empty()
           ? ""
           : "The whole program gains less; its other time is not in this file.",
       ranking.kernels_overlap
           ? "Kernels overlap each other or the host's work, so a faster one saves less than its "
             "own time."
           : "",
       unsought_text(profile)});
}

Proving proving_words(const Profile& profile, const Ranking& ranking, const std::string& folder) {
  if (!profile.time || ranking.applied == Seconds{})
    return {};
  const std::string& command = profile.time->program.command;
  // Or the folder would be taken for an option.
  const std::string path = (folder.starts_with('-') ? "./" : "") + folder;
  const std::string before = shell_word(path);
  const std::string after = shell_word(path + "-applied");
  return {fmt::format("To prove what the launches gain ({}), run the unchanged program with them:",
                      times_text(ranking.whole / (ranking.whole - ranking.applied))),
          {fmt::format("clsweep capture --apply {} -o {} -- {}", before, after,
                       command.empty() ? "PROGRAM" : command),
           fmt::format("clsweep compare {} {}", before, after)}};
}

std::vector<ListedKernel> shown_kernels(std::span<const KernelRow> rows) {
  constexpr std::size_t most_lines = 20;
  std::vector<ListedKernel> shown;
  for (const auto& [device, kernels] : listed_kernels(rows))
    for (std::size_t rank = 0; const ListedKernel& kernel : kernels)
      if (rank++ < most_lines || std::ranges::any_of(kernel.rows, has_news))
        shown.push_back(kernel);
  return shown;
}

std::string kernels_overview(std::span<const KernelRow> rows, std::size_t kernels_shown) {
  std::set<std::string> devices;
  std::size_t all = 0;
  for (const auto& [device, kernels] : listed_kernels(rows)) {
    devices.insert(device.device);
    all += kernels.size();
  }
  const Seconds time = device_time(rows);
  return fmt::format("{}: {} of kernels took {}{}", listed({devices.begin(), devices.end()}),
                     counted(calls_in(rows), "call"), time > Seconds{} ? describe(time) : "an unknown time",
                     all > kernels_shown
                         ? fmt::format("; the CSV has {} more", counted(all - kernels_shown, "kernel"))
                         : "");
}

std::string launches_text(const ListedKernel& kernel) {
  return kernel.rows.size() == 1 ? own_launch_text(kernel.rows.front())
                                 : counted(kernel.rows.size(), "launch size");
}

Table kernels_table(std::span<const KernelRow> rows) {
  constexpr std::size_t most_launches = 3;
  Table table;
  const Seconds total = device_time(rows);
  const bool one_device = std::ranges::all_of(
      rows, [&](const KernelRow& row) { return row.stamp.source() == rows.front().stamp.source(); });
  const auto add_line = [&](const std::string& label, const std::string& launch,
                            std::span<const KernelRow> part) {
    const KernelRow own = part.size() == 1 ? part.front() : KernelRow{};
    const Seconds time = device_time(part);
    table.add({{"kernel", label, Align::left},
               {"device", one_device ? "" : part.front().stamp.source().device, Align::left},
               {"calls", calls_in(part)},
               {"launch", launch},
               {"time", time > Seconds{} ? TableCell{time} : "unknown"},
               {"share", time > Seconds{} ? TableCell{Share{time / total}} : ""},
               {"GB/s", counted_rate(own)},
               {"ceiling", own.diagnosis.ceiling},
               {"limit", limit_words(own.diagnosis.limit.value_or(Limit::unknown)), Align::left},
               {"gain", gain_cell(own)}});
  };
  for (const ListedKernel& kernel : shown_kernels(rows)) {
    add_line(kernel.label, launches_text(kernel), kernel.rows);
    for (std::size_t rank = 0; const KernelRow& row : kernel.rows)
      if (kernel.rows.size() > 1 && (rank++ < most_launches || has_news(row)))
        add_line("  of which", own_launch_text(row), {&row, 1});
  }
  return table;
}

std::string kernels_caption(std::span<const KernelRow> rows) {
  const auto if_any = [&](const auto& holds, const char* text) {
    return std::ranges::any_of(rows, [&](const KernelRow& row) { return holds(row).has_value(); }) ? text
                                                                                                   : "";
  };
  return sentences(
      {if_any([](const KernelRow& row) { return row.diagnosis.ceiling; },
              "GB/s counts the bytes that a kernel uses; the ceiling is what our own kernel gets "
              "on as much data."),
       if_any(access_bound,
              "A gain 'up to' is a bound for a change to the source; any other was "
              "measured with another launch.")});
}

std::string kernel_details(const KernelRow& row, const Ranking& ranking) {
  const DiagnosisWords words = ranking.lists(row, KernelChange::access) ? DiagnosisWords{} : words_on(row);
  const std::string limit = sentences({words.cause, words.remedy});
  if (ranking.lists(row, KernelChange::launch))
    return launch_cause(row).empty() ? limit : "";
  if (row.gain())
    return sentences({limit, launch_evidence(row), launch_change(row)});
  return sentences({limit, unadvised_text(row)});
}

std::string remarks_text(std::span<const ListedKernel> kernels, const Ranking& ranking) {
  Remarks limits;
  Remarks launches;
  Remarks notes;
  for (const ListedKernel& kernel : kernels) {
    for (const KernelRow& row : kernel.rows) {
      const Diagnosis& found = row.diagnosis;
      const DiagnosisWords words =
          ranking.lists(row, KernelChange::access) ? DiagnosisWords{} : words_on(row);
      if (found.blames_an_access())
        limits.add(fmt::format("{} ({}:{})", kernel.label, found.blamed_file, found.blamed_line.value_or(0)),
                   words.remedy);
      else if (!row.gain() || launch_cause(row).empty())
        limits.add(kernel.label, sentences({words.cause, words.remedy}));
      if (!row.gain())
        notes.add(kernel.label, unadvised_text(row));
      else if (!ranking.lists(row, KernelChange::launch))
        launches.add(kernel.label, sentences({counted_rate(row) && against_replay(row) == InProgram::alike
                                                  ? ""
                                                  : launch_evidence(row),
                                              launch_change(row)}));
    }
  }
  return paragraphs_text({limits.under("What limits them:"),
                          launches.under("Faster launches that save too little to be listed above:"),
                          notes.under("Notes:")});
}

}  // namespace clsweep::capture
