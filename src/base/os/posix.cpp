#include "base/os/os.hpp"

#include <dlfcn.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace clsweep::os {

std::string host_name() {
  std::array<char, 256> buffer{};
  gethostname(buffer.data(), buffer.size() - 1);
  return buffer.data();
}

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>{value} : std::nullopt;
}

std::optional<std::size_t> terminal_columns(Stream stream) {
  winsize size{};
  if (ioctl(stream == Stream::output ? STDOUT_FILENO : STDERR_FILENO, TIOCGWINSZ, &size) != 0)
    return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::optional<Library> Library::load(const char* name) {
  void* handle = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  return handle != nullptr ? std::optional{Library{handle}} : std::nullopt;
}

void* Library::symbol(const char* name) const {
  return dlsym(handle_, name);
}

}  // namespace clsweep::os
