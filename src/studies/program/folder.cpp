#include "studies/program/folder.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/lists.hpp"
#include "studies/program/capturing.hpp"
#include "studies/program/proofs.hpp"
#include "views/report/results.hpp"

namespace clsweep::capture {
namespace {

std::vector<KernelRow> rows_beyond_apply(const Profile& profile) try {
  std::vector<KernelRow> rows;
  for (const AdvisedLaunch& advised : read_proofs(profile.folder, profile.kernels))
    if (advised.obstacle)
      rows.push_back(advised.row);
  return rows;
} catch (const InputError& error) {
  warn(error.what());
  return profile.kernels;
}

// Advice that is lost with a file must not pass for a healthy program.
Profile profile_from(const std::vector<Input>& run) {
  Profile profile{content_of<KernelRow>(run), content_of<AccessRow>(run), time_in(run), run.front().folder};
  const auto expect = [&](const char* file) {
    if (const std::filesystem::path path = profile.folder / file; !std::filesystem::exists(path))
      warn(fmt::format("there is no {}, so some advice may be missing", path.string()));
  };
  if (profile.time && profile.time->of(Activity::kernels).calls > 0 && profile.kernels.empty())
    expect(list_file);
  if (!profile.time && !content_of<ProgramRow>(run).empty())
    expect(time_file_names[1]);
  if (profile.time && profile.time->waste.empty())
    expect(time_file_names[2]);
  return profile;
}

}  // namespace

std::vector<FileKind> program_files() {
  std::vector<FileKind> kinds{named_in_folders(kernels_file(), list_file),
                              named_in_folders(accesses_file(), accesses_name)};
  for (std::size_t i = 0; const FileKind& kind : time_files())
    kinds.push_back(named_in_folders(kind, time_file_names.at(i++)));
  return kinds;
}

std::vector<Profile> profiles_in(std::span<const Input> files) {
  std::vector<std::vector<Input>> runs;
  std::map<std::filesystem::path, std::size_t> latest;
  for (const Input& file : files) {
    if (file.kind != kernels_file().command)
      continue;
    const auto [run, is_new] = latest.try_emplace(file.folder, runs.size());
    if (is_new || std::ranges::any_of(runs[run->second], [&](const Input& other) {
          return other.content.type() == file.content.type();
        })) {
      run->second = runs.size();
      runs.emplace_back();
    }
    runs[run->second].push_back(file);
  }
  std::vector<Profile> profiles = vector_of(runs, profile_from);
  std::erase_if(profiles, [](const Profile& one) { return one.kernels.empty() && !one.time; });
  for (Profile& profile : profiles)
    profile.beyond_apply = rows_beyond_apply(profile);
  if (profiles.empty())
    throw InputError(fmt::format("a program's files say nothing without its {} or {}; give its whole folder",
                                 list_file, time_file_names[1]));
  return profiles;
}

Profile read_profile(const std::filesystem::path& folder) {
  return profiles_in(load({&folder, 1}, program_files(), Unreadable::refuse)).front();
}

Profile anonymous(Profile profile) {
  profile.is_anonymous = true;
  profile.accesses.clear();
  for (KernelRow& row : profile.kernels) {
    // After a replay it quotes no compiler, but may give the place of a race.
    if (!row.replay_seconds || row.note.find('/') != std::string::npos)
      row.note = public_note(row.note);
    row.diagnosis.blamed_file = std::filesystem::path{row.diagnosis.blamed_file}.filename().string();
  }
  if (!profile.time)
    return profile;
  profile.time->program.name = profile.time->program.command = "";
  for (WasteRow& waste : profile.time->waste) {
    waste.function = waste.file = "";
    waste.line.reset();
  }
  return profile;
}

Seconds device_time(std::span<const KernelRow> rows) {
  Seconds total{};
  for (const KernelRow& row : rows)
    total += row.time();
  return total;
}

Seconds ListedKernel::time() const {
  return device_time(rows);
}

std::map<DeviceKey, std::vector<ListedKernel>> listed_kernels(std::span<const KernelRow> rows) {
  std::map<std::pair<DeviceKey, std::string>, std::map<std::string, std::vector<KernelRow>>> names;
  for (const KernelRow& row : rows)
    names[{row.stamp.source(), row.kernel}][row.build].push_back(row);
  std::map<DeviceKey, std::vector<ListedKernel>> devices;
  for (auto& [name, builds] : names) {
    for (auto& [build, its_rows] : builds) {
      std::ranges::stable_sort(its_rows, std::greater{}, &KernelRow::time);
      const auto saved =
          std::ranges::find_if(its_rows, [](const KernelRow& row) { return !row.file.empty(); });
      std::string label = saved != its_rows.end() ? std::filesystem::path{saved->file}.stem().string()
                          : builds.size() > 1     ? fmt::format("{} ({})", name.second, build)
                                                  : name.second;
      devices[name.first].push_back({std::move(label), std::move(its_rows)});
    }
  }
  for (auto& [device, kernels] : devices)
    std::ranges::stable_sort(kernels, std::greater{}, &ListedKernel::time);
  return devices;
}

}  // namespace clsweep::capture
