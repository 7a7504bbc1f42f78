#pragma once
// The private folder through which the library in the program's processes reports to `capture`. Whatever is
// in it is complete, whenever the program dies.

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "intercept/proven_launch.hpp"

namespace clsweep::capture::spool {

inline constexpr const char* variable = "CLSWEEP_CAPTURE";  // Names the folder.

inline constexpr const char* settings_file = "settings.json";
inline constexpr const char* ledger_file = "ledger";
// A line of JSON that says what a slot of the ledger counts, or why a kernel was not saved.
inline constexpr const char* journal_file = "journal";
// In a folder for each saved call, beside its source and data. It is written last.
inline constexpr const char* call_file = "call.json";
inline constexpr const char* sources_file = "sources";

// A cache holds binaries of an earlier run, with no source to save, so these are turned off while saving.
struct CacheSwitch {
  const char* variable;
  const char* off;
  const char* library = nullptr;  // A part of its path, if its calls can be told from others'.
};
inline constexpr std::array cache_switches{CacheSwitch{"PYOPENCL_NO_CACHE", "1", "pyopencl"},
                                           CacheSwitch{"OPENCV_OPENCL_CACHE_ENABLE", "0", "opencv"},
                                           CacheSwitch{"DISABLE_COMPILER_CACHE", "1"}};  // tinygrad's.

// One text that the program compiled.
struct Unit {
  std::string text;
  std::vector<std::string> options;  // Each with its value, as "-D N=4". None is -I.
};

// All that a kernel was built from. A header is named FOLDER/FILE, and included as "../FOLDER/FILE".
struct Sources {
  std::vector<Unit> units;  // Several if they were linked.
  std::map<std::string, std::string> headers;
};

inline void to_json(Json& json, const Sources& sources) {
  json = {{"headers", sources.headers}, {"units", Json::array()}};
  for (const auto& [text, options] : sources.units)
    json["units"].push_back({{"text", text}, {"options", options}});
}

inline void from_json(const Json& json, Sources& sources) {
  json.at("headers").get_to(sources.headers);
  for (const Json& unit : json.at("units"))
    sources.units.push_back({unit.at("text"), unit.at("options")});
}

// As CBOR, since a source need not be UTF-8.
inline std::string packed(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

// Discarded if the file is missing or not whole.
inline Json unpacked(const std::filesystem::path& file) {
  return Json::from_cbor(std::ifstream{file, std::ios::binary}, false, false);
}

enum class ArgumentKind { value, local_memory, buffer, image, sampler };

// The calls of one kernel with one launch, in one process.
struct Slot {
  std::uint64_t calls;
  std::uint64_t timed_calls;
  std::uint64_t nanoseconds;
  std::uint64_t longest;
  // How often the driver's times were held against the host's clock, by the outcome.
  std::uint32_t clock_confirmed;
  std::uint32_t clock_refuted;
  // Of the first few different values and sizes, while kernels are saved.
  struct Alike {
    std::uint64_t signature;
    std::uint64_t calls;
  };
  std::array<Alike, 4> alike;
};

// Mapped by every process, so that counting a call costs no system call and survives a kill.
struct Ledger {
  std::atomic<std::uint64_t> saved_bytes;
  std::atomic<std::uint64_t> slots_taken;
  std::atomic<std::uint64_t> unlisted_calls;
  std::array<Slot, 32768> slots;
  std::array<MatchCounts<std::atomic<std::uint64_t>>, most_proven_launches> matches;
};

// Further launch shapes of one kernel share a slot.
inline constexpr std::size_t most_shapes = 1000;

}  // namespace clsweep::capture::spool
