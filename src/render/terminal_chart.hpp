#pragma once

#include <cstddef>
#include <string>

#include "render/figure.hpp"

namespace clsweep {

enum class Ink { plain, coloured };

// The chart in ASCII, for a remote shell. No line is longer than `columns`, which is raised to 40 if less.
// Each curve has a character of its own, so colour is only an aid. Marks are "@" and doubtful samples "?".
std::string terminal_chart(const Chart& chart, std::size_t columns, Ink colouring);

}  // namespace clsweep
