#include "studies/program/search.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include <fmt/format.h>

#include "run/supervisor.hpp"
#include "studies/program/budget.hpp"
#include "studies/program/kernel_files.hpp"
#include "studies/program/proofs.hpp"
#include "studies/program/replays.hpp"

namespace clsweep::capture {
namespace {

const JobKind replaying{"replay a program's kernels", replay_kernels};

// The heavy kernels of one device.
struct DeviceKernels {
  Json device;
  std::vector<std::size_t> rows;
  std::vector<KernelJob> jobs;
};

// The heaviest kernel's first.
std::vector<DeviceKernels> kernels_by_device(const Capture& capture) {
  std::vector<DeviceKernels> devices;
  std::set<std::string> taken;
  for (const HeavyKernel& kernel : capture.heavy) {
    if (kernel.calls.empty())
      continue;
    const KernelRow& row = capture.rows[kernel.row];
    auto device = std::ranges::find(devices, row.stamp.source(), [&](const DeviceKernels& known) {
      return capture.rows[known.rows.front()].stamp.source();
    });
    if (device == devices.end())
      device = devices.insert(devices.end(), {capture.device_of(row)});
    const std::filesystem::path stem = free_stem(capture.folder, kernel.calls.front().entry, taken);
    taken.insert(lower_case(stem.filename().string()));
    device->rows.push_back(kernel.row);
    device->jobs.push_back({stem, kernel.calls, row.time()});
  }
  return devices;
}

// A worker that ends in order leaves work undone only when the budget is spent.
std::string note_on_undone(const KernelFindings& findings, Outcome outcome) {
  if (findings.diagnosed && outcome == Outcome::success)
    return note_without_search(limit_of(findings));
  return fmt::format("{}: {}", findings.has_files ? "No advice" : "Not saved",
                     outcome == Outcome::success    ? "the budget ran out first; raise --budget."
                     : outcome > Outcome::own_fault ? "clsweep was interrupted."
                                                    : "its replay did not end; see the errors above.");
}

void take_findings(Capture& capture, KernelRow& row, const KernelJob& job, Outcome outcome) {
  const KernelFindings findings = job.findings();
  row.note = findings.stage == KernelFindings::Stage::finished || !findings.note.empty()
                 ? printable(findings.note)
                 : note_on_undone(findings, outcome);
  if (!findings.has_files)
    return;
  capture.stems.insert(lower_case(job.stem.filename().string()));
  row.file = job.stem.filename().string() + ".cl";
  if (const Seconds time = job.calls.front().time; time > Seconds{})
    row.saved_seconds = time;
  if (!findings.constraint)
    return;
  row.constraint = findings.constraint;
  row.estimated_bytes = findings.bytes;
  row.flags.set(Flag::counted);
  row.flags.set(Flag::racy, findings.is_racy);
  if (const auto& diagnosed = findings.diagnosed) {
    row.diagnosis = diagnosed->diagnosis;
    row.replay_seconds = Seconds{diagnosed->used.real() / row.diagnosis.effective.value().value / 1e9};
  }
  if (!findings.advice || findings.advice->conclusion == Conclusion::own_launch_failed)
    return;
  const Advice& advice = *findings.advice;
  row.replay_seconds = advice.own;
  if (advice.conclusion != Conclusion::faster)
    return;
  row.best_seconds = advice.best;
  row.best_groups = advice.groups;
  row.best_local_size = describe(advice.shape);
  row.holds_for = advice.holds_for;
  if (row.proven_share() < 1)
    row.note += fmt::format(
        " It was proven for only {} of the {}: the others had other values or sizes, so check those "
        "yourself.",
        with_commas(row.matching_calls.value_or(0)), counted(row.calls.value_or(0), "call"));
}

void keep_proofs(const Capture& capture, const DeviceKernels& kernels) {
  std::vector<AdvisedLaunch> launches;
  for (std::size_t i = 0; i < kernels.jobs.size(); ++i)
    if (const KernelRow& row = capture.rows[kernels.rows[i]]; row.holds_for)
      launches.push_back(
          advised_launch(row, kernels.jobs[i].findings().advice.value(), kernels.jobs[i].calls));
  if (!launches.empty())
    write_proofs(capture.folder, launches);
}

void keep_accesses(const Capture& capture, const DeviceKernels& kernels) {
  std::vector<AccessRow> accesses;
  for (std::size_t i = 0; i < kernels.jobs.size(); ++i)
    if (const auto diagnosed = kernels.jobs[i].findings().diagnosed)
      for (const KernelRow& row = capture.rows[kernels.rows[i]];
           const AccessCount& access : diagnosed->accesses)
        accesses.push_back({access, row.stamp, row.kernel, row.file});
  if (!accesses.empty())
    write_private(capture.folder / accesses_name, accesses_csv(accesses));
}

Outcome replay_on(Capture& capture, const DeviceKernels& kernels, Json input) {
  input.update({{"arguments", capture.arguments}, {"device", kernels.device}, {"kernels", kernels.jobs}});
  const auto list = [&](Outcome outcome) {
    for (std::size_t i = 0; i < kernels.jobs.size(); ++i)
      take_findings(capture, capture.rows[kernels.rows[i]], kernels.jobs[i], outcome);
    keep_proofs(capture, kernels);
    keep_accesses(capture, kernels);
    capture.write_list();
    return outcome;
  };
  try {
    return list(supervise(replaying.name, input));
  } catch (const Interrupted&) {
    list(current_failure().outcome);
    throw;
  }
}

}  // namespace

SweepOptions search_options(Arguments arguments) {
  const std::set<std::string_view> apply{"output",    "top",    "max-size",   "kernel",  "budget",
                                         "device",    "groups", "group-size", "samples", "timeout",
                                         "anonymous", "force",  "config"};
  for (const auto& [option, value] : arguments.values)
    if (!apply.contains(option))
      throw InputError(fmt::format("--{} does not apply to a program; leave it out", option));
  arguments.values.erase("kernel");
  return read_sweep_options(arguments);
}

Outcome save_kernels(Capture& capture) {
  for (const DeviceKernels& kernels : kernels_by_device(capture))
    if (replay_on(capture, kernels, Json::object()) == Outcome::own_fault)
      return Outcome::own_fault;
  return Outcome::success;
}

Outcome search_launches(Capture& capture) {
  const std::vector<DeviceKernels> devices = kernels_by_device(capture);
  const std::filesystem::path output = capture.folder / search_file;
  Outcome outcome = Outcome::success;
  for (auto kernels = devices.begin(); kernels != devices.end() && outcome != Outcome::own_fault; ++kernels) {
    Json input{{"start", (steady_now() - capture.since_the_program.elapsed()).count()}};
    const bool is_searched = kernels == devices.begin();
    if (is_searched)
      input["output"] = output.string();
    outcome = replay_on(capture, *kernels, input);
    for (const std::size_t row : kernels->rows)
      if (!is_searched && capture.rows[row].note.empty())
        capture.rows[row].note =
            "Not searched: it ran on another device than the heaviest kernel; choose it with --kernel.";
  }
  // It has only its header.
  if (std::filesystem::exists(output) && std::ranges::count(read_file(output, GiB), '\n') < 2) {
    std::filesystem::remove(output);
    std::filesystem::remove(record_path(output));
  }
  return outcome;
}

}  // namespace clsweep::capture
