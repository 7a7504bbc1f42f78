#pragma once

#include <functional>
#include <vector>

namespace clsweep::os {

// While one exists, every thread that the process had when it was made, a CPU driver's too, runs on one core.
class OnOneCore {
 public:
  OnOneCore();
  OnOneCore(const OnOneCore&) = delete;
  OnOneCore& operator=(const OnOneCore&) = delete;
  ~OnOneCore();

 private:
  std::vector<std::function<void()>> releases_;
};

}  // namespace clsweep::os
