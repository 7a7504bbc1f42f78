// plain PCI_ADDRESS ARRAY_BYTES SAMPLES
// clsweep's plain float kernels in CUDA, on a moving window. For each input line
// "add|sum WORKGROUPS WORKGROUP_SIZE ELEMENTS" it prints the median seconds of a launch, or "wrong".

#include <iostream>
#include <string>

#include "common.cuh"

__global__ void add(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b,
                    std::size_t count) {
#pragma unroll 1
  EACH(i, count) c[i] = a[i] + b[i];
}

// The first pass, with the two-step reduction of cl/reduce.cl.
__global__ void sum(const float* __restrict__ a, float* __restrict__ partials, std::size_t count) {
  extern __shared__ float scratch[];
  float mine = 0;
#pragma unroll 1
  EACH(i, count) mine += a[i];
  const unsigned item = threadIdx.x, size = blockDim.x, columns = size > 256 ? 32 : 16;
  scratch[item] = mine;
  __syncthreads();
  if (item < columns) {
    for (unsigned other = item + columns; other < size; other += columns)
      mine += scratch[other];
    scratch[item] = mine;
  }
  __syncthreads();
  if (item == 0) {
    for (unsigned other = 1; other < min(columns, size); ++other)
      mine += scratch[other];
    partials[blockIdx.x] = mine;
  }
}

int main(int argc, char** argv) {
  if (argc != 4)
    fail("usage: plain PCI_ADDRESS ARRAY_BYTES SAMPLES");
  use_device(argv[1]);
  const std::size_t length = std::strtoull(argv[2], nullptr, 10) / sizeof(float);
  const std::size_t samples = std::strtoull(argv[3], nullptr, 10);
  if (length == 0 || samples == 0)
    fail("give an array and at least one sample");
  const float* a = filled(length, Values::random, 1);
  const float* b = filled(length, Values::random, 2);
  const float* signs = filled(length, Values::signs, 3);
  float* c = allocate<float>(length);
  median_seconds(50,
                 [&] { add<<<support_groups, support_size>>>(c, a, b, length); });  // Lets the clocks rise.

  std::string kernel;
  unsigned groups = 0, size = 0;
  std::size_t count = 0, cursor = 0;
  const auto next_window = [&] {
    constexpr std::size_t alignment = 1024;
    const std::size_t first = cursor + count <= length ? cursor : 0;
    cursor = (first + count + alignment - 1) / alignment * alignment;
    return first;
  };
  while (std::cin >> kernel >> groups >> size >> count) {
    if (count > length || groups > length)
      fail("a launch exceeds the array");
    const auto launch = [&](const float* input, std::size_t first) {
      if (kernel == "add")
        add<<<groups, size>>>(c + first, input + first, b + first, count);
      else
        sum<<<groups, size, size * sizeof(float)>>>(input + first, c, count);
    };
    const std::size_t first = next_window();
    bool right = false;
    if (kernel == "add") {
      spoil(c + first, count);
      launch(a, first);
      right = total_of(count, IsSum{c + first, a + first, b + first}) == static_cast<long long>(count);
    } else {
      spoil(c, groups);
      launch(signs, first);
      right = total_of(groups, WholeValue{c}) == total_of(count, WholeValue{signs + first});
    }
    if (right)
      std::printf("%.9g\n", median_seconds(samples, [&] { launch(a, next_window()); }));
    else
      std::puts("wrong");
  }
}
