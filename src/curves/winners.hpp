#pragma once

// What `tune` found, from its rows flagged `fastest` and `leanest`.

#include <span>

#include "point/row.hpp"

namespace clsweep {

std::string winners_text(std::span<const Row> rows, Share threshold);
std::string winners_json(std::span<const Row> rows, Share threshold);

}  // namespace clsweep
