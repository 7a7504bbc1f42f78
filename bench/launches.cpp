// launches COUNT ROUNDS wait|queue launches a kernel that loops so often, on the default OpenCL device, and
// prints the seconds that the launches took and its peak memory in kB. With `queue` it waits once in 100.

#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <string>

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

int main(int argc, char** argv) {
  if (argc != 4)
    return 2;
  const cl::Program program{
      "kernel void spin(global float* x, uint rounds) {"
      "  float value = *x;"
      "  for (uint i = 0; i < rounds; ++i) value = value * 0.5f + 1;"
      "  *x = value; }",
      true};
  cl::Kernel kernel{program, "spin"};
  const cl::Buffer buffer{CL_MEM_READ_WRITE, sizeof(float)};
  cl::CommandQueue queue{cl::Context::getDefault(), cl::Device::getDefault()};
  queue.enqueueFillBuffer(buffer, 0.0F, 0, sizeof(float));
  const auto rounds = static_cast<cl_uint>(std::stoul(argv[2]));
  const long batch = std::string{argv[3]} == "wait" ? 1 : 100;
  const auto launch = [&](long count) {
    for (long done = 1; done <= count; ++done) {
      kernel.setArg(0, buffer);
      kernel.setArg(1, rounds);
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
      if (done % batch == 0 || done == count)
        queue.finish();
    }
  };
  launch(200);
  const auto start = std::chrono::steady_clock::now();
  launch(std::stol(argv[1]));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%f %ld\n", time.count(), usage.ru_maxrss);
}
