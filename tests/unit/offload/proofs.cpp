// Devices that lose data or skip their work, and the checks that must notice.

#include <cstring>

#include "studies/offload/measuring.hpp"
#include "support/catch.hpp"

namespace clsweep::offload {
namespace {

enum class WorkFlaw { none, skipped_call, lost_download, wrong_change };

// A second copy of the host's code stands for the device.
class ImitatedWork final : public DeviceWork {
 public:
  ImitatedWork(Workload workload, Dims dims, WorkFlaw flaw, int& calls)
      : work_(make_work(workload, dims)), flaw_(flaw), calls_(calls) {}

  void touch() override {}
  void upload(std::size_t index, std::span<const std::byte> data) override {
    std::memcpy(work_->array(index).data(), data.data(), data.size());
  }
  void download_result(std::span<std::byte> data) override {
    if (flaw_ != WorkFlaw::lost_download)
      std::memcpy(data.data(), work_->array(0).data(), data.size());
  }
  float call(Scheme) override {
    if (++calls_ == 2 && flaw_ == WorkFlaw::skipped_call)
      return 0;
    return work_->call(Cores::one) / (flaw_ == WorkFlaw::wrong_change ? 2.0F : 1.0F);
  }
  void launch_empty() override {}
  void first_pass() override {}
  void reduction_step(ReductionStep) override {}

 private:
  std::unique_ptr<HostWork> work_;
  WorkFlaw flaw_;
  int& calls_;
};

struct Tally {
  int trips = 0;
  int calls = 0;
};

class ImitatedSession final : public Session {
 public:
  ImitatedSession(WorkFlaw flaw, Tally& tally) : flaw_(flaw), tally_(tally) {}

  void build(Workload workload, BuildCache) override { workload_ = workload; }
  std::unique_ptr<DeviceWork> allocate(Dims dims) override {
    ++tally_.trips;
    return std::make_unique<ImitatedWork>(workload_, dims, flaw_, tally_.calls);
  }
  std::unique_ptr<Link> link(HostMemory, Bytes) override { return nullptr; }

 private:
  WorkFlaw flaw_;
  Tally& tally_;
  Workload workload_{};
};

Tally run_imitated(Workload workload, Way way, WorkFlaw flaw) {
  const Job job{workload, scaled(workload, {}, 200), Repeats{3}, way};
  Tally tally;
  const PhaseTimes phases = run_job(job, *make_work(workload, job.dims),
                                    [&] { return std::make_unique<ImitatedSession>(flaw, tally); });
  CHECK((total(phases) == phases[Phase::kernel]) == (way == Way::resident));
  return tally;
}

}  // namespace

TEST_CASE("a real run makes the trips and calls of its way of working") {
  const Workload workload = GENERATE(from_range(values_of<Workload>()));
  const Way way = GENERATE(from_range(values_of<Way>()));
  const Tally tally = run_imitated(workload, way, WorkFlaw::none);
  CHECK(tally.trips == (way == Way::every_call ? 3 : 1));
  CHECK(tally.calls == 3);
}

TEST_CASE("a real run with a wrong result has no figure") {
  for (const Workload workload : values_of<Workload>())
    CHECK_THROWS_AS(run_imitated(workload, Way::once, WorkFlaw::lost_download), Mismatch);
  CHECK_THROWS_AS(run_imitated(Workload::rank1, Way::once, WorkFlaw::skipped_call), Mismatch);
  CHECK_THROWS_AS(run_imitated(Workload::jacobi, Way::every_call, WorkFlaw::skipped_call), Mismatch);
  CHECK_THROWS_WITH(run_imitated(Workload::jacobi, Way::once, WorkFlaw::wrong_change),
                    mentions("largest change"));
}

}  // namespace clsweep::offload
