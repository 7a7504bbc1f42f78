#pragma once

#include <string>
#include <string_view>

#include "render/table.hpp"

namespace clsweep {

// Text that renders as itself, on one line: no emphasis, link, mention, element or cell border.
std::string markdown_text(std::string_view text);

std::string markdown_table(const Table& table);

}  // namespace clsweep
