#pragma once

// The options that sweep, profile and tune share.

#include "measure/sampler.hpp"
#include "run/runner.hpp"
#include "search/grid.hpp"

namespace clsweep {

Options sweep_options();

struct SweepOptions {
  Request request;
  Settings settings;
  std::optional<Gbps> pin_bandwidth;
  RunOptions run;
};

// Touches no device.
SweepOptions read_sweep_options(const Arguments& arguments);

// Completes a user's kernel from its declaration, as the device's compiler reads it, and fits the request to
// it.
void declare_user_kernel(Request& request, const DeviceInfo& device);

// Not even --force replaces the kernel, its descriptor, its data or the configuration.
void refuse_input_as_output(const Arguments& arguments, const Request& request,
                            const std::filesystem::path& output);

}  // namespace clsweep
