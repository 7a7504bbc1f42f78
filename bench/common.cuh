// What the CUDA peers share: the device, arrays like clsweep's, checks and timing.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

[[noreturn]] inline void fail(const char* why) {
  std::fprintf(stderr, "%s\n", why);
  std::exit(1);
}

inline void check(cudaError_t status) {
  if (status != cudaSuccess)
    fail(cudaGetErrorString(status));
}

// CUDA and OpenCL may number devices differently.
inline void use_device(const char* pci_address) {
  int device = 0;
  check(cudaDeviceGetByPCIBusId(&device, pci_address));
  check(cudaSetDevice(device));
}

// Lives as long as the process.
template <class T>
T* allocate(std::size_t count) {
  T* array = nullptr;
  check(cudaMalloc(&array, count * sizeof(T)));
  return array;
}

template <class T>
T fetch(const T* on_device) {
  T value{};
  check(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

#define EACH(i, count)                                                                  \
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < (count); \
       i += std::size_t{gridDim.x} * blockDim.x)

constexpr unsigned support_groups = 4096, support_size = 256;

enum class Values {
  random,  // Sign, six exponent bits and the mantissa are random, as in clsweep.
  signs    // 1 or -1: every partial sum is exact in float, and no element can be lost unseen.
};

__global__ void fill(float* array, std::size_t count, Values values, std::uint64_t seed) {
  EACH(i, count) {
    std::uint64_t x = (i + (seed << 40)) * 0x9E3779B97F4A7C15ULL;
    x = (x ^ (x >> 32)) * 0xD6E8FEB86659FD93ULL;
    const auto bits = static_cast<std::uint32_t>(x >> 32);
    array[i] = values == Values::signs ? (bits >> 31 ? -1.0F : 1.0F)
                                       : __uint_as_float((bits & 0x9FFFFFFF) + (95U << 23));
  }
}

inline float* filled(std::size_t count, Values values, std::uint64_t seed) {
  float* array = allocate<float>(count);
  fill<<<support_groups, support_size>>>(array, count, values, seed);
  return array;
}

template <class Term>
__global__ void add_terms(unsigned long long* total, std::size_t count, Term term) {
  long long mine = 0;
  EACH(i, count) mine += term(i);
  if (mine != 0)
    atomicAdd(total, static_cast<unsigned long long>(mine));
}

template <class Term>
long long total_of(std::size_t count, Term term) {
  static auto* const total = allocate<unsigned long long>(1);
  check(cudaMemset(total, 0, sizeof *total));
  add_terms<<<support_groups, support_size>>>(total, count, term);
  check(cudaGetLastError());
  return static_cast<long long>(fetch(total));
}

struct IsSum {
  const float *c, *a, *b;
  __device__ long long operator()(std::size_t i) const { return c[i] == a[i] + b[i] ? 1 : 0; }
};

struct WholeValue {
  const float* array;
  __device__ long long operator()(std::size_t i) const { return static_cast<long long>(array[i]); }
};

// Every bit set is a NaN, which equals nothing.
inline void spoil(float* array, std::size_t count) {
  check(cudaMemset(array, 0xFF, count * sizeof(float)));
}

// All launches are queued behind an untimed one, so that the device never waits for the host between events.
template <class Launch>
double median_seconds(std::size_t samples, Launch launch) {
  std::vector<cudaEvent_t> marks(samples + 1);
  for (cudaEvent_t& mark : marks)
    check(cudaEventCreate(&mark));
  for (const cudaEvent_t mark : marks) {
    launch();
    check(cudaEventRecord(mark));
  }
  check(cudaDeviceSynchronize());
  check(cudaGetLastError());
  std::vector<float> milliseconds(samples);
  for (std::size_t i = 0; i < samples; ++i)
    check(cudaEventElapsedTime(&milliseconds[i], marks[i], marks[i + 1]));
  for (const cudaEvent_t mark : marks)
    check(cudaEventDestroy(mark));
  std::sort(milliseconds.begin(), milliseconds.end());
  return (milliseconds[(samples - 1) / 2] + milliseconds[samples / 2]) / 2e3;
}
