#include "studies/program/account.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "base/json.hpp"
#include "support/catch.hpp"

namespace clsweep::capture {
namespace {

using spool::Nanoseconds;
using spool::Record;

constexpr Nanoseconds us = 1000;
constexpr Nanoseconds device_offset = 777'000'000'000;

Record call_at(Nanoseconds start, Nanoseconds end, Record record) {
  record.entered = record.start = start;
  record.left = record.end = end;
  return record;
}

// It starts as it is queued, and is seen as it ends.
Record command_at(Nanoseconds start, Nanoseconds end, Activity activity, Record record = {}) {
  record = call_at(start, end, record);
  record.start += device_offset;
  record.end += device_offset;
  record.activity = activity;
  record.device = 1;
  return record;
}

double microseconds(Seconds time) {
  return std::round(time.count() * 1e6);
}

// One thread, which does each thing after the last.
struct Script {
  Account account{0};
  Nanoseconds now = 0;

  void call(Nanoseconds length, const Record& record = {}) {
    account.add(call_at(now, now + length, record));
    now += length;
  }
  void transfer(Nanoseconds length, Activity direction, Record record) {
    record.command = direction;
    record.blocks = record.is_timed = true;
    record.device = 1;
    account.add(command_at(now, now + length, direction, record));
    call(length, record);
  }
  void launch_and_wait(Nanoseconds kernel, Nanoseconds idle) {
    call(5 * us, {.command = Activity::kernels, .is_timed = true});
    account.add(command_at(now, now + kernel, Activity::kernels));
    call(kernel + idle, {.command = Activity::download, .blocks = true});
  }
  std::vector<Waste> waste(WasteSetting setting = {}) {
    account.finish(now);
    setting.own_seconds = account.time(DeviceTimes::trusted).own_seconds();
    return account.waste().findings(setting);
  }
};

}  // namespace

TEST_CASE("the host's own work behind a kernel is known, though the instants are the kernel's") {
  Script script;
  script.call(5 * us, {.command = Activity::kernels, .is_timed = true});
  script.account.add(command_at(script.now, script.now + 1000 * us, Activity::kernels));
  script.now += 700 * us;
  script.call(300 * us, {.blocks = true});
  script.account.finish(script.now + 50 * us);
  const AccountRow host = script.account.time(DeviceTimes::trusted).of(Activity::host);
  CHECK(microseconds(host.seconds) == 50);
  CHECK(microseconds(host.busy_seconds) == 750);
}

TEST_CASE("each instant goes to the first activity that is going on, in whatever order the records come") {
  std::mt19937 random{7};  // NOLINT: seeded, to be repeatable.
  std::vector<Activity> expected(3000, Activity::host);
  std::vector<Activity> on_host = expected;
  std::vector<Record> records;
  for (std::uint32_t i = 1; i <= 200; ++i) {
    const auto activity = static_cast<Activity>(random() % 9);
    const Nanoseconds start = random() % 2950;
    const Nanoseconds end = start + random() % 50;
    records.push_back(is_on_device(activity) ? command_at(start * us, end * us, activity)
                                             : call_at(start * us, end * us, {.activity = activity}));
    records.back().device = i;
    for (Nanoseconds at = start; at < end; ++at) {
      expected[at] = std::min(expected[at], activity);
      on_host[at] = is_on_device(activity) ? on_host[at] : std::min(on_host[at], activity);
    }
  }
  Account account{0};
  for (const Record& record : records)
    account.add(record);
  account.finish(3000 * us);
  for (const DeviceTimes times : {DeviceTimes::trusted, DeviceTimes::refuted})
    for (const AccountRow& row : account.time(times).account)
      CHECK(microseconds(row.seconds) ==
            static_cast<double>(
                std::ranges::count(times == DeviceTimes::trusted ? expected : on_host, row.activity)));
}

TEST_CASE("a long kernel that is reported after all that was held back still gets its time") {
  Script script{Account{0, 16}};
  for (int i = 0; i < 1000; ++i)
    script.call(100 * us, {.activity = Activity::build});
  script.account.add(command_at(10'000 * us, 70'000 * us, Activity::kernels));
  script.account.finish(script.now);
  const ProgramTime time = script.account.time(DeviceTimes::trusted);
  CHECK(microseconds(time.of(Activity::kernels).seconds) == 60'000);
  CHECK(microseconds(time.of(Activity::build).seconds) == 40'000);
}

TEST_CASE("a drifting clock leaves each command between its call and its wait") {
  for (const double rate : {0.999, 1.001}) {
    DeviceClocks clocks{0};
    Instant worst = 0;
    for (Nanoseconds queued = 0; queued < 1'000'000 * us; queued += 1000 * us) {
      const Nanoseconds start =
          device_offset + static_cast<Nanoseconds>(static_cast<double>(queued + 5 * us) * rate);
      const Span span = clocks.place(
          {.entered = queued, .start = start, .end = start + 100 * us, .left = queued + 110 * us});
      worst = std::max(worst, std::abs(span.start - static_cast<Instant>(queued + 5 * us)));
    }
    CHECK(worst <= 5000);
  }
}

TEST_CASE("a round trip saves its download too, and that is not saved again by pinning") {
  Script script;
  for (std::uint64_t id = 1; id <= 10; ++id) {
    script.transfer(300 * us, Activity::download,
                    {.bytes = 1 << 20, .id = id, .site = 1, .waste = WasteKind::pageable});
    script.transfer(500 * us, Activity::upload,
                    {.bytes = 1 << 20, .blames = id, .site = 2, .waste = WasteKind::round_trip});
  }
  const std::vector<Waste> waste = script.waste({.pinned_link = [](std::uint32_t, Bytes) {
    return PinnedLink{Gbps{50}, Gbps{50}, Gbps{50}};
  }});
  REQUIRE(waste.size() == 1);
  CHECK(microseconds(waste[0].row.saves) == 8000);
  CHECK(waste[0].row.calls == 10);
  CHECK(waste[0].site == 2);
}

TEST_CASE("a needless upload saves nothing while a kernel runs, or the host does not wait for it") {
  const Record upload{.waste = WasteKind::unchanged_upload};
  Script hidden;
  hidden.account.add(command_at(0, 1000 * us, Activity::kernels));
  hidden.transfer(1000 * us, Activity::upload, upload);
  CHECK(hidden.waste().empty());
  Script unawaited;
  unawaited.call(us, upload);
  unawaited.account.add(command_at(0, unawaited.now = 1000 * us, Activity::upload, upload));
  CHECK(unawaited.waste().empty());
}

TEST_CASE("pinning is advised only for memory that is used often, on a link that is far faster with it") {
  const auto saving = [](std::uint64_t arrays, Gbps pinned, Gbps pinning) {
    Script script;
    for (std::uint64_t i = 0; i < 100; ++i)
      script.transfer(1000 * us, Activity::upload,
                      {.bytes = 10'000'000, .place = (i % arrays) << 30, .waste = WasteKind::pageable});
    const auto waste = script.waste({.pinned_link = [&](std::uint32_t, Bytes) {
      return PinnedLink{pinned, pinned, pinning};
    }});
    return waste.empty() ? 0 : microseconds(waste[0].row.saves);
  };
  CHECK(saving(1, Gbps{50}, Gbps{2}) == 100'000 - 20'000 - 5000);
  CHECK(saving(1, Gbps{12}, Gbps{2}) == 0);
  CHECK(saving(1, Gbps{50}, Gbps{0.2}) == 0);
  CHECK(saving(50, Gbps{50}, Gbps{200}) == 0);
}

TEST_CASE(
    "waits are waste only between short commands and little work of the host, and less what timing adds") {
  const auto saving = [](Nanoseconds kernel, Nanoseconds on_host, const WasteSetting& setting = {}) {
    Script script;
    for (int i = 0; i < 200; ++i, script.now += on_host)
      script.launch_and_wait(kernel, 20 * us);
    const auto waste = script.waste(setting);
    return waste.empty() ? 0 : microseconds(waste[0].row.saves) / 200;
  };
  CHECK(saving(2 * us, us) == 22);
  CHECK(saving(2 * us, us, {.timing = {{}, Seconds{6e-6}}}) == 16);
  CHECK(saving(2 * us, us, {.knows_the_device = false}) == 0);
  CHECK(saving(500 * us, us) == 0);
  CHECK(saving(2 * us, 100 * us) == 0);

  Script script;
  script.launch_and_wait(2 * us, 20 * us);
  script.account.finish(script.now);
  const ProgramTime time = script.account.time(DeviceTimes::trusted, {Seconds{3e-6}, Seconds{6e-6}});
  CHECK(microseconds(time.of(Activity::clsweep).seconds) == 9);
  CHECK(microseconds(time.own_seconds()) == 18);
}

TEST_CASE("a wait in which the driver compiles adds nothing to the saving of frequent waits") {
  Script script;
  for (int i = 0; i < 200; ++i)
    script.launch_and_wait(2 * us, (i % 20 == 0 ? 100'000 : 200) * us);
  const std::vector<Waste> waste = script.waste();
  REQUIRE(waste.size() == 1);
  CHECK(microseconds(waste[0].row.saves) == 190 * 202);
}

TEST_CASE("a buffer that is kept saves its release, and the call of its first launch") {
  Script script;
  for (std::uint64_t id = 1; id <= 10; ++id) {
    script.call(100 * us, {.id = id, .activity = Activity::allocate, .is_counted = false});
    script.call(us, {.blames = id, .activity = Activity::allocate, .waste = WasteKind::reallocation});
    script.call(200 * us, {.id = id, .command = Activity::kernels, .is_timed = true});
    script.account.add(command_at(script.now, script.now + 500 * us, Activity::kernels));
    script.call(500 * us, {.blocks = true});
  }
  const std::vector<Waste> waste = script.waste();
  REQUIRE(waste.size() == 1);
  CHECK(microseconds(waste[0].row.saves) == 3010);
  CHECK(waste[0].row.calls == 10);
}

TEST_CASE("builds are no waste where we turned the cache off") {
  for (const bool is_ours : {false, true}) {
    Script script;
    for (int i = 0; i < 5; ++i)
      script.call(1000 * us, {.activity = Activity::build, .waste = WasteKind::rebuild});
    CHECK(script.waste({.is_our_build = [&](std::uint32_t) { return is_ours; }}).empty() == is_ours);
  }
}

TEST_CASE("a trace keeps the first and the longest, says so, and holds any name as text") {
  Trace trace{2, 1};
  for (Instant i = 0; i < 6; ++i)
    trace.add({i * 1000, i * 1000 + (i == 3 ? 9000 : 1500), command_at(0, 0, Activity::kernels)});
  const Json events =
      Json::parse(trace.json({.kernels = {{0, "\"</script>\n\xff"}}}, true)).at("traceEvents");
  Json kept;
  for (const Json& event : events)
    if (event.at("ph") == "X") {
      CHECK(event.at("name") == "\"</script>\n\uFFFD");
      kept.push_back({event.at("ts"), event.at("dur"), event.at("tid")});
    }
  CHECK(kept == Json{{0, 1.5, 1}, {1, 1.5, 2}, {3, 9, 1}});
  CHECK(events.back().at("ph") == "i");
  CHECK(trace.cut_at() == Seconds{1e-6});
}

}  // namespace clsweep::capture
