#pragma once
// Empties the spool's ring into an account while the program runs.

#include <filesystem>
#include <memory>
#include <thread>

#include "studies/program/account.hpp"

namespace clsweep::capture {

// Of what `spool::Ring` counts.
struct RingTotals {
  bool saw_a_call = false;
  std::uint64_t lost = 0;
  std::uint64_t digest = 0;
  std::uint64_t reads = 0;
  std::uint64_t hashed_reads = 0;
  Bytes read_bytes;
};

class RingReader {
 public:
  // Makes the ring. The account's time begins here.
  explicit RingReader(const std::filesystem::path& spool_folder);

  // And ends here. The ring is let go, so that its room on a full disk serves for the results.
  void stop();
  [[nodiscard]] const Account& account() const { return account_; }
  [[nodiscard]] const RingTotals& totals() const { return totals_; }

 private:
  void take_records(bool is_last);
  void close_calls_of_the_dead(spool::Nanoseconds now, bool all_are);

  std::shared_ptr<spool::Ring> ring_;
  Account account_;
  std::optional<std::pair<std::uint64_t, spool::Nanoseconds>> stuck_;  // At that position, since then.
  RingTotals totals_;
  std::jthread thread_;
};

}  // namespace clsweep::capture
