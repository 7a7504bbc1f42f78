#pragma once
// What `tune` found, from its rows flagged `fastest` and `leanest`.

#include <string>
#include <vector>

#include "core/row.hpp"

namespace clsweep::present {

std::string winners_text(const std::vector<Row>& rows, Share threshold);
std::string winners_json(const std::vector<Row>& rows, Share threshold);

}  // namespace clsweep::present
