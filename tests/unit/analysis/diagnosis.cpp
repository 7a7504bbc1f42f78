// The times are an H100's.
#include <vector>

#include "analysis/findings/diagnose.hpp"
#include "support/catch.hpp"

namespace clsweep {
namespace {

constexpr Bytes array_size = MiB * 256;
constexpr Bytes row_size = KiB * 32;
const DeviceInfo h100{
    .compute_units = ComputeUnits{132}, .clock = Megahertz{1980}, .pin_bandwidth = Gbps{3352}};

// Of every float of an array, once.
AccessPattern access_of(RequestKind kind, double sectors, Bytes step, std::optional<Bytes> step_in_y = {}) {
  return {
      {"k.cl", kind == RequestKind::load ? 1U : 2U, "", kind, array_size.value / 128, sectors, array_size},
      false,
      false,
      Bytes{4},
      32,
      {step, step_in_y},
      {},
      {},
      {array_size, {}, array_size, array_size, array_size}};
}

KernelEvidence copy_taking(double microseconds) {
  const Bytes both = array_size * 2;
  return {{{both, array_size, both, both, both},
           {access_of(RequestKind::load, 4, Bytes{4}, row_size),
            access_of(RequestKind::store, 4, Bytes{4}, row_size)}},
          Workgroups{262'144},
          GroupSize{256},
          Seconds{microseconds * 1e-6},
          false,
          Ceiling{"copy", Gbps{3000}},
          Seconds{230e-6}};
}

KernelEvidence transposing() {
  KernelEvidence evidence = copy_taking(1156);
  evidence.traffic.accesses[1] = access_of(RequestKind::store, 32, row_size, Bytes{4});
  return evidence;
}

Diagnosis found_in(const KernelEvidence& evidence, const DeviceInfo& device = h100) {
  return diagnose(evidence, device).diagnosis;
}

}  // namespace

TEST_CASE("good accesses get the limit that their time shows", "[diagnosis]") {
  CHECK(found_in(copy_taking(5)).limit == Limit::launch_cost);
  CHECK(found_in(copy_taking(190)).limit == Limit::memory);
  CHECK(found_in(copy_taking(269)).limit == Limit::residency);
  KernelEvidence slow = copy_taking(1150);
  CHECK(found_in(slow).limit == Limit::unknown);
  slow.traffic.operations = 8.6e10;
  CHECK(found_in(slow).limit == Limit::not_memory);
  KernelEvidence lean = copy_taking(1300);
  lean.groups = Workgroups{128};
  lean.plain_time = Seconds{1200e-6};
  CHECK(found_in(lean).limit == Limit::few_work_items);
}

TEST_CASE("a scattered access is blamed, with the remedy that its steps show", "[diagnosis]") {
  KernelEvidence evidence = transposing();
  const Diagnosis found = found_in(evidence);
  CHECK(found.limit == Limit::scattered_requests);
  CHECK(found.blamed_line == 2U);
  CHECK(found.remedy == Remedy::tile);
  CHECK(found.most_gain >= Gbps{3352} / found.effective.value());

  std::vector<AccessPattern>& accesses = evidence.traffic.accesses;
  accesses[0] = access_of(RequestKind::load, 32, row_size, Bytes{4});
  CHECK(found_in(evidence).remedy == Remedy::swap_dimensions);
  accesses[1].step[1].reset();
  CHECK(found_in(evidence).remedy == Remedy::neighbours);
  accesses[1].is_indexed = true;
  CHECK(found_in(evidence).remedy == Remedy::sort_indices);
  accesses[1].round_step = Bytes{4};
  accesses[1].has_next_round = Share{0.98};
  CHECK(found_in(evidence).remedy == Remedy::stride_loop);
}

TEST_CASE("unused sectors are blamed on the access that fetches them", "[diagnosis]") {
  KernelEvidence evidence = copy_taking(296);
  evidence.traffic.bytes.fetched = array_size * 3;
  evidence.traffic.accesses[0].sectors_per_request = 8;
  evidence.traffic.accesses[0].of_array.fetched = array_size * 2;
  CHECK(found_in(evidence).limit == Limit::wasted_fetches);
  CHECK(found_in(evidence).blamed_line == 1U);

  AccessPattern& load = evidence.traffic.accesses[0];
  load.step[0] = Bytes{8};
  CHECK(found_in(evidence).remedy == Remedy::pack);
  load.work_items = 5;
  CHECK(found_in(evidence).remedy == Remedy::pack);
  load.step[0] = load.size;
  CHECK(found_in(evidence).remedy == Remedy::group_work);
  load.step[0].reset();  // No two neighbours took part in the sample.
  CHECK(found_in(evidence).remedy == Remedy::group_work);
}

TEST_CASE("a poor request is no fault without evidence", "[diagnosis]") {
  KernelEvidence evidence = transposing();
  SECTION("the cache hides it") {
    evidence.time = Seconds{190e-6};
  }
  SECTION("it could not take so long") {
    evidence.time = Seconds{1};
  }
  SECTION("arithmetic takes the time") {
    evidence.traffic.operations = 8.6e10;
  }
  SECTION("it goes to a small table") {
    evidence.traffic.accesses[1].of_array.touched = KiB;
  }
  SECTION("it loads the fields of a struct") {
    evidence.time = Seconds{3e-3};
    evidence.traffic.accesses[1] = access_of(RequestKind::load, 32, sector);
  }
  SECTION("the sample is thin") {
    evidence.traffic.accesses[0].is_thin = true;
  }
  SECTION("images are read too") {
    evidence.traffic.has_images = true;
  }
  SECTION("there is no ceiling") {
    evidence.ceiling.reset();
  }
  SECTION("atomics contend") {
    evidence.traffic.accesses[0].kind = RequestKind::atomic;
    evidence.traffic.accesses[0].of_array.distinct = KiB;
  }
  CHECK_FALSE(found_in(evidence).blames_an_access());
  CHECK_FALSE(found_in(evidence).most_gain);
}

TEST_CASE("a CPU is judged by the order in which it runs work-items", "[diagnosis]") {
  const DeviceInfo cpu{.kind = DeviceKind::cpu, .compute_units = ComputeUnits{16}};
  const auto looping = [&](double sectors, Bytes step, Bytes round_step) {
    KernelEvidence evidence = copy_taking(1156);
    evidence.plain_time.reset();
    AccessPattern& load = evidence.traffic.accesses[0] = access_of(RequestKind::load, sectors, step);
    load.round_step = round_step;
    load.has_next_round = Share{0.99};
    return found_in(evidence, cpu);
  };
  CHECK(looping(32, row_size, Bytes{4}).limit == Limit::unknown);
  CHECK(looping(4, Bytes{4}, row_size).remedy == Remedy::own_runs);
}

}  // namespace clsweep
