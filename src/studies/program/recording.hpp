#pragma once
// Runs the user's program with our library in it, and reads what that left in the spool.

#include <set>

#include "base/files.hpp"
#include "base/json.hpp"
#include "base/os/os.hpp"
#include "kernel/spec/kernel.hpp"
#include "studies/program/row.hpp"

namespace clsweep::capture {

// 4096x4096. Sides of 0 are unused.
std::string sides_text(const Grid& sides);

// An argument as the program set it. With neither a value nor a buffer it is local memory.
struct SavedArgument {
  Bytes size;
  std::string value;
  std::optional<std::size_t> buffer;  // The first argument that is this buffer.
};

struct SavedCall {
  std::filesystem::path folder;
  std::string entry;
  std::string options;
  std::filesystem::path directory;  // The program's, for its includes.
  Grid global{};
  Grid local{};
  Seconds time{};
  std::vector<SavedArgument> arguments;

  [[nodiscard]] std::filesystem::path before(std::size_t buffer) const;
  // It exists only if the call changed the buffer.
  [[nodiscard]] std::filesystem::path after(std::size_t buffer) const;
};

// For a worker's job.
void to_json(Json& json, const SavedCall& call);
void from_json(const Json& json, SavedCall& call);

struct HeavyKernel {
  std::size_t row;               // That of its saved call, or else its heaviest.
  std::vector<SavedCall> calls;  // The longest first, then some with other values or sizes.
};

struct Listing {
  std::vector<KernelRow> rows;     // The most time first.
  std::vector<HeavyKernel> heavy;  // The same.
};

// Which kernels to save: the `top` heaviest, of those named if any are.
struct Selection {
  std::size_t top = 0;
  std::set<std::string> kernels;
  Bytes most_bytes;
};

class Recording {
 public:
  // The spool is made in `folder`, and goes with this object.
  Recording(const std::filesystem::path& folder, Selection selection);

  os::ChildEnd run(const std::vector<std::string>& program);
  // Drops from the spool all that is not a heavy kernel's call.
  [[nodiscard]] Listing read(const std::string& host) const;

 private:
  TemporaryFolder spool_;
  Selection selection_;
};

}  // namespace clsweep::capture
