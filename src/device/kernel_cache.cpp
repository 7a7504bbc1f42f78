#include "device/kernel_cache.hpp"

#include <filesystem>

namespace clsweep {
namespace {

bool own_cache_serves() {
  namespace fs = std::filesystem;
  fs::path folder = os::variable("CUDA_CACHE_PATH").value_or("");
  if (folder.empty())
    folder = os::this_system().nvidia_cache.value_or("");
  if (folder.empty() || os::variable("CUDA_CACHE_DISABLE") == "1")
    return false;
  // The driver makes what is missing of it.
  folder = fs::absolute(folder);
  std::error_code unreachable;
  while (!fs::exists(folder, unreachable) && folder.has_relative_path())
    folder = folder.parent_path();
  return fs::is_directory(folder, unreachable) && os::is_writable(folder);
}

}  // namespace

StandInKernelCache::StandInKernelCache() {
  try {
    if (!own_cache_serves())
      folder_.emplace();
  } catch (const std::filesystem::filesystem_error&) {  // With nowhere to write, the run is only slower.
  }
}

os::Variables StandInKernelCache::variables() const {
  if (!folder_)
    return {};
  return {{"CUDA_CACHE_DISABLE", "0"}, {"CUDA_CACHE_PATH", folder_->path.string()}};
}

}  // namespace clsweep
