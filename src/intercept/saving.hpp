#pragma once
// Decides which calls of a kernel to save, and keeps the longest and a few others.

#include "intercept/snapshot.hpp"
#include "intercept/tally.hpp"

namespace clsweep::preload {

class Saving {
 public:
  Saving(const Outbox& outbox, Arguments& arguments, Waiting& waiting, Tally& tally)
      : outbox_(outbox), arguments_(arguments), waiting_(waiting), tally_(tally), store_(outbox) {}

  // Null unless this call is being saved.
  std::unique_ptr<Snapshot> before(Launch& launch);
  void after(const Launch& launch, std::unique_ptr<Snapshot> snapshot);

 private:
  enum class Setback { none, no_room, gave_up, lasting };

  struct Calls {
    std::unique_ptr<Snapshot> longest;
    std::size_t longest_signature = 0;
    Nanoseconds longest_time = 0;
    std::map<std::size_t, std::unique_ptr<Snapshot>> others;  // By signature. Advice must hold for them too.
    double most_work_items = 0;
    double most_bytes = 0;
    std::set<std::size_t> guessed;  // Signatures.
    unsigned retries = 0;
    bool is_being_saved = false;
    Setback setback = Setback::none;
    std::string reason;
  };

  // These three are called under the lock.
  bool is_worth_saving(const Launch& launch, const std::vector<Argument>& arguments);
  bool deserves_a_retry(const Launch& launch);
  bool make_room_for(const Function& function);

  void keep_if_wanted(const Launch& launch, std::unique_ptr<Snapshot> snapshot);
  template <class Step>
  void attempt(const Function& function, const Step& step);
  void give_reason(const Function& function, Setback setback, const std::string& reason);

  const Outbox& outbox_;
  Arguments& arguments_;
  Waiting& waiting_;
  Tally& tally_;
  Store store_;
  std::mutex mutex_;  // Never held in a call of the driver.
  std::unordered_map<const Function*, Calls> functions_;
};

}  // namespace clsweep::preload
