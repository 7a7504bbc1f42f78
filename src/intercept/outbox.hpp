#pragma once
// This process's end of the spool.

#include <filesystem>
#include <set>
#include <stdexcept>
#include <string_view>

#include "base/json.hpp"
#include "intercept/spool.hpp"

namespace clsweep::preload {

// Its message is the reason that the user sees.
struct NotSaved : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct NoRoom : NotSaved {
  using NotSaved::NotSaved;
};

class Outbox {
 public:
  // Null outside `capture`.
  static const Outbox* get();

  [[nodiscard]] bool wants_saved(const std::string& kernel) const;
  // A slot of the ledger, described in the journal. Null if there is no room.
  [[nodiscard]] capture::spool::Tally* new_tally(Json description) const;
  bool note(const Json& line) const;

  std::filesystem::path folder;
  std::uint64_t most_bytes = 0;
  capture::spool::Ledger* ledger = nullptr;

 private:
  bool saves_ = false;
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
