#pragma once
// Results go to standard output; progress, notices and warnings to standard error.

#include <string_view>

#include "base/units.hpp"

namespace clsweep {

void print(std::string_view results);

// Each writes one message. Control characters other than line ends are made harmless.
void notice(std::string_view message);
void warn(std::string_view message);
void print_error(std::string_view message);

// True if standard output is a terminal and NO_COLOR is not set.
bool colour_wanted();

// A bar with the time left, shown only on a terminal and erased at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(Share done, std::string_view label);

 private:
  Stopwatch clock_;
  Seconds last_shown_{-1};
};

}  // namespace clsweep
