#pragma once
// Where a program's time went: the rows of program.csv, account.csv, waste.csv and timeline.csv.

#include "files/columns.hpp"
#include "intercept/activity.hpp"

namespace clsweep::capture {

// account.csv has one for each activity, and their seconds add up to the wall time.
struct AccountRow {
  Stamp stamp;
  Activity activity = Activity::host;
  Seconds seconds{};
  std::uint64_t calls = 0;
  Bytes bytes;             // Moved, or allocated.
  Seconds busy_seconds{};  // The sum of its calls' own times, of which other activities may hide a part.
  Bytes untimed_bytes;  // Those that `busy_seconds` leaves out: of maps, which may move nothing, and of tiny
                        // transfers.
  std::optional<Status> status;

  // Of transfers and copies.
  [[nodiscard]] std::optional<Gbps> rate() const {
    const bool has_rate = activity != Activity::allocate && bytes > untimed_bytes && busy_seconds > Seconds{};
    return has_rate ? std::optional{(bytes - untimed_bytes) / busy_seconds} : std::nullopt;
  }
};

// waste.csv has at most one of each kind, the largest saving first, and none that saves under 2% of the time.
//
//   kind              calls                             bytes
//   round_trip        uploads of what was downloaded    that those sent
//   unchanged_upload  uploads of what the buffer held   that those sent
//   pageable          large transfers, not pinned       that those moved
//   rebuild           builds that repeat an earlier one
//   reallocation      buffers of a size just released   that those allocated
//   frequent_waits    waits for short commands
struct WasteRow {
  Stamp stamp;
  WasteKind kind = WasteKind::round_trip;
  Seconds saves{};  // Of the wall time. No instant is in two rows' savings, so they may be added.
  std::uint64_t calls = 0;
  std::uint64_t of_calls = 0;  // All of the program's uploads, transfers, builds, allocations or waits.
  Bytes bytes;
  // Of `pageable`: the rate that those transfers had, the device's with pinned memory, and what pinning costs
  // once, which is taken off the saving already.
  std::optional<Gbps> rate;
  std::optional<Gbps> pinned_rate;
  std::optional<Seconds> pinning_seconds;
  // Of `frequent_waits`: how long the device worked for each wait, on average.
  std::optional<Seconds> work_per_wait;
  // The call that wastes the most. Each is empty where it is not known, and all are with --anonymous.
  std::string function;
  std::string file;  // The source file or, with no line, the executable or library.
  std::optional<std::uint64_t> line;
  std::optional<Status> status;
};

// The one row of program.csv.
struct ProgramRow {
  Stamp stamp;          // The device that worked the longest. It has no name if the program used none.
  std::string name;     // Empty with --anonymous,
  std::string command;  // as is this, which is quoted for a shell.
  Seconds wall_seconds{};
  std::uint64_t exit_code = 0;  // As a shell gives it.
  std::string signal;           // "Killed"; empty if it exited.
  // Commands of which the driver gave no time that can be trusted. Waits for them count as `latency`.
  std::uint64_t untimed_commands = 0;
  // "PYOPENCL_NO_CACHE=1": the program's own cache of binaries, which we turned off to see its sources. Its
  // builds are then not called waste, and may take longer than they do without us.
  std::string cache_turned_off;
  std::optional<Seconds> trace_cut_at;  // From then on trace.json holds only long calls and commands.

  // All that the program read back. It has a digest if transfers were hashed; if not, `round_trip` and
  // `unchanged_upload` were not looked for. The digest ignores the order of the reads.
  std::uint64_t reads = 0;
  Bytes read_bytes;
  std::string read_digest;
  std::uint64_t unhashed_reads = 0;  // Those that the digest lacks. Only with none do two digests compare.
  std::optional<Status> status;

  [[nodiscard]] bool hashed_transfers() const { return !read_digest.empty(); }
};

// timeline.csv cuts the wall time into `slice_count` equal slices, and has a row for each activity in each.
struct SliceRow {
  Stamp stamp;
  Seconds start{};
  Seconds end{};
  Activity activity = Activity::host;
  Seconds seconds{};
  std::optional<Status> status;
};
inline constexpr std::size_t slice_count = 200;

struct ProgramTime {
  ProgramRow program;
  std::vector<AccountRow> account;
  std::vector<WasteRow> waste;
  std::vector<SliceRow> slices;

  [[nodiscard]] AccountRow of(Activity activity) const;
  // The wall time less ours: what shares and gains are of.
  [[nodiscard]] Seconds own_seconds() const;
};

inline constexpr const char* trace_file = "trace.json";
inline constexpr std::array time_file_names{"program.csv", "account.csv", "waste.csv", "timeline.csv"};

// Both in the order of those names.
std::array<FileKind, 4> time_files();
std::array<std::string, 4> time_csvs(const ProgramTime& time);

// From the files of one folder. Nothing if there is no account among them.
std::optional<ProgramTime> time_in(std::span<const Input> files);

}  // namespace clsweep::capture
