#pragma once
// Runs the user's program with our library in it, and reads what that left in the spool.

#include <set>

#include "base/files.hpp"
#include "base/os/os.hpp"
#include "intercept/proven_launch.hpp"
#include "studies/program/ring_reader.hpp"
#include "studies/program/row.hpp"
#include "studies/program/saved_call.hpp"

namespace clsweep::capture {

struct HeavyKernel {
  std::size_t row;               // That of its saved call, or else its heaviest.
  std::vector<SavedCall> calls;  // The longest first, then some with other values or sizes.
};

struct Code {
  std::string object;  // An executable or a library.
  std::uint64_t address = 0;
};

struct Listing {
  std::vector<KernelRow> rows;     // By their kernel's total time, then by their own: the most first.
  std::vector<HeavyKernel> heavy;  // The most time first.
  std::vector<spool::MatchCounts<std::uint64_t>> matches;  // For each launch that was to be applied.
  // What the account's numbers stand for.
  TraceNames names;
  std::map<std::uint32_t, Code> sites;
  std::map<std::uint32_t, std::shared_ptr<const Origin>> devices;
  std::set<std::uint32_t> cpus;  // Among those.
  DeviceTimes device_times = DeviceTimes::trusted;
  bool transfers_were_hashed = false;  // Caches of binaries were then off too.
};

// Which kernels to save: the `top` heaviest, of those named if any are.
struct Selection {
  std::size_t top = 0;
  std::set<std::string> kernels;
  Bytes most_bytes;
  Share disk_share;                           // Of the free space.
  Seconds timeout;                            // For a wait in the program.
  bool hashes = false;                        // Hashes transfers even if it saves no kernel.
  std::vector<spool::ProvenLaunch> launches;  // To apply.
};

// Removes the spools that runs which were killed have left in this folder, and says so.
void remove_abandoned_spools(const std::filesystem::path& folder);

class Recording {
 public:
  // The spool is made in `folder`, and goes with this object.
  Recording(const std::filesystem::path& folder, Selection selection);

  os::ChildEnd run(const std::vector<std::string>& program);
  // Drops from the spool all that is not a heavy kernel's call.
  [[nodiscard]] Listing read(const std::string& host) const;
  // After `run`.
  [[nodiscard]] const RingReader& reader() const { return *reader_; }

 private:
  TemporaryFolder spool_;
  os::AppendFile ledger_;  // Its lock tells other runs that the spool is in use.
  Selection selection_;
  std::unique_ptr<RingReader> reader_;
};

}  // namespace clsweep::capture
