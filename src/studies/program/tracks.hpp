#pragma once
// The threads and queues of trace.json, cut into the slices of timeline.csv so that any run fits one picture.

#include <string>
#include <string_view>
#include <vector>

#include "studies/program/time_rows.hpp"

namespace clsweep::capture {

struct Track {
  std::string name;
  std::vector<SliceRow> slices;
  Seconds busy{};
};

// By process, the threads before the queues. Throws Json::exception unless the text is a trace.
std::vector<Track> tracks_in(std::string_view trace, Seconds wall);

}  // namespace clsweep::capture
