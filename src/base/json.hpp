#pragma once
// JSON as it is printed or saved.

#include <string>

#include <nlohmann/json.hpp>

namespace clsweep {

using Json = nlohmann::ordered_json;

enum class JsonLayout { one_line = -1, narrow = 1, indented = 2 };  // As spaces for each level.

// Bytes that are not UTF-8, as a driver or a file may hold, are replaced.
inline std::string json_text(const Json& json, JsonLayout layout = JsonLayout::indented) {
  return json.dump(static_cast<int>(layout), ' ', false, Json::error_handler_t::replace);
}

}  // namespace clsweep
