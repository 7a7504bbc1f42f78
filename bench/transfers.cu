// cudaMemcpy between pinned host memory and the device, to hold beside the pinned transfers of
// `clsweep offload --json`: the same sizes, the same clock and the same keys.
//
//   nvcc -O2 -o transfers bench/transfers.cu && ./transfers

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace {

void require(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  std::fprintf(stderr, "transfers: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

double median_seconds(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  std::vector<double> samples(31);
  for (double& sample : samples) {
    const auto start = std::chrono::steady_clock::now();
    require(cudaMemcpy(to, from, bytes, kind));
    require(cudaDeviceSynchronize());
    sample = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

}  // namespace

int main() {
  constexpr std::size_t largest = std::size_t{256} << 20;
  unsigned* host = nullptr;
  unsigned* device = nullptr;
  require(cudaMallocHost(&host, largest));
  require(cudaMalloc(&device, largest));
  std::generate_n(host, largest / sizeof *host, std::mt19937{});

  const char* separator = "{\"transfers\": [";
  for (std::size_t bytes = 4096; bytes <= largest; bytes *= 4) {
    for (const bool upload : {true, false}) {
      const double seconds = upload ? median_seconds(device, host, bytes, cudaMemcpyHostToDevice)
                                    : median_seconds(host, device, bytes, cudaMemcpyDeviceToHost);
      std::printf(
          "%s\n  {\"memory\": \"pinned\", \"direction\": \"%s\", \"bytes\": %zu, \"seconds\": %.6g, "
          "\"gbps\": %.5g}",
          separator, upload ? "upload" : "download", bytes, seconds, bytes / seconds / 1e9);
      separator = ",";
    }
  }
  std::puts("\n]}");
}
