#include "studies/program/search.hpp"

#include <fmt/format.h>

#include "base/console.hpp"
#include "search/sweep_run.hpp"
#include "search/tune.hpp"

namespace clsweep::capture {
namespace {

constexpr double worthwhile_gain = 1.05;
// Every further partial result burdens a second pass that is not timed.
constexpr double as_good_with_fewer_partials = 1.02;
constexpr std::size_t most_candidates = 8;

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
  std::vector<Request> requests;
  options.request.kernels.clear();
  for (const Json& kernel : input.at("kernels")) {
    try {
      if (kernel.at("elsewhere"))
        throw InputError("it ran on another device than the heaviest kernel; choose it with --kernel");
      requests.push_back(request_of(kernel.at("file").get<std::string>(), options.request, device));
    } catch (const InputError& error) {
      warn(fmt::format("{} is not searched: {}", kernel.at("name").get<std::string>(), error.what()));
    }
  }
  for (const Request& request : requests)
    options.request.kernels.push_back(request.kernels.front());
  Run run{options.run, "tune", {device}, input.at("output").get<std::string>()};
  run.jobs.front().plan.array_sizes = {GiB};
  run.prepare(RecordNeed::required);
  const Seconds total{arguments.positive("budget").value_or(device.kind == DeviceKind::cpu ? 60 : 20)};
  return measure_sweep(
             run, options,
             [&](Sampler& sampler, const Request&, const DeviceInfo&, const Journal& journal) {
               const Stopwatch clock;
               auto left = static_cast<double>(requests.size());
               for (const Request& request : requests) {
                 const Seconds end = clock.elapsed() + (total - clock.elapsed()) / left--;
                 tune(sampler, request, {end, default_threshold, [&] { return clock.elapsed(); }}, journal);
               }
             })
      .outcome;
}

const JobKind searching{"search a program", search_in_worker};

// A launch's last row is its most careful one.
struct SearchedLaunch {
  Launch launch;
  Seconds time{};
  bool passed = false;
  bool failed = false;
  Flags flags;
  bool cut_short = false;  // A winner of a search whose budget ran out.
};

std::vector<SearchedLaunch> launches_of(const std::string& kernel, std::span<const Row> rows) {
  std::vector<SearchedLaunch> launches;
  for (const Row& row : rows) {
    if (lower_case(row.work().kernel) != kernel || row.status == Status::skipped)
      continue;
    auto found = std::ranges::find(launches, row.launch, &SearchedLaunch::launch);
    SearchedLaunch& entry =
        found != launches.end() ? *found : launches.emplace_back(SearchedLaunch{row.launch});
    (row.status == Status::ok ? entry.passed : entry.failed) = true;
    entry.time = row.detail->seconds_per_launch.value_or(entry.time);
    entry.flags.add(row.flags);
    entry.cut_short |= row.flags.has(Flag::fastest) && row.note().find("--budget") != std::string::npos;
  }
  return launches;
}

CapturedLaunch as_launched(const Json& launch, const Leeway& leeway, const CapturedLaunch& own) {
  CapturedLaunch other{own.groups};
  launch.at("sides").get_to(other.shape.sides);
  if (leeway.freedom == Freedom::any)
    other.groups[0] = launch.at("groups");
  for (std::size_t i = 0; i < other.groups.size() && leeway.freedom == Freedom::each; ++i)
    other.groups[i] = divide_up(own.groups[i] * own.shape.sides[i], other.shape.sides[i]);
  return other;
}

std::string what_to_change(const CapturedLaunch& launch, const CheckableKernel& kernel,
                           const ReplayFacts& facts) {
  Grid global{};
  Grid local{};
  for (std::size_t i = 0; i < global.size() && (kernel.call.global[i] > 0 || launch.shape.sides[i] > 1); ++i)
    global[i] = launch.groups[i] * (local[i] = launch.shape.sides[i]);
  std::string text = fmt::format("Launch it with a global size of {} and a local size of {}.",
                                 sides_text(global), sides_text(local));
  const auto& parameters = facts.signature.parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Bytes own = kernel.call.arguments[i].size;
    if (const Bytes needed = local_memory_for(own, facts.launch.shape.size(), launch.shape.size());
        parameters[i].space == Space::local && needed > own)
      text += fmt::format(" Give {} {} of local memory.", parameters[i].name, counted(needed.value, "byte"));
  }
  if (const auto fold = kernel.leeway.fold; fold && groups_in(launch) != groups_in(facts.launch))
    text += fmt::format(
        " The buffer {} holds a result for each group, and only their {} stays the same: it needs {}, and "
        "the "
        "second pass must change to take them all. The gain leaves out that pass.",
        parameters[kernel.leeway.partials].name, name(*fold), counted(groups_in(launch).value, "element"));
  return text;
}

// The best first.
std::vector<SearchedLaunch> candidates_among(std::vector<SearchedLaunch> launches, Seconds own,
                                             const Leeway& leeway) {
  std::erase_if(launches, [&](const SearchedLaunch& one) {
    return one.failed || one.flags.has(Flag::unchecked) || one.flags.has(Flag::captured) ||
           one.time * worthwhile_gain > own;
  });
  std::ranges::sort(launches, {}, [](const SearchedLaunch& one) {
    return std::pair{!one.flags.has(Flag::fastest), one.time};
  });
  if (leeway.fold && !launches.empty())
    std::ranges::stable_sort(
        launches, {},
        [close = launches.front().time * as_good_with_fewer_partials](const SearchedLaunch& one) {
          return std::pair{one.time > close, one.time > close ? std::nullopt : one.launch.groups};
        });
  launches.resize(std::min(launches.size(), most_candidates));
  return launches;
}

Json confirm_in_worker(Worker& worker) {
  const Leeway leeway = leeway_from(worker.input());
  const Json& candidates = worker.input().at("candidates");
  return with_trials(worker, [&](const SavedCall& call, const ReplayFacts& facts, Trials& trials) {
    if (trials.obstacle())
      throw InputError(trials.obstacle().value_or(""));
    bool some_match = false;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const CapturedLaunch launch = as_launched(candidates[i], leeway, facts.launch);
      const Trials::Verdict verdict = trials.confirm(launch, leeway);
      if (verdict == Trials::Verdict::faster)
        return Json{{"best", i},
                    {"shape", describe(launch.shape)},
                    {"change", what_to_change(launch, {0, call, leeway}, facts)}};
      some_match |= verdict == Trials::Verdict::no_faster;
    }
    if (!some_match)
      throw InputError("the faster launches gave other outputs when run again, or on other data");
    return Json::object();
  });
}

const JobKind confirming{"confirm launches", confirm_in_worker};

void advise_on(Capture& capture, const CheckableKernel& kernel, const std::vector<SearchedLaunch>& launches) {
  KernelRow& row = capture.rows[kernel.row];
  const auto own =
      std::ranges::find_if(launches, [](const SearchedLaunch& one) { return one.flags.has(Flag::captured); });
  if (own == launches.end() || own->failed)
    throw InputError(fmt::format("its own launch did not pass in the search; see {}", search_file));
  if (std::ranges::any_of(launches, [](const SearchedLaunch& one) { return one.passed && one.failed; }))
    throw InputError("one launch was right at one time and wrong at another, as with a race");
  // The group that the driver chose is only inferred, so its replay may flatter the others.
  const Seconds time =
      row.local_size.empty() ? std::min(own->time, row.saved_seconds.value_or(own->time)) : own->time;
  row.replay_seconds = time;
  if (kernel.leeway.freedom == Freedom::fixed)
    return;
  const auto others =
      static_cast<std::uint64_t>(std::ranges::count(launches, true, &SearchedLaunch::passed) - 1);
  const bool cut_short = std::ranges::any_of(launches, &SearchedLaunch::cut_short);
  const std::string_view budget_note =
      cut_short ? " The budget ran out, so a faster launch may exist; raise --budget." : "";
  row.note = others == 0 ? fmt::format("No other launch passed in the search; see {}.", search_file)
                         : fmt::format("{} other of the {} that passed is clearly faster.",
                                       cut_short ? "No" : "Its launch is already good: no", others + 1);
  row.note += budget_note;
  const std::vector<SearchedLaunch> candidates = candidates_among(launches, time, kernel.leeway);
  if (candidates.empty())
    return;
  const Leeway& leeway = kernel.leeway;
  Json input{{"freedom", leeway.freedom},
             {"fold", leeway.fold ? name(*leeway.fold) : ""},
             {"partials", leeway.partials}};
  for (const SearchedLaunch& candidate : candidates) {
    const Launch& launch = candidate.launch;
    input["candidates"].push_back(
        {{"groups", launch.groups.value_or(Workgroups{1}).value},
         {"sides", launch.shape.value_or(line_of(launch.group_size.value_or(GroupSize{1}))).sides}});
  }
  const Json found = capture.try_out(confirming, kernel.row, kernel.call, input);
  if (found.empty()) {
    row.note =
        fmt::format("No advice: a launch was faster in the search, but not in every rerun.{}", budget_note);
    return;
  }
  const SearchedLaunch& best = candidates.at(found.at("best"));
  row.best_seconds = best.time;
  row.best_groups = best.launch.groups;
  row.best_local_size = found.at("shape");
  row.note = found.at("change").get<std::string>().append(budget_note);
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

Outcome search_launches(const Capture& capture) {
  const KernelRow& heaviest = capture.rows[capture.kernels.front().row];
  Json input{{"arguments", capture.arguments},
             {"device", capture.device_of(heaviest)},
             {"output", (capture.folder / search_file).string()}};
  for (const CheckableKernel& kernel : capture.kernels) {
    const KernelRow& row = capture.rows[kernel.row];
    input["kernels"].push_back({{"name", row.kernel},
                                {"file", (capture.folder / row.file).string()},
                                {"elsewhere", row.stamp.source() != heaviest.stamp.source()}});
  }
  return supervise(searching.name, input);
}

void advise(Capture& capture, std::span<const Row> rows) {
  for (const CheckableKernel& kernel : capture.kernels)
    try {
      advise_on(capture, kernel, launches_of(name_in_search(capture.rows[kernel.row].file), rows));
    } catch (const InputError& error) {
      capture.rows[kernel.row].note = fmt::format("No advice: {}.", error.what());
    }
}

}  // namespace clsweep::capture
