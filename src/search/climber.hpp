#pragma once
// Hill climbing over launches. Each is measured when it is first asked for, and gets a row.

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "search/search_space.hpp"
#include "search/tune.hpp"

namespace clsweep {

// More than the best of many samples gains on a quiet device.
inline constexpr Share beyond_luck{0.02};

class Climber {
 public:
  using Moves = std::function<std::vector<Point>(const Point&)>;

  // It starts from what `result` has tried, and adds to that.
  Climber(Sampler& sampler, const SearchSpace& space, const TuneGoal& goal, const Journal& journal,
          SearchResult& result)
      : sampler_(sampler), space_(space), goal_(goal), journal_(journal), result_(result) {}

  [[nodiscard]] const SearchSpace& space() const { return space_; }
  [[nodiscard]] const DeviceInfo& device() const { return sampler_.info(); }
  [[nodiscard]] const std::map<Point, TriedLaunch>& tried() const { return result_.tried; }

  // From now on a move must gain that much, and none is tried once the goal's clock has passed `deadline`.
  void begin_phase(Seconds deadline, Share worthwhile_gain);
  [[nodiscard]] bool out_of_time() const { return goal_.elapsed() > deadline_; }

  void record(const Measurement& measurement);
  // Zero for a launch that does not work.
  Gbps rate(const Point& point);
  // Of the launches that work, the best first.
  [[nodiscard]] std::vector<Point> best_rated(std::size_t most) const;

  // Has their variants built while others are measured.
  void build_ahead(std::vector<Point> points);

  Point best_of(Point best, const std::vector<Point>& challengers);
  // Takes the best of the cheap moves while there is one, then the first costly move that gains, and so on.
  Point climb(Point best, const Moves& cheap, const Moves& costly);

 private:
  [[nodiscard]] bool is_too_large(const Point& point) const;
  Share gain_to_beat(const Point& holder);
  [[nodiscard]] bool leads_beyond_luck(const Point& challenger, const Point& holder) const;
  bool beats(const Point& challenger, const Point& holder);

  Sampler& sampler_;
  const SearchSpace& space_;
  const TuneGoal& goal_;
  const Journal& journal_;
  SearchResult& result_;
  Seconds deadline_{};
  Share worthwhile_gain_;
  std::set<Point> have_challenged_;
  // Drivers understate how large a kernel's groups may be, so only a refusal tells. It gets no row.
  std::map<Variant, GroupSize> too_large_;
};

inline Gbps rate_of(const TriedLaunch& launch) {
  return launch.latest.score().value_or(Gbps{0});
}

}  // namespace clsweep
