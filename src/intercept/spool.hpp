#pragma once
// The private folder through which the library in the program's processes reports to `capture`. Whatever is
// in it is complete, whenever the program dies.

#include <array>
#include <atomic>
#include <cstdint>

namespace clsweep::capture::spool {

inline constexpr const char* variable = "CLSWEEP_CAPTURE";  // Names the folder.

inline constexpr const char* settings_file = "settings.json";
inline constexpr const char* ledger_file = "ledger";
// A line of JSON that says what a slot of the ledger counts, or why a kernel was not saved.
inline constexpr const char* journal_file = "journal";
// In a folder for each saved call, beside its source and data. It is written last.
inline constexpr const char* call_file = "call.json";
inline constexpr const char* source_file = "source.cl";

enum class ArgumentKind { value, local_memory, buffer, image, sampler };

struct Tally {
  std::uint64_t calls;
  std::uint64_t timed_calls;
  std::uint64_t nanoseconds;
  std::uint64_t longest;
};

// Mapped by every process, so that counting a call costs no system call and survives a kill.
struct Ledger {
  std::atomic<std::uint64_t> saved_bytes;
  std::atomic<std::uint64_t> slots_taken;
  std::atomic<std::uint64_t> unlisted_calls;
  std::array<Tally, 32768> slots;
};

// Further launch shapes of one kernel share a slot.
inline constexpr std::size_t most_shapes = 1000;

}  // namespace clsweep::capture::spool
