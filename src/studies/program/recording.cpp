#include "studies/program/recording.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "device/vendor.hpp"
#include "intercept/spool.hpp"

namespace clsweep::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_calls = 4;  // Of one kernel, over all processes.
constexpr std::string_view spool_prefix = ".spool-";

// Beside the executable in a build folder, or else as installed.
fs::path preload_library() {
  const fs::path beside = os::own_executable().parent_path() / "libclsweep-capture.so";
  const fs::path installed = beside.parent_path().parent_path() / "lib/clsweep" / beside.filename();
  if (!fs::exists(beside) && !fs::exists(installed))
    throw InputError(fmt::format("{} is missing; install clsweep whole, or put that library beside it",
                                 installed.string()));
  return fs::exists(beside) ? beside : installed;
}

Seconds from_nanoseconds(std::uint64_t count) {
  return Seconds{static_cast<double>(count) / 1e9};
}

std::string device_name(const Json& entry) {
  return product_name(entry.at("device").get<std::string>(), entry.at("board").get<std::string>());
}

// Processes agree on this for the same kernel.
std::string function_key(const Json& entry) {
  return json_text({entry.at("kernel"), entry.at("source"), device_name(entry), entry.at("platform")});
}

std::string launch_key(const Json& entry) {
  return function_key(entry) + entry.at("global").dump() + entry.at("local").dump();
}

std::shared_ptr<Origin> origin_of(const Json& entry, const std::string& host) {
  const auto text = [&](const char* key) {
    return std::string{trimmed(printable(entry.at(key).get<std::string>()))};
  };
  return std::make_shared<Origin>(Origin{{host, device_name(entry)}, text("platform"), text("driver")});
}

void read_names(Listing& listing, const fs::path& spool, const std::string& host) {
  std::ifstream file{spool / spool::names_file};
  for (std::string line; std::getline(file, line);) {
    const Json entry = Json::parse(line, nullptr, false);
    if (entry.is_discarded())
      continue;
    const std::uint32_t name = entry.at("name");
    if (entry.contains("device")) {
      listing.devices[name] = origin_of(entry, host);
      if (entry.at("is_cpu"))
        listing.cpus.insert(name);
      listing.names.devices[name] = device_name(entry);
    } else {
      listing.sites[name] = {entry.at("object"), entry.at("address")};
      listing.names.functions[name] = entry.at("function");
    }
  }
}

KernelRow empty_row(const Json& entry, const std::string& host) {
  const Grid global = entry.at("global");
  const Grid local = entry.at("local");
  KernelRow row{.stamp = {timestamp_now(), origin_of(entry, host)},
                .kernel = entry.at("kernel"),
                .build = fmt::format("b{:08x}", entry.at("source").get<std::uint64_t>() >> 32),
                .global_size = sides_text(global),
                .local_size = sides_text(local)};
  for (std::size_t i = 0; i < local.size() && local[i] > 0; ++i) {
    row.groups = row.groups.value_or(Workgroups{1}) * divide_up(global[i], local[i]);
    row.group_size = row.group_size.value_or(GroupSize{1}) * local[i];
  }
  return row;
}

struct SpooledFunction {
  Seconds time{};
  std::string reason = "the program ended before a call of it was saved";
  std::vector<SavedCall> calls;                  // The longest first.
  std::string launch;                            // Of that call.
  std::map<fs::path, std::uint64_t> signatures;  // Of those calls, by their folder.
  std::map<std::uint64_t, std::uint64_t> calls_by_signature;

  // Those with the launch of the first of these, and the values and sizes of any.
  [[nodiscard]] std::uint64_t calls_matching(std::span<const SavedCall> saved) const {
    const SavedCall& first = saved.front();
    std::set<std::uint64_t> seen;
    std::uint64_t count = 0;
    for (const SavedCall& call : saved)
      if (const std::uint64_t signature = signatures.at(call.folder);
          call.global == first.global && call.local == first.local && call.offset == first.offset &&
          seen.insert(signature).second)
        count += calls_by_signature.contains(signature) ? calls_by_signature.at(signature) : 1;
    return count;
  }
};

struct SpoolContents {
  std::map<std::string, SpooledFunction> functions;
  struct Launch {
    std::string key;
    std::string function;
    KernelRow row;
    std::uint64_t untimed_calls = 0;
  };
  std::vector<Launch> launches;
  std::vector<spool::MatchCounts<std::uint64_t>> matches;
  std::map<std::uint32_t, std::string> kernels;    // By slot.
  std::map<Origin, std::int64_t> trust_in_clocks;  // Confirmations less refutations.

  void read_tallies(const fs::path& spool, const std::string& host) {
    const auto ledger = std::make_unique<spool::Ledger>();
    std::ifstream{spool / spool::ledger_file, std::ios::binary}.read(reinterpret_cast<char*>(ledger.get()),
                                                                     sizeof *ledger);
    std::map<std::string, std::size_t> places;
    std::ifstream journal{spool / spool::journal_file};
    for (std::string line; std::getline(journal, line);) {
      const Json entry = Json::parse(line, nullptr, false);
      if (entry.is_discarded())
        continue;
      if (entry.contains("reason")) {
        functions[function_key(entry)].reason = entry.at("reason");
        continue;
      }
      const spool::Slot& slot = ledger->slots.at(entry.at("slot"));
      kernels[entry.at("slot")] = entry.at("kernel");
      const auto [place, is_new] = places.try_emplace(launch_key(entry), launches.size());
      if (is_new)
        launches.push_back({place->first, function_key(entry), empty_row(entry, host)});
      KernelRow& row = launches[place->second].row;
      row.calls = row.calls.value_or(0) + slot.calls;
      for (const auto& [signature, calls] : slot.alike)
        functions[launches[place->second].function].calls_by_signature[signature] += calls;
      launches[place->second].untimed_calls += slot.calls - slot.timed_calls;
      trust_in_clocks[*row.stamp.origin] += std::int64_t{slot.clock_confirmed} - slot.clock_refuted;
      if (slot.nanoseconds == 0)
        continue;
      row.seconds = row.time() + from_nanoseconds(slot.nanoseconds);
      row.longest = std::max(row.longest.value_or(Seconds{}), from_nanoseconds(slot.longest));
    }
    for (const auto& counts : ledger->matches)
      std::ranges::copy(counts, matches.emplace_back().begin());
    if (ledger->unlisted_calls > 0)
      warn(fmt::format("the list lacks {}: the disk was full, or there were over {} different launches",
                       counted(ledger->unlisted_calls, "call"), with_commas(ledger->slots.size())));
  }

  void drop_false_times() {
    std::uint64_t untimed = 0;
    for (Launch& launch : launches) {
      if (trust_in_clocks[*launch.row.stamp.origin] >= 0) {
        untimed += launch.untimed_calls;
        continue;
      }
      launch.row.seconds = launch.row.longest = std::nullopt;
      for (SavedCall& call : functions[launch.function].calls)
        call.time = {};
    }
    for (const auto& [origin, trust] : trust_in_clocks)
      if (trust < 0)
        warn(
            fmt::format("the driver's times for {} disagree with the host's clock, so its kernels are listed "
                        "without times, and the heaviest are not known; choose which to save with --kernel",
                        origin.source.device));
    if (untimed > 0)
      warn(fmt::format("no time is known of {}: the program ended first, or the driver gave none",
                       counted(untimed, "call")));
  }

  void rank() {
    for (const Launch& launch : launches)
      functions[launch.function].time += launch.row.time();
    std::ranges::stable_sort(launches, std::greater{}, [&](const Launch& launch) {
      return std::tuple{functions[launch.function].time, launch.row.time()};
    });
  }

  void read_calls(const fs::path& spool) {
    for (const fs::path& folder : fs::directory_iterator{spool}) {
      const Json entry = Json::parse(std::ifstream{folder / spool::call_file}, nullptr, false);
      if (entry.is_discarded())
        continue;
      SpooledFunction& function = functions[function_key(entry)];
      std::vector<SavedCall>& calls = function.calls;
      calls.push_back(read_saved_call(folder));
      function.signatures[calls.back().folder] = entry.at("signature");
      if (calls.size() == 1 || calls.back().time > calls.front().time) {
        std::swap(calls.front(), calls.back());
        function.launch = launch_key(entry);
      }
    }
  }
};

}  // namespace

void remove_abandoned_spools(const fs::path& folder) {
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder, unreadable}) {
    const fs::path& path = entry.path();
    if (!path.filename().string().starts_with(spool_prefix) || entry.is_symlink() ||
        !fs::exists(path / spool::settings_file, unreadable) ||
        !fs::exists(path / spool::ledger_file, unreadable))
      continue;
    try {
      const os::AppendFile unlocked{path / spool::ledger_file};
    } catch (const InputError&) {
      continue;  // Its run is going on.
    }
    if (std::error_code error; fs::remove_all(path, error), error)
      warn(fmt::format("{} holds a program's data from a run that was killed, and cannot be removed: {}",
                       path.string(), error.message()));
    else
      notice(fmt::format("Removed {}, in which a run that was killed had left a program's data.",
                         path.string()));
  }
}

Recording::Recording(const fs::path& folder, Selection selection)
    : spool_(folder, spool_prefix),
      ledger_(spool_.path / spool::ledger_file),
      selection_(std::move(selection)) {}

os::ChildEnd Recording::run(const std::vector<std::string>& program) {
  ledger_.append(std::string(sizeof(spool::Ledger), '\0'));
  replace_file(spool_.path / spool::settings_file,
               json_text({{"saves", selection_.top > 0},
                          {"hashes", selection_.hashes || selection_.top > 0},
                          {"kernels", selection_.kernels},
                          {"launches", selection_.launches},
                          {"most_bytes", selection_.most_bytes.value},
                          {"disk_share", selection_.disk_share.value},
                          {"timeout", selection_.timeout.count()}}));
  fs::path library = preload_library();
  std::optional<TemporaryFolder> plain_folder;
  // LD_PRELOAD has no way to quote its separators.
  if (library.string().find_first_of(" :") != std::string::npos) {
    const fs::path link = plain_folder.emplace("/tmp", "clsweep-").path / library.filename();
    fs::create_symlink(std::exchange(library, link), link);
  }
  const auto extended = [](const char* variable, const std::string& more) {
    const auto value = os::variable(variable);
    return value ? *value + ":" + more : more;
  };
  std::map<std::string, std::string> settings{
      {spool::variable, spool_.path.string()},
      {"LD_PRELOAD", extended("LD_PRELOAD", library.string())},
      // AddressSanitizer refuses to start behind a preloaded library.
      {"ASAN_OPTIONS", extended("ASAN_OPTIONS", "verify_asan_link_order=0")}};
  for (const auto& [variable, off, library_of_it] : spool::cache_switches)
    if (selection_.top > 0 || selection_.hashes)
      settings[variable] = off;
  reader_ = std::make_unique<RingReader>(spool_.path);
  os::ChildEnd end = os::run_attached(program, settings);
  reader_->stop();
  // All that follows tells of the program: its source, its data or its arguments.
  os::keep_new_files_private();
  return end;
}

Listing Recording::read(const std::string& host) const {
  SpoolContents contents;
  contents.read_tallies(spool_.path, host);
  contents.read_calls(spool_.path);
  contents.drop_false_times();
  contents.rank();
  Listing listing{.matches = std::move(contents.matches)};
  listing.matches.resize(selection_.launches.size());
  read_names(listing, spool_.path, host);
  listing.names.kernels = std::move(contents.kernels);
  listing.transfers_were_hashed = selection_.hashes || selection_.top > 0;
  if (std::ranges::any_of(contents.trust_in_clocks, [](const auto& entry) { return entry.second < 0; }))
    listing.device_times = DeviceTimes::refuted;
  std::map<std::string, std::size_t> rows_of_functions;
  for (const auto& [key, function, row, untimed] : contents.launches) {
    const bool chosen = selection_.kernels.empty() || selection_.kernels.contains(row.kernel);
    if (chosen && (!rows_of_functions.contains(function) || contents.functions[function].launch == key))
      rows_of_functions[function] = listing.rows.size();
    listing.rows.push_back(row);
  }
  std::vector<std::pair<std::string, std::size_t>> ranking(rows_of_functions.begin(),
                                                           rows_of_functions.end());
  std::ranges::stable_sort(ranking, std::greater{},
                           [&](const auto& entry) { return contents.functions[entry.first].time; });
  ranking.resize(std::min(ranking.size(), selection_.top));

  std::set<fs::path> unneeded{fs::directory_iterator{spool_.path}, fs::directory_iterator{}};
  unneeded.erase(spool_.path / spool::ledger_file);
  unneeded.erase(spool_.path / spool::settings_file);
  for (const auto& [key, row] : ranking) {
    const SpooledFunction& function = contents.functions[key];
    const auto calls = std::span{function.calls}.first(std::min(function.calls.size(), most_calls));
    listing.heavy.push_back({row, {calls.begin(), calls.end()}});
    for (const SavedCall& call : calls)
      unneeded.erase(call.folder);
    if (calls.empty())
      listing.rows[row].note = fmt::format("Not saved: {}.", function.reason);
    else
      listing.rows[row].matching_calls = function.calls_matching(calls);
  }
  for (std::error_code still_in_use; const fs::path& path : unneeded)
    fs::remove_all(path, still_in_use);
  return listing;
}

}  // namespace clsweep::capture
