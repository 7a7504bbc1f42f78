// Only capturing calls these, and it is refused where System::can_preload is false.

#include <stdexcept>

#include "base/os/background.hpp"
#include "base/os/os.hpp"

namespace clsweep::os {
namespace {

[[noreturn]] void only_on_linux() {
  throw std::logic_error("a program was about to be captured on Windows");
}

}  // namespace

ChildEnd run_attached(const std::vector<std::string>&, const Variables&) {
  only_on_linux();
}

void keep_new_files_private() {
  only_on_linux();
}

std::jthread thread_without_signals(std::function<void(const std::stop_token&)>) {
  only_on_linux();
}

bool has_ended(unsigned) {
  only_on_linux();
}

}  // namespace clsweep::os
