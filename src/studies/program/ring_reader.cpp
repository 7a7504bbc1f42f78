#include "studies/program/ring_reader.hpp"

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/os/background.hpp"

namespace clsweep::capture {
namespace {

// It is written out first, since a write to a mapped hole in a full disk would kill the program.
std::shared_ptr<spool::Ring> new_ring(const std::filesystem::path& file) try {
  namespace shared = boost::interprocess;
  write_private(file, std::string(sizeof(spool::Ring), '\0'));
  const auto region = std::make_shared<shared::mapped_region>(
      shared::file_mapping{file.string().c_str(), shared::read_write}, shared::read_write);
  return {region, static_cast<spool::Ring*>(region->get_address())};
} catch (const boost::interprocess::interprocess_exception& error) {
  throw InputError("cannot map " + file.string() + ": " + error.what() +
                   "; choose an output on another disk");
}

// The program can write anywhere in the ring, by a fault of its own.
bool is_sound(const spool::Record& record, spool::Nanoseconds now) {
  return record.activity < Activity::host && is_on_device(record.command.value_or(Activity::kernels)) &&
         record.waste.value_or(WasteKind::round_trip) < WasteKind::frequent_waits &&
         record.entered <= record.left && record.left <= now && record.end - record.start <= now &&
         (is_on_device(record.activity) || record.end <= record.left);
}

}  // namespace

RingReader::RingReader(const std::filesystem::path& spool_folder)
    : ring_(new_ring(spool_folder / spool::ring_file)),
      account_(spool::host_time()),
      thread_(os::thread_without_signals([this](const std::stop_token& stop) {
        for (unsigned round = 0; !stop.stop_requested(); ++round) {
          std::this_thread::sleep_for(std::chrono::milliseconds{4});
          take_records(false);
          if (round % 4 == 0 && !stop.stop_requested())
            close_calls_of_the_dead(spool::host_time(), false);
        }
      })) {}

void RingReader::take_records(bool is_last) {
  // A writer that takes so long has been killed.
  constexpr spool::Nanoseconds patience = 1'000'000'000;
  const std::uint64_t claimed = std::min<std::uint64_t>(ring_->claimed, ring_->taken + ring_->entries.size());
  for (std::uint64_t position = ring_->taken; position < claimed;
       ring_->taken.store(++position, std::memory_order_release)) {
    const spool::Ring::Entry& entry = ring_->entries.at(position % ring_->entries.size());
    if (entry.turn.load(std::memory_order_acquire) == position + 1) {
      if (const spool::Record record = entry.record; is_sound(record, spool::host_time()))
        account_.add(record);
      continue;
    }
    if (!stuck_ || stuck_->first != position)
      stuck_ = {position, spool::host_time()};
    if (!is_last && spool::host_time() - stuck_->second < patience)
      return;
  }
}

void RingReader::close_calls_of_the_dead(spool::Nanoseconds now, bool all_are) {
  constexpr spool::Nanoseconds long_call = 10'000'000;
  for (spool::OpenCall& call : ring_->open_calls) {
    const spool::Nanoseconds since = call.since;
    const spool::Record record{
        .start = since, .end = now, .track = call.thread, .process = call.process, .activity = call.activity};
    if (since == 0 || since > now || record.activity >= Activity::host ||
        (!all_are && (now - since < long_call || !os::has_ended(record.process))) || call.since != since)
      continue;
    account_.add_unfinished(record);
    totals_.saw_a_call = true;
    call.since = 0;
    call.process = 0;
  }
}

void RingReader::stop() {
  const spool::Nanoseconds ended = spool::host_time();
  thread_ = {};
  take_records(true);
  close_calls_of_the_dead(ended, true);
  account_.finish(ended);
  totals_ = {.saw_a_call = totals_.saw_a_call || ring_->claimed > 0,
             .lost = ring_->lost,
             .digest = ring_->digest,
             .reads = ring_->reads,
             .hashed_reads = ring_->hashed_reads,
             .read_bytes = Bytes{ring_->read_bytes}};
  ring_.reset();
}

}  // namespace clsweep::capture
