// Logs what the program asks of the driver:
//   build OPTIONS
//   buffer BYTES
//   launch KERNEL GROUPS GROUP_SIZE FIRST COUNT   for a measured kernel
//   required GROUP_SIZE                           what that kernel was compiled for; 0 if for any
// With LAYER_DUMP, each such launch adds to that file the start of its window in each array of LAYER_BYTES.

#include <array>
#include <map>
#include <vector>

#include "layer.hpp"

namespace layer {
namespace {

constexpr std::size_t dumped_bytes = 16384;

cl_icd_dispatch below;
std::map<cl_mem, std::size_t> buffer_sizes;
// Buffers and 64-bit numbers have the same size, and are told apart by value.
std::map<cl_kernel, std::map<cl_uint, std::string>> arguments;

template <class Value>
Value value_of(const std::string& bytes) {
  Value value{};
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

cl_int traced_build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                    void (*notify)(cl_program, void*), void* data) {
  record(std::string{"build "} + options);
  return below.clBuildProgram(program, count, devices, options, notify, data);
}

cl_mem traced_allocation(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* error) {
  record("buffer " + std::to_string(size));
  cl_mem buffer = below.clCreateBuffer(context, flags, size, host, error);
  if (buffer != nullptr)
    buffer_sizes[buffer] = size;
  return buffer;
}

cl_kernel traced_kernel(cl_program program, const char* name, cl_int* error) {
  cl_kernel kernel = below.clCreateKernel(program, name, error);
  arguments.erase(kernel);
  return kernel;
}

cl_int traced_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (value != nullptr && size == sizeof(cl_ulong))
    arguments[kernel][index] = {static_cast<const char*>(value), size};
  return below.clSetKernelArg(kernel, index, size, value);
}

void dump_windows(cl_command_queue queue, const std::vector<cl_mem>& buffers, cl_ulong first) {
  for (cl_mem buffer : buffers) {
    std::string bytes(dumped_bytes, '\0');
    if (buffer_sizes[buffer] == number("LAYER_BYTES") &&
        below.clEnqueueReadBuffer(queue, buffer, CL_TRUE, first * sizeof(float), bytes.size(), bytes.data(),
                                  0, nullptr, nullptr) == CL_SUCCESS)
      std::ofstream{setting("LAYER_DUMP"), std::ios::app | std::ios::binary} << bytes;
  }
}

cl_int traced_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
                     cl_event* event) {
  const cl_int status =
      below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
  const std::string name = kernel_name(below, kernel);
  if (status != CL_SUCCESS || !is_measured(name) || local == nullptr)
    return status;
  std::vector<cl_mem> buffers;
  std::vector<cl_ulong> numbers;
  for (const auto& [index, bytes] : arguments[kernel]) {
    if (buffer_sizes.contains(value_of<cl_mem>(bytes)))
      buffers.push_back(value_of<cl_mem>(bytes));
    else
      numbers.push_back(value_of<cl_ulong>(bytes));
  }
  numbers.resize(2);
  record("launch " + name + " " + std::to_string(*global / *local) + " " + std::to_string(*local) + " " +
         std::to_string(numbers[0]) + " " + std::to_string(numbers[1]));
  std::array<std::size_t, 3> required{};
  below.clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                 required.data(), nullptr);
  record("required " + std::to_string(required[0]));
  if (!setting("LAYER_DUMP").empty())
    dump_windows(queue, buffers, numbers[0]);
  return status;
}

}  // namespace

void install_trace(cl_icd_dispatch& table) {
  below = table;
  table.clBuildProgram = traced_build;
  table.clCreateBuffer = traced_allocation;
  table.clCreateKernel = traced_kernel;
  table.clSetKernelArg = traced_argument;
  table.clEnqueueNDRangeKernel = traced_launch;
}

}  // namespace layer
