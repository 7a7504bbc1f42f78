#pragma once
// A program's kernels and the advice on them, for the terminal, JSON, a figure and the report.

#include "render/html.hpp"
#include "studies/program/row.hpp"

namespace clsweep::capture {

std::string capture_text(std::span<const KernelRow> rows);
Json capture_json(std::span<const KernelRow> rows);
Figure capture_figure(std::span<const KernelRow> rows);
Section capture_section(std::span<const KernelRow> rows);

}  // namespace clsweep::capture
