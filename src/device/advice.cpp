#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "base/os/os.hpp"
#include "base/text.hpp"
#include "device/discovery.hpp"

namespace clsweep {
namespace {

constexpr const char* nvidia_library = "libnvidia-opencl.so.1";
constexpr const char* system_icd_folder = "/etc/OpenCL/vendors";

std::optional<std::filesystem::path> icd_file(const std::filesystem::path& folder,
                                              std::string_view of_library = "libnvidia-opencl") {
  std::error_code no_such_folder;
  for (const auto& entry : std::filesystem::directory_iterator{folder, no_such_folder}) {
    std::string library;
    if (entry.path().extension() == ".icd" && std::getline(std::ifstream{entry.path()}, library) &&
        library.find(of_library) != std::string::npos)
      return entry.path();
  }
  return std::nullopt;
}

}  // namespace

std::string advice_for_no_device() {
  std::string advice =
      "install your device's OpenCL driver; on Debian and Ubuntu: nvidia-opencl-icd or libnvidia-compute-* "
      "(NVIDIA), mesa-opencl-icd or AMD's own ROCm (AMD), intel-opencl-icd (Intel), or pocl-opencl-icd for "
      "the CPU";
  if (const auto vendors = os::variable("OCL_ICD_VENDORS"))
    advice += fmt::format("; or unset OCL_ICD_VENDORS, which limits the search to {}", printable(*vendors));
  return advice;
}

std::string advice_for_empty_platform(std::string_view platform) {
  const std::string name = lower_case(platform);
  std::string_view fix = "if you have its hardware, check that the kernel driver is loaded";
  if (name == "rusticl")
    fix = "it offers only those that RUSTICL_ENABLE names, such as radeonsi, iris or llvmpipe";
  else if (name.starts_with("nvidia"))
    fix = "check nvidia-smi and CUDA_VISIBLE_DEVICES";
  else if (name.starts_with("amd"))
    fix = "if you have an AMD GPU, you need access to /dev/kfd and /dev/dri (the 'render' group)";
  else if (name.starts_with("intel") || name == "clover")
    fix = "if you have its GPU, you need access to /dev/dri (the 'render' group)";
  return fmt::format("platform '{}' has no devices; {}", platform, fix);
}

std::optional<std::string> advice_for_unread_folder() {
  const auto vendors = os::variable("OCL_ICD_VENDORS");
  if (!vendors || vendors->ends_with('/') || !icd_file(*vendors, ""))
    return std::nullopt;
  return fmt::format(
      "CUDA's OpenCL loader reads a folder only if its name ends in a slash: export OCL_ICD_VENDORS={}",
      shell_word(*vendors + "/"));
}

std::optional<std::string> advice_for_unlisted_nvidia() {
  if (!os::Library::load(nvidia_library))
    return std::nullopt;
  const auto vendors = os::variable("OCL_ICD_VENDORS");
  const auto system_file = icd_file(system_icd_folder);
  const bool named = vendors ? *vendors == nvidia_library || icd_file(*vendors) ||
                                   (system_file && system_file->filename() == *vendors)
                             : system_file.has_value();
  if (named)
    return "NVIDIA's OpenCL library is installed and registered, but offers no GPU; check nvidia-smi and "
           "CUDA_VISIBLE_DEVICES, and start a container with --gpus all";
  if (system_file)
    return fmt::format(
        "OCL_ICD_VENDORS hides NVIDIA's OpenCL library, which {} names; unset it to see the GPU",
        system_file->string());
  return fmt::format(
      "NVIDIA's OpenCL library is installed, but no ICD file names it, so its GPUs are hidden. Set one of:\n"
      "  export OCL_ICD_FILENAMES={0}   # with CUDA's or Khronos's loader\n"
      "  export OCL_ICD_VENDORS={0}     # with ocl-icd, the loader of Debian and Ubuntu\n"
      "or, as root and for good: mkdir -p {1} && echo {0} > {1}/nvidia.icd",
      nvidia_library, system_icd_folder);
}

}  // namespace clsweep
