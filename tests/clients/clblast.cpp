// An axpy with CLBlast.

#include <clblast_c.h>

#include <cstdio>
#include <vector>

int main() {
  constexpr std::size_t length = 1 << 16;
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::vector<float> host(length);
  for (std::size_t i = 0; i < length; ++i)
    host[i] = static_cast<float>(i % 7);
  const auto buffer = [&] {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, length * sizeof(float), host.data(), nullptr);
  };
  cl_mem x = buffer();
  cl_mem y = buffer();
  for (int step = 0; step < 3; ++step)
    if (CLBlastSaxpy(length, 2, x, 0, 1, y, 0, 1, &queue, nullptr) != CLBlastSuccess)
      return 1;
  clEnqueueReadBuffer(queue, y, CL_TRUE, 0, length * sizeof(float), host.data(), 0, nullptr, nullptr);
  std::printf("%g %g\n", host[1], host[length - 1]);
}
