#pragma once
// What a program object was made from, as it was at that moment: files and the working folder may change.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "intercept/spool.hpp"

namespace clsweep::preload {

enum class Provenance { source, earlier_binary, intermediate_language, unknown };

struct Build {
  Provenance provenance = Provenance::source;
  std::size_t hash = 0;  // Processes agree on it.
  capture::spool::Sources sources;
};

// By the names that clCompileProgram gives them.
using HeadersInMemory = std::map<std::string, std::string>;

// Reads the headers that it names.
Build compiled(const std::string& source, std::string_view options, const HeadersInMemory& headers);
Build linked(const std::vector<const Build*>& parts, std::string_view options);

// Folders store it, so it must not change with the C++ library, as std::hash may.
std::size_t hash_of(std::string_view text);
std::size_t mixed(std::size_t hash, std::size_t part);

}  // namespace clsweep::preload
