#pragma once
// This process's end of the spool.

#include <chrono>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <string_view>

#include "base/json.hpp"
#include "intercept/records.hpp"
#include "intercept/spool.hpp"

namespace clsweep::preload {

// Its message is the reason that the user sees.
struct NotSaved : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct NoRoom : NotSaved {
  using NotSaved::NotSaved;
};

// Of this call. Another may fare better.
struct GaveUp : NotSaved {
  using NotSaved::NotSaved;
};

class Outbox {
 public:
  // Null outside `capture`.
  static const Outbox* get();

  [[nodiscard]] bool wants_saved(const std::string& kernel) const;
  // A slot of the ledger, described in the journal. Null if there is no room.
  [[nodiscard]] capture::spool::Slot* new_slot(Json description) const;
  bool note(const Json& line, const char* file = capture::spool::journal_file) const;
  // The most that the spool may hold now.
  [[nodiscard]] std::uint64_t room() const;
  // A file for the program's other processes, if there is room for it.
  void share(const std::string& name, std::string_view bytes) const;

  std::filesystem::path folder;
  bool saves = false;
  bool hashes = false;  // Transfers.
  std::uint64_t most_bytes = 0;
  std::vector<capture::spool::ProvenLaunch> launches;  // To apply.
  std::chrono::duration<double> patience{};            // For the device.
  capture::spool::Ledger* ledger = nullptr;
  capture::spool::Ring* ring = nullptr;

 private:
  double disk_share_ = 0;  // Of the space that would be free without us.
  std::set<std::string> only_;
};

// The folder of one saved call, which counts against the cap and is removed with this object.
class CallFolder {
 public:
  explicit CallFolder(const Outbox& outbox);
  CallFolder(const CallFolder&) = delete;
  CallFolder& operator=(const CallFolder&) = delete;
  ~CallFolder();

  void reserve(std::uint64_t bytes);
  void append(const std::string& file, std::string_view bytes) const;
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  const Outbox& outbox_;
  std::filesystem::path path_;
  std::uint64_t reserved_ = 0;
};

}  // namespace clsweep::preload
