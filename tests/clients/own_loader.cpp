// A plug-in with a loader of its own, as one that is linked with libOpenCL.a. It has only what it needs.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>

namespace {

const cl_icd_dispatch& driver_of(const void* object) {
  return **static_cast<const cl_icd_dispatch* const*>(object);
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  return driver_of(context).clCreateBuffer(context, flags, size, host, status);
}

extern "C" bool makes_a_buffer() {
  const auto find = reinterpret_cast<void* (*)(const char*)>(
      dlsym(dlopen("libpocl.so.2", RTLD_NOW), "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
  driver_of(platform).clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = driver_of(platform).clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  return clCreateBuffer(context, 0, 64, nullptr, nullptr) != nullptr;
}
