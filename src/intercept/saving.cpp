#include "intercept/saving.hpp"

#include <algorithm>
#include <utility>

namespace clsweep::preload {
namespace {

// Saving a call costs far more than the call, so each kind of reason to save another is limited.
constexpr double clearly_more = 1.5;
constexpr std::size_t most_guesses = 4;
constexpr unsigned most_retries = 4;

std::size_t size_of(const Argument& argument) {
  if (const auto* local = std::get_if<LocalMemory>(&argument))
    return local->size;
  const auto* memory = std::get_if<Memory>(&argument);
  return memory != nullptr ? memory->size : 0;
}

std::size_t signature_of(const Launch& launch, const std::vector<Argument>& arguments) {
  std::size_t hash = 0;
  for (const Sides& sides : {launch.range.global, launch.range.local, launch.offset})
    for (const std::size_t side : sides)
      hash = mixed(hash, side);
  for (const Argument& argument : arguments) {
    if (const auto* value = std::get_if<Value>(&argument))
      hash = mixed(hash, std::hash<std::string>{}(value->bytes));
    else if (const auto* sampler = std::get_if<Sampler>(&argument))
      hash = mixed(mixed(mixed(hash, sampler->normalized ? 1 : 0), sampler->addressing), sampler->filter);
    else
      hash = mixed(hash, size_of(argument));
  }
  return hash;
}

}  // namespace

void Saving::give_reason(const Function& function, Setback setback, const std::string& reason) {
  Calls& calls = functions_[&function];
  calls.setback = setback;
  if (std::exchange(calls.reason, reason) == reason)
    return;
  Json line = function.identity;
  line["reason"] = reason;
  outbox_.note(line);
}

template <class Step>
void Saving::attempt(const Function& function, const Step& step) {
  const auto failed = [&](Setback setback, const std::exception& failure) {
    const std::lock_guard lock{mutex_};
    give_reason(function, setback, failure.what());
  };
  try {
    step();
  } catch (const NoRoom& failure) {
    failed(Setback::no_room, failure);
  } catch (const GaveUp& failure) {
    failed(Setback::gave_up, failure);
  } catch (const std::exception& failure) {
    failed(Setback::lasting, failure);
  }
}

// A lighter kernel's call gives way, but only to a kernel that has taken clearly more time.
bool Saving::make_room_for(const Function& function) {
  const Function* lightest = nullptr;
  Nanoseconds least = tally_.times_of(function).total / 2;
  for (const auto& [other, calls] : functions_)
    if (calls.longest && !calls.is_being_saved && tally_.times_of(*other).total < least) {
      lightest = other;
      least = tally_.times_of(*other).total;
    }
  if (lightest == nullptr)
    return false;
  functions_[lightest].longest.reset();
  functions_[lightest].others.clear();
  give_reason(*lightest, Setback::no_room, "its data gave way to a heavier kernel's; raise --max-size");
  return true;
}

bool Saving::deserves_a_retry(const Launch& launch) {
  const Calls& calls = functions_[launch.function];
  if (!calls.longest)
    return calls.setback == Setback::gave_up ||
           (calls.setback == Setback::no_room && make_room_for(*launch.function));
  const Tally::Times times = tally_.times_of(*launch.function);
  const bool known_slower = launch.signature == times.slowest_signature &&
                            launch.signature != calls.longest_signature &&
                            times.slowest > calls.longest_time * 2;
  // Each retry needs twice the evidence, so that a call which keeps growing is followed a long way.
  return known_slower || times.latest > calls.longest_time * (4U << calls.retries);
}

// A call's inputs must be saved before its time is known, so this goes by its size and by the calls so far.
bool Saving::is_worth_saving(const Launch& launch, const std::vector<Argument>& arguments) {
  Calls& calls = functions_[launch.function];
  if (calls.is_being_saved)
    return false;
  double work_items = 1;
  double bytes = 0;
  for (const std::size_t side : launch.range.global)
    work_items *= static_cast<double>(std::max<std::size_t>(side, 1));
  for (const Argument& argument : arguments)
    bytes += static_cast<double>(size_of(argument));
  const bool larger =
      work_items > calls.most_work_items * clearly_more || bytes > calls.most_bytes * clearly_more;
  const bool guess = calls.guessed.size() < most_guesses && calls.guessed.insert(launch.signature).second;
  if (larger) {
    calls.most_work_items = std::max(calls.most_work_items, work_items);
    calls.most_bytes = std::max(calls.most_bytes, bytes);
  }
  if (larger || guess)
    return true;
  if (calls.retries == most_retries || !deserves_a_retry(launch))
    return false;
  ++calls.retries;
  return true;
}

std::unique_ptr<Snapshot> Saving::before(Launch& launch) {
  if (launch.function == nullptr || !outbox_.wants_saved(launch.function->name))
    return nullptr;
  const std::vector<Argument> arguments = arguments_.of(launch.kernel);
  launch.signature = signature_of(launch, arguments);
  std::unique_ptr<Snapshot> snapshot;
  bool is_mine = false;
  attempt(*launch.function, [&] {
    if (arguments_.uses_shared_memory(launch.kernel))
      throw NotSaved("it uses shared virtual memory");
    waiting_.refuse_if_blocked(launch);
    if (const std::lock_guard lock{mutex_}; is_worth_saving(launch, arguments))
      is_mine = functions_[launch.function].is_being_saved = true;
    if (!is_mine)
      return;
    if (!arguments_.all_exist(arguments))
      throw NotSaved("the program has released one of its buffers");
    snapshot = std::make_unique<Snapshot>(outbox_, waiting_, store_, launch, arguments);
  });
  if (is_mine && !snapshot) {
    const std::lock_guard lock{mutex_};
    functions_[launch.function].is_being_saved = false;
  }
  return snapshot;
}

void Saving::keep_if_wanted(const Launch& launch, std::unique_ptr<Snapshot> snapshot) {
  if (launch.event == nullptr || !waiting_.until_ended(launch.queue, launch.event))
    throw GaveUp("its launch failed");
  const Nanoseconds time = interval_of(launch.event).value_or(Interval{}).length();
  std::unique_lock lock{mutex_};
  Calls& calls = functions_[launch.function];
  // Other calls may take only a part of the room, which a heavier one may need.
  const auto is_wanted_too = [&](std::size_t signature) {
    return signature != calls.longest_signature && !calls.others.contains(signature) &&
           calls.others.size() + 1 < most_guesses && outbox_.ledger->saved_bytes < outbox_.room() / 2;
  };
  const bool is_longest = !calls.longest || time > calls.longest_time;
  if (!is_longest && !is_wanted_too(launch.signature))
    return;
  lock.unlock();
  snapshot->complete(time);
  lock.lock();
  std::size_t signature = launch.signature;
  if (is_longest) {
    calls.longest.swap(snapshot);
    std::swap(calls.longest_signature, signature);
    calls.longest_time = time;
  }
  if (snapshot && is_wanted_too(signature))
    calls.others[signature] = std::move(snapshot);
}

void Saving::after(const Launch& launch, std::unique_ptr<Snapshot> snapshot) {
  if (!snapshot)
    return;
  attempt(*launch.function, [&] { keep_if_wanted(launch, std::move(snapshot)); });
  tally_.collect();
  const std::lock_guard lock{mutex_};
  functions_[launch.function].is_being_saved = false;
}

}  // namespace clsweep::preload
