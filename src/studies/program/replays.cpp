#include "studies/program/replays.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "base/console.hpp"
#include "base/os/os.hpp"
#include "kernel/check/workbench.hpp"
#include "kernel/exec/declare.hpp"
#include "search/ceilings.hpp"
#include "search/sweep_run.hpp"
#include "studies/program/budget.hpp"
#include "studies/program/kernel_files.hpp"
#include "studies/program/saved_source.hpp"
#include "studies/program/search.hpp"
#include "studies/program/trials.hpp"

namespace clsweep::capture {
namespace {

using Stage = KernelFindings::Stage;

// A search overshoots, as it confirms its winners.
constexpr Share planned_budget{0.9};
constexpr Share budget_before_a_search{0.5};
// Advice takes five times as much.
constexpr Share negligible_gain{0.01};
// The launches of its own that confirming a faster one takes.
constexpr double launches_to_confirm = 20;

// What the search of a device needs beside the kernels.
struct Search {
  Sampler& sampler;
  const Journal& journal;
  Request& request;  // It must know each kernel that gets rows.
  Ceilings& ceilings;
};

// A kernel that has been tried out, and can be searched.
struct Searchable {
  TriedCall tried;
  Seconds trials;  // The time that those took.
  Request request;
};

class Replays {
 public:
  Replays(Worker& worker, std::optional<Budget> budget)
      : worker_(worker), jobs_(worker.input().at("kernels").get<std::vector<KernelJob>>()), budget_(budget) {
    if (budget)
      deadline_.emplace(*budget, [this] {
        const std::lock_guard lock{writing_};
        worker_.conclude(Outcome::success);
      });
  }

  // `lend` gives up whatever arrays the search has on the device.
  void run(const std::function<Workbench&()>& lend, Watchdog& watchdog, const Search* search) {
    lend_ = lend;
    watchdog_ = &watchdog;
    // All are saved first, so that a short budget costs only advice.
    for (const KernelJob& job : jobs_)
      if (job.findings().stage == Stage::none)
        unless_it_fails(job, [&] { save(job); });
    const auto diagnose = [&](std::span<const KernelJob> rest) {
      if (const Searchable* kernel = searchable(rest.front(), search))
        diagnose_own_launch(rest.front(), *kernel, *search);
    };
    const auto finish = [&](std::span<const KernelJob> rest) {
      if (const Searchable* kernel = searchable(rest.front(), search)) {
        KernelFindings findings = rest.front().findings();
        advise(rest, *kernel, *search, findings);
        keep(rest.front(), findings, Stage::finished);
      }
    };
    // And all are diagnosed before any search, which takes whatever time it gets. But the light ones must
    // leave the heaviest time for its own.
    for (auto job = jobs_.begin(); job != jobs_.end(); ++job) {
      take_turn({job, jobs_.end()}, Stage::diagnosed, diagnose);
      if (budget_ && budget_->done() >= budget_before_a_search)
        take_turn(jobs_, Stage::finished, finish);
    }
    for (auto job = jobs_.begin(); job != jobs_.end(); ++job)
      take_turn({job, jobs_.end()}, Stage::finished, finish);
  }

 private:
  // `step` takes the first of `rest` to that stage, unless it is there.
  void take_turn(std::span<const KernelJob> rest, Stage stage,
                 const std::function<void(std::span<const KernelJob>)>& step) {
    const KernelJob& job = rest.front();
    if (job.findings().stage >= stage)
      return;
    std::optional<Deadline> turn;
    // While it is tried out, the kernels before it still wait for their search.
    if (budget_ && times_of(jobs_).size() > 1)
      turn.emplace(longest_turn(*budget_, times_of(rest)), [this, &job] { give_way(job); });
    step(rest);
  }

  void keep(const KernelJob& job, KernelFindings findings, Stage stage) {
    findings.stage = stage;
    const std::lock_guard lock{writing_};
    job.keep(findings);
  }

  // Tries the kernel out, unless this process has. Null if that finishes it.
  const Searchable* searchable(const KernelJob& job, const Search* search) {
    if (const auto known = searchable_.find(&job); known != searchable_.end())
      return &known->second;
    std::optional<TriedCall> tried;
    const Stopwatch trials;
    unless_it_fails(job, [&] { tried = try_out(job); });
    KernelFindings findings = job.findings();
    if (tried && search != nullptr && tried->can_be_searched) {
      Searchable kernel{*tried, trials.elapsed()};
      const auto cause =
          failure_of(job.stem.string(), [&] { kernel.request = request_for(job, *tried, search->request); });
      if (!cause) {
        search->request.kernels.push_back(kernel.request.kernels.front());
        return &searchable_.emplace(&job, std::move(kernel)).first->second;
      }
      findings.note = fmt::format("Not searched: {}.", *cause);
    }
    keep(job, findings, Stage::finished);
    return nullptr;
  }

  void diagnose_own_launch(const KernelJob& job, const Searchable& saved, const Search& search) {
    show("diagnosing", job);
    KernelFindings findings = job.findings();
    const Kernel& kernel = saved.request.kernels.front();
    const Point own = trusted_point(kernel, kernel.type.value(), kernel.fixed_size.value(), {});
    failure_of("diagnosing " + job.stem.string(), [&] {
      findings.diagnosed = search.ceilings.diagnose(kernel, search.sampler.measure(kernel, own));
    });
    const auto own_file = [&](std::string& file) {
      if (file == saved.tried.kernel.file_name)
        file = job.stem.filename().string() + ".cl";
    };
    if (findings.diagnosed) {
      own_file(findings.diagnosed->diagnosis.blamed_file);
      for (AccessCount& access : findings.diagnosed->accesses)
        own_file(access.file);
    }
    keep(job, findings, Stage::diagnosed);
  }

  // Of those that are not finished.
  static std::vector<Seconds> times_of(std::span<const KernelJob> jobs) {
    std::vector<Seconds> times;
    for (const KernelJob& job : jobs)
      if (job.findings().stage != Stage::finished)
        times.push_back(job.time);
    return times;
  }

  // A launch that never ends would otherwise take the whole budget, which is shorter than the time-out.
  void give_way(const KernelJob& job) {
    const std::lock_guard lock{writing_};
    KernelFindings findings = job.findings();
    if (std::exchange(findings.stage, Stage::finished) == Stage::finished)
      return;
    if (findings.note.empty())
      findings.note = findings.diagnosed ? note_without_search(limit_of(findings))
                                         : "No advice: it used up its share of the budget; raise --budget, "
                                           "or choose it alone with --kernel.";
    job.keep(findings);
    worker_.conclude(nullptr);
  }

  // Kernels of one program share a file's name while they run, and with it the build and Clang's reading.
  CallOnDevice on_device(const KernelJob& job, std::size_t call) {
    DescribedSource source = source_of(job.calls[call]);
    // Kernels of one name, from different programs, must not share a series.
    source.name = lower_case(job.stem.filename().string()) + (call > 0 ? fmt::format("#{}", call) : "");
    source.file_name =
        file_names_.try_emplace(source.source, job.stem.filename().string() + ".cl").first->second;
    return {lend_(), *watchdog_, job.calls[call], std::move(source)};
  }

  // A CPU reads a file as fast as a copy of it.
  void make_room() {
    Workbench& bench = lend_();
    const DeviceInfo& device = bench.context.info;
    bench.supports.uploader.keep_copies(device.shares_host_memory ? Bytes{} : usable_memory(device) / 8);
  }

  void show(const char* activity, const KernelJob& job) {
    if (budget_)
      bar_.show(budget_->done(), fmt::format("{} {}", activity, job.stem.filename().string()));
  }

  // Why the step failed, if it did. That costs no other kernel anything.
  std::optional<std::string> failure_of(const std::string& name, const std::function<void()>& step) {
    std::optional<std::string> cause = "its replay crashed or hung";
    take_risk(name, [&] {
      try {
        with_faults(step);
        cause.reset();
      } catch (const Interrupted&) {
        throw;
      } catch (const DeviceLost&) {
        throw;
      } catch (const std::exception&) {
        cause = split(current_failure().message, "\n").front();  // A compiler's log follows.
      }
      require_device(lend_().context);
    });
    return cause;
  }

  void unless_it_fails(const KernelJob& job, const std::function<void()>& step) {
    if (const auto cause = failure_of(job.stem.string(), step)) {
      const std::lock_guard lock{writing_};
      const bool has_files = job.findings().has_files;
      job.keep({.stage = Stage::finished,
                .has_files = has_files,
                .note = fmt::format("{}: {}.", has_files ? "No advice" : "Not saved", *cause)});
    }
  }

  void write(const KernelJob& job, const DescribedSource& kernel, const KernelFindings& findings) {
    watchdog_->rest();
    const std::lock_guard lock{writing_};
    write_kernel_files(job.stem, kernel);
    job.keep(findings);
  }

  void save(const KernelJob& job) {
    show("saving", job);
    write(job, describe_call(on_device(job, 0)), {.stage = Stage::saved, .has_files = true});
  }

  TriedCall try_out(const KernelJob& job) {
    const std::string stem = job.stem.filename().string();
    notice(fmt::format("Trying out {}.", stem));
    show("trying out", job);
    make_room();
    TriedCall tried = try_call(on_device(job, 0));
    const KernelFindings before = job.findings();  // Perhaps those of a worker that has ended.
    KernelFindings findings{
        .stage = std::max(before.stage, Stage::tried),
        .has_files = true,
        .note = boost::replace_all_copy(tried.note, " " + tried.kernel.file_name + ":", " " + stem + ".cl:"),
        .diagnosed = before.diagnosed};
    if (tried.can_be_searched) {
      findings.constraint = tried.rules.constraint;
      findings.bytes = tried.bytes.value();
      findings.is_racy = tried.is_racy;
    }
    write(job, tried.kernel, findings);
    return tried;
  }

  // `rest` starts with this kernel. Those that follow are not counted yet, and might save all their time.
  [[nodiscard]] Seconds time_for(std::span<const KernelJob> rest, const TriedCall& tried,
                                 const DeviceInfo& device) const {
    std::vector<Seconds> could_save = times_of(rest);
    if (const Seconds time = rest.front().calls.front().time; device.pin_bandwidth && time > Seconds{})
      could_save.front() *= std::max(0.0, 1 - tried.bytes.value() / time / *device.pin_bandwidth);
    return share_of_first(budget_.value().total * planned_budget.value - budget_.value().spent(), could_save);
  }

  // As a later command finds it in the folder, but with the text that has been built.
  Request request_for(const KernelJob& job, const TriedCall& tried, const Request& options) {
    const std::string file = job.stem.string() + ".ini";
    DescribedSource saved = tried.kernel;
    static_cast<Descriptor&>(saved) = read_descriptor({file, read_file(file, MiB)});
    Workbench& bench = lend_();
    Request request = options;
    request.kernels = {declare(bench.context, bench.observer.reader, saved)};
    request.sizes = {request.kernels.front().fixed_size.value()};
    if (saved.form == LaunchForm::each)
      request.groups.clear();
    declare_user_kernel(request, bench.context.info);
    return request;
  }

  bool holds_for_other_calls(const KernelJob& job, const TriedCall& tried, const Advice& advice) {
    bool holds = true;
    for (std::size_t call = 1; holds && advice.holds_for != HoldsFor::every_call && call < job.calls.size();
         ++call) {
      show("checking other calls of", job);
      const auto failure = failure_of(fmt::format("{} {}", job.stem.string(), call), [&] {
        make_room();
        holds = holds_for_call(on_device(job, call), tried, advice.groups, advice.shape);
      });
      holds = holds && !failure;
    }
    return holds;
  }

  void advise(std::span<const KernelJob> rest, const Searchable& kernel, const Search& search,
              KernelFindings& findings) {
    const KernelJob& job = rest.front();
    const TriedCall& tried = kernel.tried;
    const Request& request = kernel.request;
    const Budget& budget = budget_.value();
    const Seconds share = time_for(rest, tried, search.sampler.info());
    const Seconds afterwards = tried.launch_time * launches_to_confirm +
                               kernel.trials / 4 * static_cast<double>(job.calls.size() - 1);
    const Seconds end = budget.spent() + std::max(share - afterwards, share / 2);
    // The bar shows the whole budget, not this kernel's share.
    Journal journal = search.journal;
    journal.record = [&](const Measurement& one, Share) { search.journal.record(one, budget.done()); };
    journal.revise = [&](std::span<const Measurement> some, Share) {
      search.journal.revise(some, budget.done());
    };
    const SearchResult result =
        tune(search.sampler, request,
             {end, default_threshold, [&] { return budget.spent(); }, negligible_gain}, journal)
            .at(0);
    const SavedCall& call = job.calls.front();
    const auto in_program =
        call.local[0] == 0 && call.time > Seconds{} ? std::optional{call.time} : std::nullopt;
    Advice& advice = findings.advice.emplace(
        advice_from(result, request.kernels.front(), in_program, search.sampler, journal));
    if (advice.conclusion == Conclusion::faster && !holds_for_other_calls(job, tried, advice))
      advice.conclusion = Conclusion::suits_one_call;
    // Where the launch is fixed, the note already says why.
    if (tried.rules.constraint != LaunchConstraint::fixed ||
        (advice.conclusion == Conclusion::own_launch_failed && !tried.is_racy))
      findings.note = note_for(advice, tried.padding, limit_of(findings));
  }

  Worker& worker_;
  const std::vector<KernelJob> jobs_;
  const std::optional<Budget> budget_;
  std::mutex writing_;  // Held while a kernel's files and its findings do not match.
  std::function<Workbench&()> lend_;
  Watchdog* watchdog_ = nullptr;
  std::map<std::string, std::string> file_names_;  // By source.
  std::map<const KernelJob*, Searchable> searchable_;
  ProgressBar bar_;
  std::optional<Deadline> deadline_;
};

Outcome with_search(Worker& worker, const DeviceInfo& device, Replays& replays) {
  const Arguments arguments = worker.input().at("arguments");
  Supervisor supervisor{worker};
  SweepOptions options = search_options(arguments);
  options.run = supervisor.options(arguments);
  Run run{options.run, "tune", {device}, worker.input().at("output").get<std::string>()};
  run.jobs.front().plan.array_sizes = {GiB};
  run.prepare(RecordNeed::required);
  options.request.kernels.clear();
  return measure_sweep(run, options,
                       [&](Sampler& sampler, const Request&, const DeviceInfo&, const Journal& journal) {
                         Ceilings ceilings{sampler};
                         const Search search{sampler, journal, options.request, ceilings};
                         replays.run([&]() -> Workbench& { return *sampler.device().lend(); },
                                     sampler.watchdog(), &search);
                       })
      .outcome;
}

}  // namespace

void to_json(Json& json, const KernelJob& job) {
  json = {{"stem", job.stem.string()}, {"calls", job.calls}, {"seconds", job.time.count()}};
}

void from_json(const Json& json, KernelJob& job) {
  job = {json.at("stem").get<std::string>(), json.at("calls"), Seconds{json.at("seconds").get<double>()}};
}

Json replay_kernels(Worker& worker) {
  // Standard output is the program's, and its kernels may print.
  if (const char* nowhere = os::this_system().null_device; std::freopen(nowhere, "w", stdout) == nullptr)
    throw InputError(fmt::format("cannot open {}", nowhere));
  const Json& input = worker.input();
  const Arguments arguments = input.at("arguments");
  DeviceInfo device;
  try {
    device = device_from(input.at("device"));
  } catch (const InputError& error) {
    for (const KernelJob job : input.at("kernels"))
      if (job.findings().stage == Stage::none)
        job.keep({.stage = Stage::finished, .note = fmt::format("Not saved: {}.", error.what())});
    return Outcome::device_failed;
  }
  std::optional<Budget> budget;
  if (input.contains("start"))
    budget = {Seconds{input.at("start").get<double>()},
              Seconds{arguments.positive("budget").value_or(device.kind == DeviceKind::cpu ? 60 : 20)}};
  Replays replays{worker, budget};
  if (input.contains("output"))
    return with_search(worker, device, replays);
  Watchdog watchdog{RunOptions{arguments}.timeout, [] { os::exit_at_once(EXIT_FAILURE); }};
  Workbench bench{device};
  replays.run([&]() -> Workbench& { return bench; }, watchdog, nullptr);
  return Outcome::success;
}

}  // namespace clsweep::capture
