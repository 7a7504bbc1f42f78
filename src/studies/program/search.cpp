#include "studies/program/search.hpp"

#include <fmt/format.h>

#include "base/console.hpp"
#include "search/sweep_run.hpp"
#include "studies/program/advice.hpp"
#include "studies/program/kernel_files.hpp"

namespace clsweep::capture {
namespace {

// A compiler's log follows the first line.
std::string first_line_of(std::string_view text) {
  return printable(text.substr(0, text.find('\n')));
}

Json save_in_worker(Worker& worker) {
  const Json& input = worker.input();
  CrashGuard guard{worker};
  const TriedCall tried = try_call(input.at("call"), device_from(input.at("device")), guard);
  write_kernel_files(input.at("stem").get<std::string>(), tried.kernel);
  return {{"rules", tried.rules},
          {"bytes", tried.bytes.value_or(Bytes{}).value},
          {"searched", tried.can_be_searched},
          {"racy", tried.is_racy},
          {"note", tried.note}};
}

const JobKind saving{"save a call", save_in_worker};

Json try_out(const Capture& capture, const JobKind& kind, std::size_t row, const SavedCall& call,
             Json input) {
  input["device"] = capture.device_of(capture.rows[row]);
  input["call"] = call;
  return run_guarded(kind.name, input, capture.options.timeout);
}

void save(Capture& capture, const HeavyKernel& kernel, std::vector<SavedKernel>& kernels) {
  const auto& [row, calls] = kernel;
  const SavedCall& call = calls.front();
  KernelRow& listed = capture.rows[row];
  const std::filesystem::path stem = free_stem(capture.folder, call.entry, capture.stems);
  notice(fmt::format("Trying out {}.", stem.filename().string()));
  try {
    const Json found = try_out(capture, saving, row, call, {{"stem", stem.string()}});
    capture.stems.insert(lower_case(stem.filename().string()));
    listed.file = stem.filename().string() + ".cl";
    if (call.time > Seconds{})
      listed.saved_seconds = call.time;
    listed.note = printable(found.at("note").get<std::string>());
    if (!found.at("searched"))
      return;
    kernels.push_back({row, calls, found.at("rules")});
    listed.constraint = kernels.back().rules.constraint;
    listed.estimated_bytes = Bytes{found.at("bytes").get<std::uint64_t>()};
    listed.flags.set(Flag::counted);
    listed.flags.set(Flag::racy, found.at("racy"));
  } catch (const InputError& error) {
    listed.note = fmt::format("Not saved: {}.", first_line_of(error.what()));
  }
}

std::string name_in_search(const std::filesystem::path& file) {
  return lower_case(file.stem().string());
}

Request request_of(std::filesystem::path file, Request request, const DeviceInfo& device) {
  const TextFile source{file.string(), read_file(file, MiB * 64)};
  request.undeclared = described_source(
      source, read_descriptor({file.replace_extension(".ini").string(), read_file(file, MiB)}));
  // Kernels of one name, from different programs, must not share a series.
  request.undeclared->name = name_in_search(file);
  if (request.undeclared->form == LaunchForm::each)
    request.groups.clear();
  declare_user_kernel(request, device);
  return request;
}

Json search_in_worker(Worker& worker) {
  const Json& input = worker.input();
  const Arguments arguments = input.at("arguments");
  Supervisor supervisor{worker};
  SweepOptions options = search_options(arguments);
  options.run = supervisor.options(arguments);
  const DeviceInfo device = device_from(input.at("device"));
  std::vector<std::pair<Request, Json>> searches;
  options.request.kernels.clear();
  for (const Json& kernel : input.at("kernels")) {
    try {
      searches.emplace_back(request_of(kernel.at("file").get<std::string>(), options.request, device),
                            kernel);
    } catch (const InputError& error) {
      warn(fmt::format("{} is not searched: {}", kernel.at("name").get<std::string>(), error.what()));
    }
  }
  for (const auto& [request, kernel] : searches)
    options.request.kernels.push_back(request.kernels.front());
  Run run{options.run, "tune", {device}, input.at("output").get<std::string>()};
  run.jobs.front().plan.array_sizes = {GiB};
  run.prepare(RecordNeed::required);
  const Seconds total{arguments.positive("budget").value_or(device.kind == DeviceKind::cpu ? 60 : 20)};
  const auto search_each = [&](Sampler& sampler, const Request&, const DeviceInfo&, const Journal& journal) {
    const Stopwatch clock;
    auto left = static_cast<double>(searches.size());
    for (const auto& [request, kernel] : searches) {
      const Seconds end = clock.elapsed() + (total - clock.elapsed()) / left--;
      // In a file, which outlasts a crash in the next kernel's search.
      const std::filesystem::path file = kernel.at("advice").get<std::string>();
      if (std::filesystem::exists(file))
        continue;
      const SearchResult result =
          tune(sampler, request, {end, default_threshold, [&] { return clock.elapsed(); }}, journal).at(0);
      const auto in_program = kernel.contains("seconds")
                                  ? std::optional{Seconds{kernel.at("seconds").get<double>()}}
                                  : std::nullopt;
      replace_file(file,
                   json_text(advice_from(result, request.kernels.front(), in_program, sampler, journal)));
    }
  };
  return measure_sweep(run, options, search_each).outcome;
}

const JobKind searching{"search a program", search_in_worker};

Json check_in_worker(Worker& worker) {
  const Json& input = worker.input();
  const Advice advice = input.at("advice");
  CrashGuard guard{worker};
  return holds_for_call(input.at("call"), input.at("rules"), advice.groups, advice.shape,
                        device_from(input.at("device")), guard);
}
const JobKind checking{"check another call", check_in_worker};

bool holds_for_other_calls(const Capture& capture, const SavedKernel& kernel, const Advice& advice) try {
  return advice.holds_for == HoldsFor::every_call ||
         std::all_of(kernel.calls.begin() + 1, kernel.calls.end(), [&](const SavedCall& call) {
           return try_out(capture, checking, kernel.row, call, {{"rules", kernel.rules}, {"advice", advice}})
               .get<bool>();
         });
} catch (const InputError&) {
  return false;
}

void take_advice(Capture& capture, const SavedKernel& kernel, const Advice& advice) {
  KernelRow& row = capture.rows[kernel.row];
  if (advice.conclusion != Conclusion::own_launch_failed)
    row.replay_seconds = advice.own;
  // Where the launch is fixed, the note already says why.
  if (kernel.rules.constraint != LaunchConstraint::fixed ||
      (!row.replay_seconds && !row.flags.has(Flag::racy)))
    row.note = note_for(advice);
  if (advice.conclusion != Conclusion::faster)
    return;
  if (!holds_for_other_calls(capture, kernel, advice)) {
    row.note =
        "No advice: a faster launch suits the longest call, but not another that has other values or sizes.";
    return;
  }
  row.best_seconds = advice.best;
  row.best_groups = advice.groups;
  row.best_local_size = describe(advice.shape);
  row.holds_for = advice.holds_for;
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

std::vector<SavedKernel> save_kernels(Capture& capture) {
  std::vector<SavedKernel> kernels;
  for (const HeavyKernel& kernel : capture.heavy)
    if (!kernel.calls.empty())
      save(capture, kernel, kernels);
  if (!capture.rows.empty())
    capture.write_list();
  return kernels;
}

Outcome search_launches(Capture& capture, const std::vector<SavedKernel>& kernels) {
  const KernelRow& heaviest = capture.rows[kernels.front().row];
  const auto advice_file = [](const SavedKernel& kernel) {
    return kernel.calls.front().folder / "advice.json";
  };
  Json input{{"arguments", capture.arguments},
             {"device", capture.device_of(heaviest)},
             {"output", (capture.folder / search_file).string()}};
  for (const SavedKernel& kernel : kernels) {
    KernelRow& row = capture.rows[kernel.row];
    if (row.stamp.source() != heaviest.stamp.source()) {
      row.note = "Not searched: it ran on another device than the heaviest kernel; choose it with --kernel.";
      continue;
    }
    Json& job = input["kernels"].emplace_back(Json{{"name", row.kernel},
                                                   {"file", (capture.folder / row.file).string()},
                                                   {"advice", advice_file(kernel).string()}});
    if (row.local_size.empty() && row.saved_seconds)
      job["seconds"] = row.saved_seconds->count();
    if (row.note.empty())
      row.note = "No advice: its search did not end; see the errors above.";
  }
  const Outcome outcome = supervise(searching.name, input);
  for (const SavedKernel& kernel : kernels)
    if (std::filesystem::exists(advice_file(kernel)))
      take_advice(capture, kernel, Json::parse(read_file(advice_file(kernel), MiB)));
  return outcome;
}

}  // namespace clsweep::capture
