#pragma once
// The options that sweep, profile and tune share.

#include <map>
#include <string>

#include "cli/command.hpp"
#include "measure/sampler.hpp"
#include "plan/grid.hpp"
#include "record/run_file.hpp"

namespace clsweep::cli {

void add_sweep_options(Options& options);
void add_resume_option(Options& options);

enum class Schedule { one_by_one, concurrent };

struct SweepOptions {
  plan::Request request;
  measure::Settings settings;
  std::optional<Gbps> pin_bandwidth;
  Seconds timeout;
  Schedule schedule;
  Privacy privacy;
  record::Opening opening;
};

// Touches no device.
SweepOptions read_sweep_options(const Arguments& arguments);

// Not even --force replaces the kernel, its descriptor or the configuration.
void refuse_input_as_output(const Arguments& arguments, const std::filesystem::path& output);

// The options that decide what the rows hold, in one spelling: a run resumes only under the same ones.
std::map<std::string, std::string> deciding_options(const SweepOptions& options);

}  // namespace clsweep::cli
