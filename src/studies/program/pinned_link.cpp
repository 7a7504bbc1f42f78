#include "studies/program/pinned_link.hpp"

#include <cstdlib>

#include "base/console.hpp"
#include "base/worker.hpp"
#include "measure/opencl_queue.hpp"
#include "studies/program/capturing.hpp"

namespace clsweep::capture {
namespace {

Json time_pinned_link(Worker& worker) {
  const Json& input = worker.input();
  Watchdog watchdog{Seconds{input.at("timeout").get<double>()}, [] { std::_Exit(EXIT_FAILURE); }};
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

const JobKind timing_pinned_link{"time pinned transfers", time_pinned_link};

}  // namespace

std::optional<PinnedLink> measure_pinned_link(const Json& device, Bytes size, Seconds timeout) {
  const WorkerEnd end = run_worker(timing_pinned_link.name,
                                   {{"device", device}, {"bytes", size.value}, {"timeout", timeout.count()}},
                                   os::Streams::captured);
  if (!end.result)
    warn("whether pinned memory would speed up the program's transfers could not be measured: " +
         (end.failure ? end.failure->message : end.crash_cause()));
  if (!end.result || end.result->is_null())
    return std::nullopt;
  const auto rate = [&](const char* key) { return Gbps{end.result->at(key).get<double>()}; };
  return PinnedLink{rate("upload"), rate("download"), rate("pinning")};
}

}  // namespace clsweep::capture
