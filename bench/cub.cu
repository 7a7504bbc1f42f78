// cub PCI_ADDRESS ARRAY_BYTES SAMPLES
// Prints, as JSON, the GB/s of CUB's float addition and of its sum (both passes).

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/std/functional>
#include <cuda/std/tuple>

#include "common.cuh"

int main(int argc, char** argv) {
  if (argc != 4)
    fail("usage: cub PCI_ADDRESS ARRAY_BYTES SAMPLES");
  use_device(argv[1]);
  const std::size_t count = std::strtoull(argv[2], nullptr, 10) / sizeof(float);
  const std::size_t samples = std::strtoull(argv[3], nullptr, 10);
  if (count == 0 || count > INT32_MAX || samples == 0)
    fail("give an array of under 8 GiB and at least one sample");
  const auto items = static_cast<int>(count);  // CUB is fastest with 32-bit offsets.

  const float* a = filled(count, Values::random, 1);
  const float* b = filled(count, Values::random, 2);
  float* c = allocate<float>(count);
  const auto add = [&] {
    check(cub::DeviceTransform::Transform(cuda::std::make_tuple(a, b), c, items, cuda::std::plus<>{}));
  };
  spoil(c, count);
  median_seconds(samples, add);  // Lets the clocks rise.
  const double add_seconds = median_seconds(samples, add);
  if (total_of(count, IsSum{c, a, b}) != items)
    fail("CUB's addition is wrong");

  float* result = allocate<float>(1);
  std::size_t scratch_bytes = 0;
  check(cub::DeviceReduce::Sum(nullptr, scratch_bytes, a, result, items));
  char* scratch = allocate<char>(scratch_bytes);
  const auto sum = [&](const float* input) {
    check(cub::DeviceReduce::Sum(scratch, scratch_bytes, input, result, items));
  };
  fill<<<support_groups, support_size>>>(c, count, Values::signs, 3);
  spoil(result, 1);
  sum(c);
  if (fetch(result) != static_cast<float>(total_of(count, WholeValue{c})))
    fail("CUB's sum is wrong");
  const double sum_seconds = median_seconds(samples, [&] { sum(a); });

  const double gigabytes = static_cast<double>(count * sizeof(float)) / 1e9;
  std::printf("{\"add\": %.2f, \"sum\": %.2f}\n", 3 * gigabytes / add_seconds, gigabytes / sum_seconds);
}
