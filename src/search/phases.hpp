#pragma once
// The phases of a search that choose launches to try. Deadlines are on the clock of the goal.

#include "search/climber.hpp"

namespace clsweep {

// Afterwards the climber's best rated launches are the candidates.
void climb_to_fastest(Climber& climber, Finish finish, Seconds deadline);

// The deeper variant and group size that move most with as many groups as `from`, if any works.
std::optional<Point> best_deeper(Climber& climber, const Point& from);

// The fewest groups of this variant and size that reach the target, if any count up to that of `most` does.
std::optional<Point> fewest_groups(Climber& climber, const Point& most, Gbps target);

// The launch with the fewest groups that reaches the target.
Point find_leanest(Climber& climber, const Point& fastest, Gbps target, Seconds deadline);

// More groups, but smaller and deeper, can need fewer work-items than the fewest groups do. Such launches get
// rows, and do not win.
void try_fewer_work_items(Climber& climber, const Point& leanest, Gbps target);

}  // namespace clsweep
