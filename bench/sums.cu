// sums PCI_ADDRESS SAMPLES ELEMENTS...
// Prints, for each length, the seconds of one of CUB's float sums in a row of calls. It is timed as clsweep's
// are: by the host's clock, each call on the next part of an array of at least 4 GiB, with the result left on
// the device.

#include <chrono>
#include <cmath>
#include <cub/device/device_reduce.cuh>

#include "common.cuh"

int main(int argc, char** argv) {
  if (argc < 4)
    fail("usage: sums PCI_ADDRESS SAMPLES ELEMENTS...");
  use_device(argv[1]);
  const std::size_t samples = std::strtoull(argv[2], nullptr, 10);
  std::vector<std::size_t> lengths;
  for (int i = 3; i < argc; ++i)
    lengths.push_back(std::strtoull(argv[i], nullptr, 10));
  const auto [shortest, longest] = std::minmax_element(lengths.begin(), lengths.end());
  if (*shortest == 0 || *longest > INT32_MAX || samples == 0)
    fail("give lengths from 1 to under 2^31, and at least one sample");
  constexpr std::size_t least_ring = std::size_t{1} << 30;
  float* data = filled(std::max(least_ring, *longest), Values::random, 1);
  float* result = allocate<float>(1);

  for (const std::size_t count : lengths) {
    const auto items = static_cast<int>(count);  // CUB is fastest with 32-bit offsets.
    std::size_t scratch_bytes = 0;
    check(cub::DeviceReduce::Sum(nullptr, scratch_bytes, data, result, items));
    char* scratch = allocate<char>(scratch_bytes);
    std::size_t front = 0;
    const auto time_of_one = [&](std::size_t calls) {
      const auto start = std::chrono::steady_clock::now();
      for (std::size_t call = 0; call < calls; ++call) {
        if (front + count > std::max(least_ring, count))
          front = 0;
        check(cub::DeviceReduce::Sum(scratch, scratch_bytes, data + front, result, items));
        front += (count + 1023) / 1024 * 1024;
      }
      check(cudaDeviceSynchronize());
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
    };
    for (double warm = 0; warm < 0.05;)  // Lets the clocks rise.
      warm += time_of_one(8) * 8;
    const auto calls = static_cast<std::size_t>(std::ceil(2e-3 / time_of_one(32)));
    std::vector<double> seconds(samples);
    for (double& sample : seconds)
      sample = time_of_one(calls);
    std::sort(seconds.begin(), seconds.end());

    fill<<<support_groups, support_size>>>(data, count, Values::signs, 3);
    spoil(result, 1);
    front = 0;
    time_of_one(1);
    if (fetch(result) != static_cast<float>(total_of(count, WholeValue{data})))
      fail("CUB's sum is wrong");
    fill<<<support_groups, support_size>>>(data, count, Values::random, 1);
    std::printf("%.6g\n", (seconds[(samples - 1) / 2] + seconds[samples / 2]) / 2);
  }
}
