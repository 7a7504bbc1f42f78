#include "studies/program/recording.hpp"

#include <cstring>
#include <fstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "intercept/spool.hpp"

namespace clsweep::capture {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_calls = 4;  // Of one kernel, over all processes.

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

// Processes agree on this for the same kernel.
std::string function_key(const Json& entry) {
  return Json{entry.at("kernel"), entry.at("source"), entry.at("device"), entry.at("platform")}.dump();
}

std::string launch_key(const Json& entry) {
  return function_key(entry) + entry.at("global").dump() + entry.at("local").dump();
}

KernelRow empty_row(const Json& entry, const std::string& host) {
  const Grid global = entry.at("global");
  const Grid local = entry.at("local");
  const Origin origin{{host, entry.at("device")}, entry.at("platform"), entry.at("driver")};
  KernelRow row{.stamp = {timestamp_now(), std::make_shared<Origin>(origin)},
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
  std::vector<SavedCall> calls;  // The longest first.
  std::string launch;            // Of that call.
};

struct SpoolContents {
  std::map<std::string, SpooledFunction> functions;
  struct Launch {
    std::string key;
    std::string function;
    KernelRow row;
  };
  std::vector<Launch> launches;

  void read_tallies(const fs::path& spool, const std::string& host) {
    const auto ledger = std::make_unique<spool::Ledger>();
    std::ifstream{spool / spool::ledger_file, std::ios::binary}.read(reinterpret_cast<char*>(ledger.get()),
                                                                     sizeof *ledger);
    std::map<std::string, std::size_t> places;
    std::uint64_t untimed = 0;
    std::ifstream journal{spool / spool::journal_file};
    for (std::string line; std::getline(journal, line);) {
      const Json entry = Json::parse(line, nullptr, false);
      if (entry.is_discarded())
        continue;
      SpooledFunction& function = functions[function_key(entry)];
      if (entry.contains("reason")) {
        function.reason = entry.at("reason");
        continue;
      }
      const spool::Tally& tally = ledger->slots.at(entry.at("slot"));
      const auto [place, is_new] = places.try_emplace(launch_key(entry), launches.size());
      if (is_new)
        launches.push_back({place->first, function_key(entry), empty_row(entry, host)});
      KernelRow& row = launches[place->second].row;
      row.calls = row.calls.value_or(0) + tally.calls;
      untimed += tally.calls - tally.timed_calls;
      if (tally.nanoseconds == 0)
        continue;
      row.seconds = row.time() + from_nanoseconds(tally.nanoseconds);
      row.longest = std::max(row.longest.value_or(Seconds{}), from_nanoseconds(tally.longest));
      function.time += from_nanoseconds(tally.nanoseconds);
    }
    std::ranges::stable_sort(launches, std::greater{}, [](const Launch& one) { return one.row.time(); });
    if (untimed > 0)
      warn(fmt::format("no time is known of {}: the program ended first, or the driver gave none",
                       counted(untimed, "call")));
    if (ledger->unlisted_calls > 0)
      warn(fmt::format("the list lacks {}: the disk was full, or there were over {} different launches",
                       counted(ledger->unlisted_calls, "call"), with_commas(ledger->slots.size())));
  }

  void read_calls(const fs::path& spool) {
    for (const fs::path& folder : fs::directory_iterator{spool}) {
      const Json entry = Json::parse(std::ifstream{folder / spool::call_file}, nullptr, false);
      if (entry.is_discarded())
        continue;
      SpooledFunction& function = functions[function_key(entry)];
      std::vector<SavedCall>& calls = function.calls;
      calls.push_back(read_saved_call(folder));
      if (calls.size() == 1 || calls.back().time > calls.front().time) {
        std::swap(calls.front(), calls.back());
        function.launch = launch_key(entry);
      }
    }
  }
};

}  // namespace

Recording::Recording(const fs::path& folder, Selection selection)
    : spool_(folder, ".spool-"), selection_(std::move(selection)) {}

os::ChildEnd Recording::run(const std::vector<std::string>& program) {
  replace_file(spool_.path / spool::ledger_file, std::string(sizeof(spool::Ledger), '\0'));
  replace_file(spool_.path / spool::settings_file, json_text({{"saves", selection_.top > 0},
                                                              {"kernels", selection_.kernels},
                                                              {"most_bytes", selection_.most_bytes.value}}));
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
  // PyOpenCL's cache holds binaries, with no source to save.
  if (selection_.top > 0)
    settings["PYOPENCL_NO_CACHE"] = "1";
  return os::run_attached(program, settings);
}

Listing Recording::read(const std::string& host) const {
  SpoolContents contents;
  contents.read_tallies(spool_.path, host);
  contents.read_calls(spool_.path);
  Listing listing;
  std::map<std::string, std::size_t> rows_of_functions;
  for (const auto& [key, function, row] : contents.launches) {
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
  for (const auto& [key, row] : ranking) {
    const SpooledFunction& function = contents.functions[key];
    const auto calls = std::span{function.calls}.first(std::min(function.calls.size(), most_calls));
    listing.heavy.push_back({row, {calls.begin(), calls.end()}});
    for (const SavedCall& call : calls)
      unneeded.erase(call.folder);
    if (calls.empty())
      listing.rows[row].note = fmt::format("Not saved: {}.", function.reason);
  }
  for (std::error_code still_in_use; const fs::path& path : unneeded)
    fs::remove_all(path, still_in_use);
  return listing;
}

}  // namespace clsweep::capture
