#include "intercept/kernels.hpp"

namespace clsweep::preload {
namespace {

Function function_on(cl_device_id device, const std::string& name, const Build& build) {
  Json identity{{"kernel", name}, {"source", build.hash}};
  identity.update(identity_of(device));
  return {name, &build, device,
          info<cl_device_id>(REAL(clGetDeviceInfo), CL_DEVICE_PARENT_DEVICE, device) != nullptr,
          std::move(identity)};
}

}  // namespace

Json identity_of(cl_device_id device) {
  const auto text = [&](cl_device_info what) { return info_text(REAL(clGetDeviceInfo), what, device); };
  auto* platform = info<cl_platform_id>(REAL(clGetDeviceInfo), CL_DEVICE_PLATFORM, device);
  const bool has_board =
      text(CL_DEVICE_EXTENSIONS).find("cl_amd_device_attribute_query") != std::string::npos;
  return {{"device", text(CL_DEVICE_NAME)},
          {"board", has_board ? text(CL_DEVICE_BOARD_NAME_AMD) : ""},
          {"platform", info_text(REAL(clGetPlatformInfo), CL_PLATFORM_NAME, platform)},
          {"driver", text(CL_DRIVER_VERSION)}};
}

Json described(const Function& function, const Range& range) {
  Json description = function.identity;
  description["global"] = range.global;
  description["local"] = range.local;
  return description;
}

std::span<const cl_kernel> kernels_made(const Call<clCreateKernelsInProgram>& call) {
  const auto& [program, room, kernels, count] = call.arguments;
  if (!call.succeeded || kernels == nullptr)
    return {};
  cl_uint made = 0;
  REAL(clCreateKernelsInProgram)(program, 0, nullptr, &made);
  return {kernels, count != nullptr ? *count : std::min(room, made)};
}

void Kernels::before(Launch& launch) {
  cl_device_id device = device_of(launch.queue);
  if (const std::lock_guard lock{mutex_}; (launch.function = objects_[launch.kernel][device]) != nullptr)
    return;
  const std::string name = info_text(REAL(clGetKernelInfo), CL_KERNEL_FUNCTION_NAME, launch.kernel);
  if (name.empty() || device == nullptr)
    return;
  const Build& build =
      programs_.build_of(info<cl_program>(REAL(clGetKernelInfo), CL_KERNEL_PROGRAM, launch.kernel), device);
  std::unique_lock lock{mutex_};
  auto found = functions_.find({name, &build, device});
  if (found == functions_.end()) {
    lock.unlock();
    Function function = function_on(device, name, build);
    lock.lock();
    found = functions_.try_emplace({name, &build, device}, std::move(function)).first;
  }
  launch.function = objects_[launch.kernel][device] = &found->second;
}

}  // namespace clsweep::preload
