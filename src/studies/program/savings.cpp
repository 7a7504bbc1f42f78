#include "studies/program/savings.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

namespace clsweep::capture {
namespace {

Seconds as_replayed(const KernelRow& row) {
  return row.replay_seconds ? *row.replay_seconds * static_cast<double>(row.calls.value_or(1)) : row.time();
}

// The device time that the row's calls save if their replay becomes `gain` times as fast. A call can take
// longer in the program than in the replay, as on fresh pages, and no change to the kernel saves that part.
// A shorter call saves no larger a share.
Seconds saved_at(const KernelRow& row, std::optional<double> gain) {
  constexpr double alike = 1.05;  // One launch differs by as much from one process to another.
  if (!(gain > 1))
    return {};
  return (row.time() > as_replayed(row) * alike ? as_replayed(row) : row.time()) * (1 - 1 / gain.value_or(1));
}

bool is_far_quicker_than_replayed(const KernelRow& row) {
  constexpr double unlike = 2;
  return row.seconds && row.time() * unlike < as_replayed(row);
}

// Where all calls are the replayed one and yet were far quicker, the replay was disturbed or had colder
// caches. Its gain then says little, so no call is promised to be quicker than the best that was measured.
Seconds saved_by_launch(const KernelRow& row) {
  if (row.gain() > 1 && row.matching_calls == row.calls && is_far_quicker_than_replayed(row))
    return std::max(row.time() - as_replayed(row) / row.gain().value_or(1), Seconds{});
  return saved_at(row, row.gain());
}

// Turns the time that kernels save the device into wall time.
class WallTime {
 public:
  explicit WallTime(const Profile& profile) {
    if (!profile.time)
      return;
    const ProgramTime& time = *profile.time;
    const Seconds kernels = time.of(Activity::kernels).seconds;
    if (const Seconds sum = device_time(profile.kernels); sum > kernels)
      scale_ = kernels / sum;
    Seconds device{};
    for (const Activity one :
         {Activity::kernels, Activity::upload, Activity::download, Activity::device_copy})
      device += time.of(one).seconds;
    const Seconds hidden = time.of(Activity::host).busy_seconds - time.of(Activity::host).seconds;
    waited_ = device > Seconds{} ? kernels * (1 - std::clamp(hidden / device, 0.0, 1.0)) : Seconds{};
  }

  [[nodiscard]] Seconds of(Seconds device) const { return std::min(device * scale_, waited_); }
  void spend(Seconds wall) { waited_ -= wall; }

 private:
  double scale_ = 1;                 // Kernels that run side by side share their instants.
  Seconds waited_ = Seconds::max();  // The host's work behind a kernel remains, however fast that becomes.
};

// Each in device time, the largest first.
std::vector<Saving> device_savings(const Profile& profile, KernelChange change) {
  std::vector<Saving> savings;
  for (const auto& [device, kernels] : listed_kernels(profile.kernels))
    for (const ListedKernel& kernel : kernels)
      for (const KernelRow& row : kernel.rows)
        if (const Seconds saves =
                change == KernelChange::launch ? saved_by_launch(row) : saved_at(row, access_bound(row));
            saves > Seconds{})
          savings.push_back({KernelSaving{change, kernel.label, row}, saves});
  std::ranges::stable_sort(savings, std::greater{}, &Saving::saves);
  return savings;
}

auto key_of(const KernelRow& row) {
  return std::tie(row.stamp.source(), row.kernel, row.build, row.global_size, row.local_size);
}

bool has_change(std::span<const Saving> savings, const KernelRow& row, KernelChange change) {
  return std::ranges::any_of(savings, [&](const Saving& saving) {
    const auto* kernel = std::get_if<KernelSaving>(&saving.cause);
    return kernel != nullptr && kernel->change == change && key_of(kernel->row) == key_of(row);
  });
}

// A file that was edited may save more than there is.
Seconds left_of(Seconds whole, std::span<const Saving> savings, bool with_bounds) {
  constexpr double least_left = 1e-6;
  Seconds left = whole;
  for (const Saving& saving : savings)
    left -= with_bounds || !saving.is_upper_bound() ? saving.saves : Seconds{};
  return std::max(left, whole * least_left);
}

}  // namespace

std::string_view Saving::kind() const {
  const auto* waste = std::get_if<WasteRow>(&cause);
  return waste != nullptr ? name(waste->kind) : name(std::get<KernelSaving>(cause).change);
}

bool Saving::is_upper_bound() const {
  const auto* kernel = std::get_if<KernelSaving>(&cause);
  return kernel != nullptr && (kernel->change == KernelChange::access || kernel->row.proven_share() < 1);
}

Seconds Ranking::time_after() const {
  return left_of(whole, advice, false);
}

Seconds Ranking::least_time_after() const {
  return left_of(whole, advice, true);
}

bool Ranking::lists(const KernelRow& row, KernelChange change) const {
  return has_change(advice, row, change) || has_change(if_folded, row, change);
}

Ranking ranked_advice(const Profile& profile) {
  Ranking ranking{profile.time ? profile.time->own_seconds() : device_time(profile.kernels)};
  const auto counts = [&](Seconds saves) { return ranking.share_of(saves) >= least_saving; };
  for (const WasteRow& waste : profile.time ? profile.time->waste : std::vector<WasteRow>{})
    if (counts(waste.saves))
      ranking.advice.push_back({waste, waste.saves});

  WallTime wall{profile};
  // What is proven comes first, and a bound gets what that leaves.
  for (const KernelChange change : values_of<KernelChange>()) {
    for (Saving& saving : device_savings(profile, change)) {
      auto& kernel = std::get<KernelSaving>(saving.cause);
      kernel.follows_launch = has_change(ranking.advice, kernel.row, KernelChange::launch);
      const Seconds device = saving.saves - (kernel.follows_launch ? saved_by_launch(kernel.row) : Seconds{});
      saving.saves = wall.of(device);
      constexpr double noticeably_less = 0.9;
      ranking.kernels_overlap |= counts(device) && saving.saves < device * noticeably_less;
      if (!counts(saving.saves))
        continue;
      if (change == KernelChange::launch && kernel.row.holds_for == HoldsFor::if_folded) {
        ranking.if_folded.push_back(std::move(saving));
      } else {
        wall.spend(saving.saves);
        if (const Seconds proven = saving.saves * kernel.row.proven_share();
            change == KernelChange::launch && counts(proven) &&
            std::ranges::count(profile.beyond_apply, key_of(kernel.row), key_of) == 0)
          ranking.applied += proven;
        ranking.advice.push_back(std::move(saving));
      }
    }
  }
  std::ranges::stable_sort(ranking.advice, std::greater{}, &Saving::saves);
  std::ranges::stable_sort(ranking.if_folded, std::greater{}, &Saving::saves);
  return ranking;
}

double expected_gain(const KernelRow& row) {
  return row.seconds ? row.time() / (row.time() - saved_by_launch(row)) : row.gain().value_or(1);
}

InProgram against_replay(const KernelRow& row) {
  constexpr double nearly_all = 0.95;
  if (is_far_quicker_than_replayed(row))
    return InProgram::faster;
  return expected_gain(row) < row.gain().value_or(1) * nearly_all ? InProgram::slower : InProgram::alike;
}

std::optional<double> access_bound(const KernelRow& row) {
  const Diagnosis& found = row.diagnosis;
  const bool has_remedy = found.blames_an_access() || found.limit == Limit::residency ||
                          (found.limit == Limit::few_work_items && !row.gain());
  return has_remedy ? found.most_gain : std::nullopt;
}

std::vector<AccountRow> largest_activities(const ProgramTime& time) {
  std::vector<AccountRow> rows = time.account;
  std::erase_if(rows, [](const AccountRow& row) {
    return row.activity == Activity::clsweep || (row.seconds == Seconds{} && row.calls == 0);
  });
  std::ranges::stable_sort(rows, std::greater{}, &AccountRow::seconds);
  return rows;
}

}  // namespace clsweep::capture
