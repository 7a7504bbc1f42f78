// One call of a kernel, as the library in the program left it in the spool.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/json.hpp"
#include "kernel/spec/signature.hpp"

namespace clsweep::capture {

// 4096x4096. Sides of 0 are unused.
std::string sides_text(const Grid& sides);

struct SavedValue {
  std::string bytes;
};

struct SavedLocalMemory {
  Bytes size;
};

struct SavedBuffer {
  Bytes size;
  std::size_t owner = 0;  // The first argument that is this buffer, whose files hold it.
};

// Its files hold its texels tightly packed: row after row, then slice after slice or layer after layer.
struct SavedImage {
  // The values of OpenCL's constants. A 2D image over a buffer is a plain one here.
  std::uint32_t type = 0;
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
  Grid sides{};  // As the region of clEnqueueReadImage: layers follow the last side, and unused sides are 1.
  std::size_t owner = 0;
};

struct SavedSampler {
  bool normalized_coordinates = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
};

struct SavedNullPointer {};

using SavedArgument =
    std::variant<SavedValue, SavedLocalMemory, SavedBuffer, SavedImage, SavedSampler, SavedNullPointer>;

// To clSetKernelArg a null pointer looks like a value of zeros or like local memory. Only the parameter
// tells.
SavedArgument as_declared(const SavedArgument& argument, const Parameter& parameter);

struct SavedCall {
  std::filesystem::path folder;
  std::string entry;
  Grid global{};
  Grid local{};
  Grid offset{};
  Seconds time{};
  std::vector<SavedArgument> arguments;
  std::set<std::size_t> overlapping;  // Owners that share some of their memory. Their files do not.
  // What tells a call of a later run to be like this one. See spool::ProvenLaunch.
  Json function;
  std::uint64_t fingerprint = 0;

  [[nodiscard]] std::filesystem::path before(std::size_t owner) const;
  // It exists only if the call changed the buffer or image.
  [[nodiscard]] std::filesystem::path after(std::size_t owner) const;
};

SavedCall read_saved_call(const std::filesystem::path& folder);

// For a worker's job.
void to_json(Json& json, const SavedCall& call);
void from_json(const Json& json, SavedCall& call);

}  // namespace clsweep::capture
