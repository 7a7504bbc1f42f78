#pragma once
// JSON as it is printed or saved.

#include <nlohmann/json.hpp>
#include <string>

namespace clsweep {

enum class JsonLayout { one_line = -1, narrow = 1, indented = 2 };  // As spaces for each level.

// Bytes that are not UTF-8, as a driver or a file may hold, are replaced.
inline std::string json_text(const nlohmann::ordered_json& json, JsonLayout layout = JsonLayout::indented) {
  return json.dump(static_cast<int>(layout), ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace clsweep
