// The sentences and the table on a program's account and its waste.

#include <array>
#include <chrono>

#include <fmt/format.h>

#include "studies/program/words.hpp"

namespace clsweep::capture {
namespace {

std::string call_site_of(const WasteRow& waste) {
  const std::string place = waste.line ? fmt::format("{}:{}", waste.file, *waste.line) : waste.file;
  return waste.function.empty() || place.empty() ? waste.function + place
                                                 : fmt::format("{} ({})", waste.function, place);
}

AdviceWords words_by_kind(const WasteRow& waste) {
  const auto some = [&](std::string_view noun) {
    return fmt::format("{} of {}", with_commas(waste.calls), counted(waste.of_calls, noun));
  };
  const std::string bytes = describe(waste.bytes);
  switch (waste.kind) {
    case WasteKind::round_trip:
      return {
          "Keep the data on the device", "",
          fmt::format("{} sent back what had been downloaded, unchanged: {} in all.", some("upload"), bytes),
          "Leave the data in its buffer between kernels. The saving includes the downloads, so it is less by "
          "those that the host needs."};
    case WasteKind::unchanged_upload:
      return {"Upload only what has changed", "",
              fmt::format("{} sent a buffer what it held already: {} in all.", some("upload"), bytes),
              "Send such data once, and again only when it has changed."};
    case WasteKind::pageable:
      return {"Transfer through pinned memory", "",
              fmt::format(
                  "{} moved {} at {} GB/s, where this device does {} GB/s with pinned (page-locked) memory.",
                  some("transfer"), bytes, gbps_text(waste.rate.value_or(Gbps{})),
                  gbps_text(waste.pinned_rate.value_or(Gbps{}))),
              "Create a buffer with CL_MEM_ALLOC_HOST_PTR, map it once, and keep the host's data in that "
              "mapping." +
                  (waste.pinning_seconds ? fmt::format(" The saving allows for the {} that pinning takes.",
                                                       describe(*waste.pinning_seconds))
                                         : "")};
    case WasteKind::rebuild:
      return {"Build each program once", "",
              fmt::format("{} repeated an earlier one's source and options.", some("build")),
              "Keep the cl_program and its kernels, and use them again."};
    case WasteKind::reallocation:
      return {"Use buffers again", "",
              fmt::format("{} had the size of one just released: {} in all.", some("new buffer"), bytes),
              "Create them once, before the loop, or keep a pool."};
    case WasteKind::frequent_waits: break;
  }
  return {"Wait less often", "",
          fmt::format("{} were for short commands, after which the device stood idle.{}", some("wait"),
                      waste.work_per_wait
                          ? fmt::format(" It worked for only {} each time.", describe(*waste.work_per_wait))
                          : ""),
          "Queue many commands, and call clFinish or a blocking read only when the host needs a result."};
}

}  // namespace

std::string activity_words(Activity activity) {
  return activity == Activity::startup       ? "start-up"
         : activity == Activity::device_copy ? "device copy"
                                             : std::string{name(activity)};
}

std::string run_sentence(const ProgramTime& time) {
  const Seconds ours = time.of(Activity::clsweep).seconds;
  return fmt::format(
      "{} ran for {}{}.", time.program.name.empty() ? "The program" : time.program.name,
      describe(time.own_seconds()),
      ours > Seconds{} ? fmt::format(", not counting {} in which clsweep held it up", describe(ours)) : "");
}

std::vector<std::string> account_cautions(const ProgramTime& time) {
  const ProgramRow& program = time.program;
  std::vector<std::string> cautions;
  if (program.exit_code != 0)
    cautions.push_back(fmt::format("The program {}; this is its time until then.",
                                   program.signal.empty()
                                       ? fmt::format("failed with exit code {}", program.exit_code)
                                       : fmt::format("was ended by a signal ({})", program.signal)));
  constexpr double rounding = 0.001;
  if (const Seconds sum = time.own_seconds() + time.of(Activity::clsweep).seconds;
      std::chrono::abs(sum - program.wall_seconds) > program.wall_seconds * rounding)
    cautions.push_back(
        fmt::format("The account adds up to {}, but the run took {}: a file is damaged, or of another run.",
                    describe(sum), describe(program.wall_seconds)));
  if (program.untimed_commands > 0)
    cautions.push_back(
        fmt::format("The driver gave no usable time for {}, so waiting for those counts as latency.",
                    counted(program.untimed_commands, "command")));
  if (const AccountRow builds = time.of(Activity::build);
      !program.cache_turned_off.empty() && builds.calls > 0)
    cautions.push_back(
        fmt::format("To see the source, clsweep turned the program's cache of binaries off ({}). Its {} ({}) "
                    "may be quicker with the cache.",
                    program.cache_turned_off, counted(builds.calls, "build"), describe(builds.seconds)));
  return cautions;
}

Table account_table(const ProgramTime& time) {
  constexpr auto meanings = std::to_array<std::string_view>(
      {"the device computes", "host to device", "device to host", "copies and fills", "",
       "the driver starts and ends", "kernels are compiled", "buffers come and go",
       "queueing and waiting; the device idles", "the program's own code"});
  Table table;
  for (const AccountRow& row : largest_activities(time))
    table.add({{"activity", activity_words(row.activity), Align::left},
               {"time", row.seconds > Seconds{} ? TableCell{row.seconds} : "not timed"},
               {"share", row.seconds > Seconds{} ? TableCell{Share{row.seconds / time.own_seconds()}} : ""},
               {"calls", row.calls > 0 ? TableCell{row.calls} : ""},
               {"bytes", row.bytes > Bytes{} ? TableCell{row.bytes} : ""},
               {"GB/s", row.bytes >= KiB * 4 ? row.rate() : std::nullopt},
               {"meaning", meanings.at(static_cast<std::size_t>(row.activity)), Align::left}});
  return table;
}

AdviceWords waste_words(const WasteRow& waste) {
  AdviceWords words = words_by_kind(waste);
  words.call_site = call_site_of(waste);
  return words;
}

}  // namespace clsweep::capture
