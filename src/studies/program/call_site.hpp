#pragma once
// From an address in a program to the place in its source.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace clsweep::capture {

struct CallSite {
  std::string function;
  std::string file;  // The object's name, if no line is known.
  std::optional<std::uint64_t> line;
};

// As far as the object has symbols, and binutils are installed.
CallSite call_site(const std::filesystem::path& object, std::uint64_t return_address);

}  // namespace clsweep::capture
