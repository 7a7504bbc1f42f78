#pragma once
// Many devices of a few models, each held against the others of its model.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/curve/series.hpp"

namespace clsweep {

enum class Problem { slow, wrong, failed, unfinished };
constexpr auto names_of(Problem) {
  return std::to_array<std::string_view>({"slow", "wrong", "failed", "unfinished"});
}

// A device on the work where it does worst, over the launches that saturate its model.
struct WorstWork {
  WorkKey work;
  Share of_median;  // 0.92 is 8% below the median device.
  Gbps bandwidth;   // Its peak on that work.
};

// Whether its speed was held against that of others, on all that they have.
enum class Judgement { judged, alone_of_its_model, incomparable };
constexpr auto names_of(Judgement) {
  return std::to_array<std::string_view>({"judged", "alone_of_its_model", "incomparable"});
}

struct Member {
  DeviceKey source;
  std::optional<Gbps> peak;        // Nothing without an ok row.
  std::optional<WorstWork> worst;  // Nothing if no other device of the model ran the same launches.
  Judgement judgement = Judgement::incomparable;
  std::optional<Share> share_of_pin;  // Of its best figure from memory.
  bool throttled = false;             // At most of its points.
  std::string driver;
  std::size_t wrong_points = 0;
  std::size_t failed_points = 0;
  std::vector<Problem> problems;
  std::vector<WorkKey> unjudged;  // Work that others of the model have, on which it could not be judged.
  bool suspect_driver = false;    // It is slow, and its driver is not the model's usual one.

  [[nodiscard]] bool is_slow() const { return std::ranges::count(problems, Problem::slow) > 0; }
};

// Of the members' peaks.
struct Spread {
  Gbps lowest;
  Gbps median;
  Gbps highest;
  Share deviation;  // A standard deviation over the median, estimated so that outliers do not move it.
};

struct Model {
  std::string name;
  std::vector<Member> members;  // By host, then device id.
  std::optional<Spread> spread;
  std::optional<Share> share_of_pin;  // The median member's.
  std::string usual_driver;
  bool suspect_median = false;  // It is far below the fastest member, so most of them may be slow.
  bool too_scattered = false;   // Chance alone can make a member look slow.
};

struct Fleet {
  Share tolerance;
  std::vector<Model> models;  // By name.
  std::size_t devices = 0;
  ByName<Judgement, std::size_t> by_judgement;
};

// `unfinished` are the devices of runs that did not finish; they need have no rows.
Fleet survey_fleet(std::span<const Row> rows, std::span<const DeviceKey> unfinished, Share tolerance);

// Those with a problem.
std::vector<Member> troubled_members(const Fleet& fleet);

}  // namespace clsweep
