#include "studies/program/program_time.hpp"

#include <fmt/format.h>

#include "base/console.hpp"
#include "intercept/spool.hpp"
#include "studies/program/call_site.hpp"
#include "studies/program/device_costs.hpp"

namespace clsweep::capture {
namespace {

// "PYOPENCL_NO_CACHE=1", if we set that and the library which heeds it made the call.
std::string cache_turned_off_at(const Listing& listing, std::uint32_t site) {
  const auto found = listing.sites.find(site);
  for (const auto& [variable, off, library] : spool::cache_switches)
    if (listing.transfers_were_hashed && found != listing.sites.end() && library != nullptr &&
        found->second.object.find(library) != std::string::npos && os::variable(variable) != off)
      return fmt::format("{}={}", variable, off);
  return "";
}

void describe_run(ProgramRow& row, const Capture& capture, const Listing& listing, const os::ChildEnd& end) {
  if (const std::vector<std::string>& words = capture.arguments.program;
      capture.options.privacy == Privacy::named) {
    row.name = printable(std::filesystem::path{words.front()}.filename().string());
    row.command = printable(join(texts_of(words, shell_word), " "));
  }
  row.exit_code = static_cast<std::uint64_t>(end.exit_code);
  row.signal = end.signal;
  for (const auto& [site, function] : listing.names.functions)
    if (function == "clBuildProgram" && row.cache_turned_off.empty())
      row.cache_turned_off = cache_turned_off_at(listing, site);
  const RingTotals& ring = capture.recording.reader().totals();
  row.reads = ring.reads;
  row.read_bytes = ring.read_bytes;
  if (!listing.transfers_were_hashed)
    return;
  // The letter keeps a spreadsheet from taking it for a number.
  row.read_digest = fmt::format("h{:016x}", ring.digest);
  row.unhashed_reads = ring.reads - ring.hashed_reads;
}

// A GPU's driver takes some microseconds to time a command. A CPU's only reads the clock.
TimingCost timing_cost(const Capture& capture, const Listing& listing) {
  constexpr TimingCost usual{Seconds{10e-6}, Seconds{10e-6}};
  const Account& account = capture.recording.reader().account();
  const auto origin = listing.devices.find(account.busiest_device());
  if (origin == listing.devices.end() || listing.cpus.contains(origin->first) ||
      account.cost_of(usual) < account.time(listing.device_times).own_seconds() * least_share)
    return {};
  return measure_timing_cost(capture.device_of({.stamp = {"", origin->second}}), capture.options.timeout)
      .value_or(TimingCost{});
}

std::vector<WasteRow> waste_of(const ProgramTime& time, const TimingCost& timing, const Capture& capture,
                               const Listing& listing) {
  const Account& account = capture.recording.reader().account();
  const WasteSetting setting{
      time.own_seconds(), listing.device_times == DeviceTimes::trusted && account.knows_the_device(),
      [&](std::uint32_t site) { return !cache_turned_off_at(listing, site).empty(); },
      [&](std::uint32_t device, Bytes size) {
        const auto origin = listing.devices.find(device);
        return origin != listing.devices.end()
                   ? measure_pinned_link(capture.device_of({.stamp = {"", origin->second}}), size,
                                         capture.options.timeout)
                   : std::nullopt;
      },
      timing};
  std::vector<WasteRow> rows;
  for (const Waste& waste : account.waste().findings(setting)) {
    WasteRow& row = rows.emplace_back(waste.row);
    row.stamp = time.program.stamp;
    const auto code = listing.sites.find(waste.site);
    if (capture.options.privacy == Privacy::anonymous || code == listing.sites.end())
      continue;
    const CallSite site = call_site(code->second.object, code->second.address);
    row.function = site.function;
    row.file = site.file;
    row.line = site.line;
  }
  return rows;
}

}  // namespace

std::optional<ProgramTime> write_time(const Capture& capture, const Listing& listing,
                                      const os::ChildEnd& end) {
  const RingReader& reader = capture.recording.reader();
  if (!reader.totals().saw_a_call)
    return std::nullopt;
  if (const std::uint64_t lost = reader.totals().lost; lost > 0)
    warn(fmt::format("clsweep was stopped while the program ran, so the account lacks {}",
                     counted(lost, "call")));
  const Account& account = reader.account();
  const TimingCost timing = timing_cost(capture, listing);
  ProgramTime time = account.time(listing.device_times, timing);
  const auto device = listing.devices.find(account.busiest_device());
  const Stamp stamp{timestamp_now(), device != listing.devices.end() ? device->second
                                     : !listing.devices.empty()      ? listing.devices.begin()->second
                                                                     : std::make_shared<Origin>()};
  time.program.stamp = stamp;
  for (AccountRow& row : time.account)
    row.stamp = stamp;
  for (SliceRow& row : time.slices)
    row.stamp = stamp;
  describe_run(time.program, capture, listing, end);
  time.waste = waste_of(time, timing, capture, listing);

  write_private(capture.folder / trace_file,
                account.trace().json(listing.names, listing.device_times == DeviceTimes::trusted));
  const auto texts = time_csvs(time);
  for (std::size_t i = 0; i < texts.size(); ++i)
    write_private(capture.folder / time_file_names.at(i), texts.at(i));
  return time;
}

}  // namespace clsweep::capture
