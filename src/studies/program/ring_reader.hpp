#pragma once
// Empties the spool's ring into an account while the program runs.

#include <filesystem>
#include <memory>
#include <thread>

#include "studies/program/account.hpp"

namespace clsweep::capture {

class RingReader {
 public:
  // Makes the ring. The account's time begins here.
  explicit RingReader(const std::filesystem::path& spool_folder);

  // And ends here.
  void stop();
  [[nodiscard]] const Account& account() const { return account_; }
  [[nodiscard]] const spool::Ring& ring() const { return *ring_; }
  [[nodiscard]] bool saw_a_call() const { return ring_->claimed > 0 || saw_an_open_call_; }

 private:
  void take_records(bool is_last);
  void close_calls_of_the_dead(spool::Nanoseconds now, bool all_are);

  std::shared_ptr<spool::Ring> ring_;
  Account account_;
  std::optional<std::pair<std::uint64_t, spool::Nanoseconds>> stuck_;  // At that position, since then.
  bool saw_an_open_call_ = false;
  std::jthread thread_;
};

}  // namespace clsweep::capture
