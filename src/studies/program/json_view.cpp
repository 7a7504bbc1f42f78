// A program for scripts.

#include "studies/program/views.hpp"
#include "studies/program/words.hpp"
#include "views/json/json_values.hpp"

namespace clsweep::capture {
namespace {

Json kernel_json(const KernelRow& row) {
  const Diagnosis& found = row.diagnosis;
  return joined_json(source_json(row.stamp.source()), {{"kernel", row.kernel},
                                                       {"build", row.build},
                                                       {"calls", value_json(row.calls)},
                                                       {"seconds", value_json(row.seconds)},
                                                       {"workgroups", value_json(row.groups)},
                                                       {"workgroup_size", value_json(row.group_size)},
                                                       {"file", row.file},
                                                       {"best_workgroups", value_json(row.best_groups)},
                                                       {"best_local_size", row.best_local_size},
                                                       {"gain", row.gain() ? Json(*row.gain()) : Json{}},
                                                       {"holds_for", value_json(row.holds_for)},
                                                       {"bytes", value_json(row.estimated_bytes)},
                                                       {"flags", flag_names(row.flags)},
                                                       {"replay_seconds", value_json(row.replay_seconds)},
                                                       {"best_seconds", value_json(row.best_seconds)},
                                                       {"note", row.note},
                                                       {"fetched_bytes", value_json(found.fetched)},
                                                       {"effective_gbps", value_json(found.effective)},
                                                       {"ceiling_gbps", value_json(found.ceiling)},
                                                       {"limit", value_json(found.limit)},
                                                       {"most_gain", value_json(found.most_gain)},
                                                       {"blamed_file", value_json(found.blamed_file)},
                                                       {"blamed_line", value_json(found.blamed_line)},
                                                       {"remedy", value_json(found.remedy)}});
}

Json cause_json(const WasteRow& waste) {
  return {{"calls", waste.calls},
          {"bytes", value_json(waste.bytes)},
          {"function", value_json(waste.function)},
          {"file", value_json(waste.file)},
          {"line", value_json(waste.line)}};
}

Json cause_json(const KernelSaving& kernel) {
  const KernelRow& row = kernel.row;
  const Json which{{"kernel", row.kernel}, {"build", row.build}, {"calls", value_json(row.calls)}};
  if (kernel.change == KernelChange::launch)
    return joined_json(which, {{"best_workgroups", value_json(row.best_groups)},
                               {"best_local_size", row.best_local_size},
                               {"holds_for", value_json(row.holds_for)}});
  return joined_json(which, {{"limit", value_json(row.diagnosis.limit)},
                             {"file", value_json(row.diagnosis.blamed_file)},
                             {"line", value_json(row.diagnosis.blamed_line)}});
}

Json run_json(const ProgramTime& time, const Ranking& ranking) {
  const auto gain = [&](Seconds after) {
    return after > Seconds{} ? value_json(ranking.whole / after) : Json{};
  };
  return {{"name", value_json(time.program.name)},
          {"command", value_json(time.program.command)},
          {"exit_code", time.program.exit_code},
          {"wall_seconds", value_json(time.program.wall_seconds)},
          {"own_seconds", value_json(ranking.whole)},
          {"gain", gain(ranking.time_after())},
          {"applied_gain", gain(ranking.whole - ranking.applied)},
          {"most_gain", gain(ranking.least_time_after())}};
}

Json account_json(const ProgramTime& time) {
  Json seconds;
  for (const Activity activity : values_of<Activity>())
    seconds[std::string{name(activity)}] = value_json(time.of(activity).seconds);
  return seconds;
}

Json profile_json(const Profile& profile) {
  const Ranking ranking = ranked_advice(profile);
  const auto saving_json = [&](const Saving& saving) {
    const AdviceWords words = advice_words(profile, ranking, saving);
    Json json{{"kind", saving.kind()},
              {"saves_seconds", value_json(saving.saves)},
              {"share", profile.time ? value_json(ranking.share_of(saving.saves)) : Json{}},
              {"upper_bound", saving.is_upper_bound()}};
    json.update(std::visit([](const auto& cause) { return cause_json(cause); }, saving.cause));
    return joined_json(json, {{"evidence", words.evidence}, {"change", words.change}});
  };
  return {{"program", profile.time ? run_json(*profile.time, ranking) : Json{}},
          {"account", optional_json(profile.time, account_json)},
          {"advice", list_json(ranking.advice, saving_json)},
          {"if_folded", list_json(ranking.if_folded, saving_json)}};
}

}  // namespace

Json kernels_json(Inputs files) {
  return list_json(content_of<KernelRow>(files), kernel_json);
}

Json programs_json(Inputs files) {
  const std::vector<Profile> profiles = profiles_in(files);
  return profiles.size() == 1 ? profile_json(profiles.front())
                              : Json{{"programs", list_json(profiles, profile_json)}};
}

}  // namespace clsweep::capture
