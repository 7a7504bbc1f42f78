#include "studies/offload/measuring.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/os/os.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "measure/timing.hpp"
#include "studies/offload/job.hpp"

namespace clsweep::offload {
namespace {

// Allocates and uploads, adding the times to `phases`.
std::unique_ptr<DeviceWork> begin_trip(Session& session, const Job& job, HostWork& host, PhaseTimes& phases) {
  const std::vector<ArraySpec> arrays = arrays_of(job.workload, job.dims);
  std::unique_ptr<DeviceWork> device;
  phases[Phase::allocate] += time_once([&] { device = session.allocate(job.dims); });
  phases[Phase::first_touch] += time_once([&] { device->touch(); });
  phases[Phase::upload] += time_once([&] {
    for (std::size_t i = 0; i < arrays.size(); ++i)
      if (arrays[i].uploaded())
        device->upload(i, host.array(i));
  });
  return device;
}

// Downloads the result into `result` and releases, adding the times to `phases`.
void end_trip(std::unique_ptr<DeviceWork> device, std::span<std::byte> result, PhaseTimes& phases) {
  phases[Phase::download] += time_once([&] { device->download_result(result); });
  phases[Phase::release] += time_once([&] { device.reset(); });
}

// Repeats on the host `job.repeats` calls, whose result the device has left in `host.answer()` and the last
// of which returned `change`. Throws Mismatch.
void check_on_host(const Job& job, HostWork& host, float change) {
  float expected = 0;
  for (std::uint64_t i = 0; i < job.repeats.value; ++i)
    expected = host.call(Cores::all);
  if (const Elements wrong = host.mismatches(); wrong.value != 0)
    throw Mismatch(fmt::format("{}: the device's result differs from the host's in {} elements",
                               job_text(job), with_commas(wrong.value)));
  if (change != expected)
    throw Mismatch(fmt::format("{}: the largest change is {} on the device and {} on the host", job_text(job),
                               change, expected));
}

// Returns what the last call returned.
float trip_with_calls(Session& session, const Job& job, Repeats calls, HostWork& host,
                      std::span<std::byte> result, PhaseTimes& phases) {
  auto device = begin_trip(session, job, host, phases);
  float change = 0;
  phases[Phase::kernel] += time_once([&] {
    for (std::uint64_t i = 0; i < calls.value; ++i) {
      os::throw_if_interrupted();
      change = device->call(Scheme::fused_device);
    }
  });
  end_trip(std::move(device), result, phases);
  return change;
}

// `host` holds the result of a run from `seed`.
void check_run(Session& session, Job job, HostWork& host, Seed seed, float change) {
  constexpr double most_replayed_updates = 4e9;
  if (arrays_of(job.workload, job.dims).front().intent == Intent::out)
    job.repeats = Repeats{1};  // Every call gives the same result.
  if (job.repeats.value == 1 || job.repeats.real() * job.dims.elements().real() <= most_replayed_updates) {
    std::ranges::copy(host.array(0), host.answer().begin());
    host.fill(seed);
  } else {
    // The host would take minutes over the whole job, so both sides take one more step from its result.
    job.repeats = Repeats{1};
    PhaseTimes untimed;
    change = trip_with_calls(session, job, job.repeats, host, host.answer(), untimed);
  }
  check_on_host(job, host, change);
}

// The prediction rests on the job's own size; the others only place the break-even.
constexpr Seconds job_size_budget{0.25};
constexpr Seconds other_size_budget{0.02};
constexpr Elements most_for_one_core{1 << 25};

// The parts of a call are differences of times that each end in a wait, so they add up to the whole call.
void time_call_parts(DeviceWork& device, Workload workload, Seconds budget, PhaseTimes& phases) {
  const Seconds call = time_per_call([&] { device.call(Scheme::fused_device); }, budget);
  const Seconds pass = workload == Workload::jacobi
                           ? std::min(call, time_per_call([&] { device.first_pass(); }, budget))
                           : call;
  phases[Phase::launch] = std::min(pass, time_per_call([&] { device.launch_empty(); }, other_size_budget));
  phases[Phase::kernel] = pass - phases[Phase::launch];
  phases[Phase::reduction] = call - pass;
}

// From new inputs, so that nothing left by the timed calls can pass. Two calls, so that buffers swap both
// ways.
void check_scheme(Session& session, Job job, HostWork& host, Scheme scheme, PhaseTimes& phases) {
  job.repeats = Repeats{2};
  host.fill(fresh_seed());
  auto device = begin_trip(session, job, host, phases);
  device->call(scheme);
  const float change = device->call(scheme);
  end_trip(std::move(device), host.answer(), phases);
  check_on_host(job, host, change);
}

PhaseTimes measure_device(Session& session, const Job& job, HostWork& host, Seconds budget) {
  // Each trip has new buffers: a driver does work at a buffer's first transfer that it skips at the second.
  std::vector<PhaseTimes> trips;
  PhaseTimes call_parts;
  repeat_for(4 * budget, [&] {
    PhaseTimes& trip = trips.emplace_back();
    if (trips.size() == 3)
      return check_scheme(session, job, host, Scheme::fused_device, trip);
    auto device = begin_trip(session, job, host, trip);
    if (trips.size() == 1)
      time_call_parts(*device, job.workload, budget, call_parts);
    else
      device->call(Scheme::fused_device);
    end_trip(std::move(device), host.array(0), trip);
  });
  PhaseTimes phases = median_phases(trips);
  for (const Phase phase : {Phase::launch, Phase::kernel, Phase::reduction})
    phases[phase] = call_parts[phase];
  return phases;
}

ReductionCosts measure_reduction(Session& session, const Job& job, HostWork& host) {
  ReductionCosts costs;
  PhaseTimes untimed;
  {
    const auto device = begin_trip(session, job, host, untimed);
    for (const Scheme scheme : values_of<Scheme>())
      costs.iteration[scheme] = time_per_call([&] { device->call(scheme); }, job_size_budget / 2);
    for (const ReductionStep step : values_of<ReductionStep>())
      costs.steps[step] = time_per_call([&] { device->reduction_step(step); }, other_size_budget);
  }
  for (const Scheme scheme : values_of<Scheme>())
    check_scheme(session, job, host, scheme, untimed);
  return costs;
}

}  // namespace

PhaseTimes run_job(const Job& job, HostWork& host, const OpenSession& open) {
  const Seed seed = fresh_seed();
  host.fill(seed);

  PhaseTimes phases;
  std::unique_ptr<Session> session;
  phases[Phase::context] = time_once([&] { session = open(); });
  phases[Phase::build] = time_once([&] { session->build(job.workload, BuildCache::use); });
  const std::uint64_t trips = job.way == Way::every_call ? job.repeats.value : 1;
  float change = 0;
  for (std::uint64_t trip = 0; trip < trips; ++trip)
    change = trip_with_calls(*session, job, job.repeats / trips, host, host.array(0), phases);
  check_run(*session, job, host, seed, change);
  phases[Phase::shutdown] = time_once([&] { session.reset(); });

  if (job.way != Way::resident)
    return phases;
  PhaseTimes calls;
  calls[Phase::kernel] = phases[Phase::kernel];
  return calls;
}

PhaseTimes median_phases(std::span<const PhaseTimes> samples) {
  PhaseTimes medians;
  for (const Phase phase : values_of<Phase>()) {
    std::vector<double> times;
    for (const PhaseTimes& sample : samples)
      times.push_back(sample[phase].count());
    medians[phase] = Seconds{stats::median(times)};
  }
  return medians;
}

void measure_parts(Survey& survey, std::span<const Dims> sizes, Session& session, const ShowProgress& show) {
  const Workload workload = survey.job.workload;
  show(Share{0}, "cold build");
  survey.cold_build = time_once([&] { session.build(workload, BuildCache::bypass); });
  // Leaves in the driver's cache what the real run will ask for.
  session.build(workload, BuildCache::use);

  const std::vector<Bytes> transfer_sizes = transfer_ladder(workload, sizes.back());
  for (const HostMemory memory : values_of<HostMemory>()) {
    show(Share{0}, std::string{name(memory)} + " transfers");
    if (const auto link = session.link(memory, transfer_sizes.back()))
      for (const Transfer& transfer : measure_transfers(*link, memory, transfer_sizes))
        survey.transfers.push_back(transfer);
  }

  for (const Dims& dims : sizes) {
    show(Share{static_cast<double>(survey.sizes.size()) / static_cast<double>(2 * sizes.size())},
         size_text(workload, dims));
    const auto host = make_work(workload, dims);
    const bool own = dims == survey.job.dims;
    const Seconds budget = own ? job_size_budget : other_size_budget;
    host->fill(fresh_seed());
    Seconds all_cores = time_per_call([&] { host->call(Cores::all); }, budget);
    // Waking threads can cost more than a small job, and far more on a busy machine. Nobody would use them
    // then.
    if (own || dims.elements() <= most_for_one_core) {
      const Seconds one_core = time_per_call([&] { host->call(Cores::one); }, budget / 2);
      all_cores = std::min(all_cores, one_core);
      if (own)
        survey.one_core = one_core;
    }
    survey.sizes.push_back({dims, measure_device(session, {workload, dims}, *host, budget), all_cores});
    if (own && workload == Workload::jacobi)
      survey.reduction = measure_reduction(session, survey.job, *host);
  }
}

}  // namespace clsweep::offload
