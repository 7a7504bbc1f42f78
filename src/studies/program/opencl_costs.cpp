#include "studies/program/device_costs.hpp"

#include <array>
#include <cstdlib>
#include <vector>

#include "base/console.hpp"
#include "base/os/os.hpp"
#include "base/statistics.hpp"
#include "base/worker.hpp"
#include "kernel/source/source.hpp"
#include "measure/opencl_queue.hpp"
#include "measure/timing.hpp"
#include "studies/program/capturing.hpp"

namespace clsweep::capture {
namespace {

Json time_pinned_link(Worker& worker) {
  const Json& input = worker.input();
  Watchdog watchdog{Seconds{input.at("timeout").get<double>()}, [] { os::exit_at_once(EXIT_FAILURE); }};
  const DeviceInfo device = device_from(input.at("device"));
  if (device.shares_host_memory)
    return nullptr;
  Queue queue{device, watchdog};
  const Bytes size = std::min(Bytes{input.at("bytes").get<std::uint64_t>()}, MiB * 64) / 4096 * 4096;
  make_link(queue, HostMemory::pinned, KiB * 4);  // The first builds its kernels.
  const Stopwatch pinning;
  const std::unique_ptr<Link> link = make_link(queue, HostMemory::pinned, size);
  Json rates{{"pinning", (size / pinning.elapsed()).value}};
  for (const Transfer& transfer : measure_transfers(*link, HostMemory::pinned, {&size, 1}))
    rates[std::string{name(transfer.direction)}] = (transfer.size / transfer.time).value;
  return rates;
}

// A launch and a tiny read, by turns as a program makes them and as they are made with our library in it.
Json time_timing(Worker& worker) {
  const Json& input = worker.input();
  Watchdog watchdog{Seconds{input.at("timeout").get<double>()}, [] { os::exit_at_once(EXIT_FAILURE); }};
  Queue device{device_from(input.at("device")), watchdog};
  return device.watched([&]() -> Json {
    cl::Kernel kernel{device.context.build("host_link.cl", embedded_source("host_link.cl")), "touch_pages"};
    const cl::Buffer buffer{device.context.context, CL_MEM_READ_WRITE, sizeof(cl_uint)};
    kernel.setArg(0, buffer);
    kernel.setArg(1, cl_uint{1});
    const std::array queues{device.queue, cl::CommandQueue{device.context.context, device.context.device,
                                                           CL_QUEUE_PROFILING_ENABLE}};
    std::array<std::vector<double>, 2> launches;
    std::array<std::vector<double>, 2> reads;
    for (std::size_t step = 0; step < 2000; ++step) {
      const std::size_t is_timed = step / 100 % 2;
      const cl::CommandQueue& queue = queues.at(is_timed);
      cl::Event event;
      cl_uint word = 0;
      const auto launch = [&] {
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1, nullptr, is_timed != 0 ? &event : nullptr);
      };
      launches.at(is_timed).push_back(time_once(launch).count());
      reads.at(is_timed).push_back(
          time_once([&] { queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof word, &word); }).count());
    }
    const auto added = [](const auto& times) {
      return std::max(0.0, stats::median(times[1]) - stats::median(times[0]));
    };
    return {{"command", added(launches)}, {"transfer", added(reads)}};
  });
}

const JobKind timing_pinned_link{"time pinned transfers", time_pinned_link};
const JobKind timing_timing{"time the driver's profiling", time_timing};

Json measured(const JobKind& job, const Json& input, const std::string& subject) {
  const WorkerEnd end = run_worker(job.name, input, os::Streams::captured);
  if (!end.result)
    warn(subject + " could not be measured: " + (end.failure ? end.failure->message : end.crash_cause()));
  return end.result.value_or(nullptr);
}

}  // namespace

std::optional<PinnedLink> measure_pinned_link(const Json& device, Bytes size, Seconds timeout) {
  const Json rates =
      measured(timing_pinned_link, {{"device", device}, {"bytes", size.value}, {"timeout", timeout.count()}},
               "what the program would gain by pinned memory");
  const auto rate = [&](const char* key) { return Gbps{rates.at(key).get<double>()}; };
  return rates.is_null() ? std::nullopt
                         : std::optional{PinnedLink{rate("upload"), rate("download"), rate("pinning")}};
}

std::optional<TimingCost> measure_timing_cost(const Json& device, Seconds timeout) {
  const Json costs = measured(timing_timing, {{"device", device}, {"timeout", timeout.count()}},
                              "how much of the program's latency comes from timing it");
  const auto cost = [&](const char* key) { return Seconds{costs.at(key).get<double>()}; };
  return costs.is_null() ? std::nullopt : std::optional{TimingCost{cost("command"), cost("transfer")}};
}

}  // namespace clsweep::capture
