#include <algorithm>

#include "base/statistics.hpp"
#include "studies/offload/measuring.hpp"
#include "studies/offload/plan.hpp"
#include "studies/offload/timing.hpp"

namespace clsweep::offload {
namespace {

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

void measure_parts(Survey& survey, std::span<const Shape> shapes, Session& session,
                   const MakeHostWork& make_host, const ShowProgress& show) {
  const Workload workload = survey.job.workload;
  show(Share{0}, "cold build");
  survey.cold_build = time_once([&] { session.build(workload, BuildCache::bypass); });
  // Leaves in the driver's cache what the real run will ask for.
  session.build(workload, BuildCache::use);

  const std::vector<Bytes> transfer_sizes = transfer_ladder(workload, shapes.back());
  for (const HostMemory memory : values_of<HostMemory>()) {
    show(Share{0}, std::string{name(memory)} + " transfers");
    if (const auto link = session.link(memory, transfer_sizes.back()))
      for (const Transfer& transfer : measure_transfers(*link, memory, transfer_sizes))
        survey.transfers.push_back(transfer);
  }

  for (const Shape& shape : shapes) {
    show(Share{static_cast<double>(survey.sizes.size()) / static_cast<double>(2 * shapes.size())},
         size_text(workload, shape));
    const auto host = make_host(workload, shape);
    const bool own = shape == survey.job.shape;
    const Seconds budget = own ? job_size_budget : other_size_budget;
    host->fill(fresh_seed());
    Seconds all_cores = time_per_call([&] { host->call(Cores::all); }, budget);
    // Waking threads can cost more than a small job, and far more on a busy machine. Nobody would use them
    // then.
    if (own || shape.elements() <= most_for_one_core) {
      const Seconds one_core = time_per_call([&] { host->call(Cores::one); }, budget / 2);
      all_cores = std::min(all_cores, one_core);
      if (own)
        survey.one_core = one_core;
    }
    survey.sizes.push_back({shape, measure_device(session, {workload, shape}, *host, budget), all_cores});
    if (own && workload == Workload::jacobi)
      survey.reduction = measure_reduction(session, survey.job, *host);
  }
}

}  // namespace clsweep::offload
