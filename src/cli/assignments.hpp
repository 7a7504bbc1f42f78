#pragma once
// Works out what each chosen device is to measure and where its rows go, and refuses what cannot be done,
// before anything is measured or written.

#include <filesystem>

#include "cli/sweep_options.hpp"
#include "plan/array_size.hpp"

namespace clsweep::cli {

// The devices that share one CSV.
struct Assignment {
  std::optional<std::filesystem::path> csv;
  std::vector<record::DevicePlan> plans;
};

// `output` may hold %h, %d and %r.
std::vector<Assignment> assign_devices(const Arguments& arguments, const SweepOptions& options,
                                       const std::optional<std::string>& output, plan::Purpose purpose);

// Says which CSV files were written.
void announce_files(const std::vector<Assignment>& assignments);

// The request with the plan's array sizes.
plan::Request request_for(const SweepOptions& options, const record::DevicePlan& plan);

}  // namespace clsweep::cli
