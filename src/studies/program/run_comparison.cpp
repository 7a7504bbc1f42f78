#include "studies/program/run_comparison.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <span>
#include <utility>
#include <variant>

#include "base/lists.hpp"
#include "studies/program/savings.hpp"

namespace clsweep::capture {
namespace {

template <class Counts>
std::uint64_t calls_where(std::span<const KernelRow> rows, const Counts& counts) {
  std::uint64_t calls = 0;
  for (const KernelRow& row : rows)
    calls += counts(row) ? row.calls.value_or(0) : 0;
  return calls;
}

// A program may give 64x1 where a search says 64.
std::string_view without_unit_sides(std::string_view sides) {
  while (sides.ends_with("x1"))
    sides.remove_suffix(2);
  return sides;
}

// How many calls of this row of the first run took its advised launch in the second.
std::uint64_t calls_as_advised(const KernelDelta& kernel, const KernelRow& advised) {
  const auto has_it = [&](const KernelRow& row) {
    return advised.best_groups && row.groups == advised.best_groups &&
           without_unit_sides(row.local_size) == without_unit_sides(advised.best_local_size);
  };
  const std::uint64_t before = calls_where(kernel.runs.before.rows, has_it);
  const std::uint64_t after = calls_where(kernel.runs.after.rows, has_it);
  return std::min(after - std::min(before, after), advised.calls.value_or(0));
}

double share_as_advised(const KernelDelta& kernel, const KernelRow& advised) {
  return static_cast<double>(calls_as_advised(kernel, advised)) /
         static_cast<double>(std::max<std::uint64_t>(advised.calls.value_or(0), 1));
}

void foretell(KernelDelta& kernel) {
  Seconds saves{};
  for (const KernelRow& row : kernel.runs.before.rows) {
    kernel.advised_calls += calls_as_advised(kernel, row);
    saves += row.time() * (1 - 1 / expected_gain(row)) * share_as_advised(kernel, row);
  }
  if (kernel.advised_calls > 0)
    kernel.foretold_gain = gain_between(kernel.runs.before.time(), kernel.runs.before.time() - saves);
}

using KernelsByBuild = std::map<std::string, ListedKernel>;

// By name. Those of several devices are one, since the second run may have had another.
std::map<std::string, KernelsByBuild> kernels_by_name(const Profile& profile) {
  std::map<std::string, KernelsByBuild> names;
  for (const auto& [device, kernels] : listed_kernels(profile.kernels))
    for (const ListedKernel& kernel : kernels)
      if (const auto [known, is_new] =
              names[kernel.rows.front().kernel].try_emplace(kernel.rows.front().build, kernel);
          !is_new)
        append_to(known->second.rows, kernel.rows);
  return names;
}

std::vector<KernelDelta> kernel_deltas(const Profile& before, const Profile& after) {
  auto earlier = kernels_by_name(before);
  auto later = kernels_by_name(after);
  for (const auto& [kernel, builds] : later)
    earlier.try_emplace(kernel);
  std::vector<KernelDelta> deltas;
  for (auto& [kernel, old_builds] : earlier) {
    KernelsByBuild& new_builds = later[kernel];
    std::erase_if(old_builds, [&](const auto& old) {
      auto same = new_builds.extract(old.first);
      if (same)
        deltas.push_back({{old.second, std::move(same.mapped())}});
      return !same.empty();
    });
    // Its source or its options have been changed.
    if (old_builds.size() == 1 && new_builds.size() == 1) {
      deltas.push_back({{old_builds.begin()->second, new_builds.begin()->second}});
      continue;
    }
    for (const auto& [build, gone] : old_builds)
      deltas.push_back({{gone, {}}});
    for (const auto& [build, added] : new_builds)
      deltas.push_back({{{}, added}});
  }
  std::ranges::for_each(deltas, foretell);
  std::ranges::stable_sort(deltas, std::greater{}, [](const KernelDelta& one) {
    return std::chrono::abs(one.runs.before.time() - one.runs.after.time());
  });
  return deltas;
}

// Nothing if the second run took no advised launch.
std::optional<Seconds> foretold_for(const Profile& before, std::span<const KernelDelta> kernels) {
  Ranking ranking = ranked_advice(before);
  append_to(ranking.advice, ranking.if_folded);
  std::optional<Seconds> saves;
  for (const KernelDelta& kernel : kernels) {
    if (kernel.advised_calls == 0)
      continue;
    saves = saves.value_or(Seconds{});
    const KernelRow& its = kernel.runs.before.rows.front();
    for (const Saving& saving : ranking.advice)
      if (const auto* cause = std::get_if<KernelSaving>(&saving.cause);
          cause != nullptr && cause->change == KernelChange::launch && cause->row.kernel == its.kernel &&
          cause->row.build == its.build)
        *saves += saving.saves * share_as_advised(kernel, cause->row);
  }
  return saves;
}

std::vector<ActivityDelta> activity_deltas(const ProgramTime& before, const ProgramTime& after) {
  std::vector<ActivityDelta> deltas;
  for (const Activity activity : values_of<Activity>())
    if (const BeforeAndAfter<Seconds> seconds{before.of(activity).seconds, after.of(activity).seconds};
        activity != Activity::clsweep && seconds.before + seconds.after > Seconds{})
      deltas.push_back({activity, seconds});
  std::ranges::stable_sort(deltas, std::greater{}, [](const ActivityDelta& one) {
    return std::chrono::abs(one.seconds.before - one.seconds.after);
  });
  return deltas;
}

ReadBack read_back_in(const ProgramRow& before, const ProgramRow& after) {
  if (!before.hashed_transfers() || !after.hashed_transfers())
    return ReadBack::not_hashed;
  if (!before.signal.empty() || !after.signal.empty())
    return ReadBack::cut_short;
  if (before.unhashed_reads > 0 || after.unhashed_reads > 0)
    return ReadBack::partly_hashed;
  if (before.reads == 0 && after.reads == 0)
    return ReadBack::nothing_read;
  return before.read_digest == after.read_digest ? ReadBack::same : ReadBack::different;
}

std::set<RunCaution> cautions_about(const Profile& before, const Profile& after) {
  std::set<RunCaution> cautions;
  const auto add = [&](RunCaution caution, bool applies) {
    if (applies)
      cautions.insert(caution);
  };
  const auto devices = [](const Profile& run) {
    return set_of(run.kernels, [](const KernelRow& row) {
      return std::pair{row.stamp.source().device, row.stamp.origin->driver};
    });
  };
  // A kernel that was to be saved has a file, or a note on why not.
  const auto saved = [](const Profile& run) {
    return std::ranges::any_of(run.kernels,
                               [](const KernelRow& row) { return !row.file.empty() || !row.note.empty(); });
  };
  add(RunCaution::other_device,
      !before.kernels.empty() && !after.kernels.empty() && devices(before) != devices(after));
  add(RunCaution::saved_before, saved(before));
  add(RunCaution::saved_after, saved(after));
  if (before.time && after.time) {
    const ProgramRow& one = before.time->program;
    const ProgramRow& other = after.time->program;
    add(RunCaution::other_command,
        !one.command.empty() && !other.command.empty() && one.command != other.command);
    add(RunCaution::other_cache, one.cache_turned_off != other.cache_turned_off);
    add(RunCaution::untimed_commands, one.untimed_commands + other.untimed_commands > 0);
  }
  return cautions;
}

}  // namespace

std::optional<double> gain_between(Seconds before, Seconds after) {
  return before > Seconds{} && after > Seconds{} ? std::optional{before / after} : std::nullopt;
}

BeforeAndAfter<std::uint64_t> KernelDelta::calls() const {
  const auto all = [](const KernelRow&) { return true; };
  return {calls_where(runs.before.rows, all), calls_where(runs.after.rows, all)};
}

std::optional<double> RunComparison::foretold_gain() const {
  return foretold_saving ? gain_between(own_seconds.before, own_seconds.before - *foretold_saving)
                         : std::nullopt;
}

bool RunComparison::fails_anew() const {
  return programs && programs->after.exit_code != 0 &&
         programs->after.exit_code != programs->before.exit_code;
}

Outcome RunComparison::outcome() const {
  if (read_back == ReadBack::different || fails_anew())
    return Outcome::finding;
  return read_back == ReadBack::same ? Outcome::success : Outcome::undecided;
}

bool is_a_programs_folder(const std::filesystem::path& path) {
  return std::ranges::any_of(program_files(), [&](const FileKind& kind) {
    std::error_code unreachable;
    return std::filesystem::exists(path / kind.name_in_folder, unreachable);
  });
}

RunComparison compare_profiles(const Profile& before, const Profile& after) {
  RunComparison comparison{.kernels = kernel_deltas(before, after),
                           .cautions = cautions_about(before, after)};
  if (!before.time || !after.time)
    return comparison;
  comparison.programs = {before.time->program, after.time->program};
  comparison.own_seconds = {before.time->own_seconds(), after.time->own_seconds()};
  comparison.activities = activity_deltas(*before.time, *after.time);
  comparison.foretold_saving = foretold_for(before, comparison.kernels);
  comparison.read_back = read_back_in(before.time->program, after.time->program);
  return comparison;
}

}  // namespace clsweep::capture
