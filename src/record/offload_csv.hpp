#pragma once
// The CSV of `offload`, which docs/offload.md describes: one row a figure.

#include <span>
#include <string>
#include <vector>

#include "core/offload_study.hpp"

namespace clsweep::record {

class CsvTable;

std::string offload_csv(std::span<const offload::Finding> findings);

// The measurements, whatever the order of the rows; conclusions are drawn afresh from them. A file that lacks
// some of a study's is an InputError.
std::vector<offload::Study> read_offload_csv(CsvTable& table);

}  // namespace clsweep::record
