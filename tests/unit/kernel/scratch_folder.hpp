#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <span>
#include <string>

#include "support/catch.hpp"

namespace clsweep {

// For the files that a descriptor names, and for other tools' input.
class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directory(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  [[nodiscard]] std::string operator/(const std::string& name) const { return (path_ / name).string(); }

  void write(const std::string& name, const std::string& text) const { std::ofstream{path_ / name} << text; }
  void write(const std::string& name, std::span<const std::uint32_t> words) const {
    std::ofstream{path_ / name, std::ios::binary}.write(reinterpret_cast<const char*>(words.data()),
                                                        static_cast<std::streamsize>(words.size_bytes()));
  }

  // What a command prints here. It must succeed.
  [[nodiscard]] std::string output_of(const std::string& command) const {
    const int status = std::system(("cd '" + path_.string() + "' && (" + command + ") > log 2>&1").c_str());
    std::ifstream log{path_ / "log"};
    std::string output{std::istreambuf_iterator{log}, {}};
    INFO(command << "\n" << output.substr(0, 3000));
    CHECK(status == 0);
    return output;
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("clsweep-test-" + std::to_string(std::random_device{}()));
};

// A missing tool fails the test only if CLSWEEP_TEST_ALL asks for them all.
inline bool has_tool(const std::string& name) {
  const bool is_installed = std::system(("command -v " + name + " > /dev/null").c_str()) == 0;
  if (!is_installed)
    WARN(name << " is not installed");
  CHECK((is_installed || std::getenv("CLSWEEP_TEST_ALL") == nullptr));
  return is_installed;
}

}  // namespace clsweep
