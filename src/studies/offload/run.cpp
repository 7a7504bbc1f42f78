#include <algorithm>

#include <fmt/format.h>

#include "base/os/os.hpp"
#include "base/text.hpp"
#include "measure/timing.hpp"
#include "studies/offload/measuring.hpp"

namespace clsweep::offload {
namespace {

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
  if (arrays_of(job.workload, job.shape).front().role == Role::output)
    job.repeats = Repeats{1};  // Every call gives the same result.
  if (job.repeats.value == 1 || job.repeats.real() * job.shape.elements().real() <= most_replayed_updates) {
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

}  // namespace

std::unique_ptr<DeviceWork> begin_trip(Session& session, const Job& job, HostWork& host, PhaseTimes& phases) {
  const std::vector<ArraySpec> arrays = arrays_of(job.workload, job.shape);
  std::unique_ptr<DeviceWork> device;
  phases[Phase::allocate] += time_once([&] { device = session.allocate(job.shape); });
  phases[Phase::first_touch] += time_once([&] { device->touch(); });
  phases[Phase::upload] += time_once([&] {
    for (std::size_t i = 0; i < arrays.size(); ++i)
      if (arrays[i].uploaded())
        device->upload(i, host.array(i));
  });
  return device;
}

void end_trip(std::unique_ptr<DeviceWork> device, std::span<std::byte> result, PhaseTimes& phases) {
  phases[Phase::download] += time_once([&] { device->download_result(result); });
  phases[Phase::release] += time_once([&] { device.reset(); });
}

void check_on_host(const Job& job, HostWork& host, float change) {
  float expected = 0;
  for (std::uint64_t i = 0; i < job.repeats.value; ++i)
    expected = host.call(Cores::all);
  if (const Elements wrong = host.disagreements(); wrong.value != 0)
    throw Mismatch(fmt::format("{}: the device's result differs from the host's in {} elements",
                               job_text(job), with_commas(wrong.value)));
  if (change != expected)
    throw Mismatch(fmt::format("{}: the largest change is {} on the device and {} on the host", job_text(job),
                               change, expected));
}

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

}  // namespace clsweep::offload
