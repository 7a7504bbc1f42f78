#include "opencl/context.hpp"

#include <fmt/format.h>

#include <array>

#include "opencl/query.hpp"
#include "opencl/vendor.hpp"

namespace clsweep::opencl {
namespace {

// The standard numbers its errors from -1 and from -30 downwards.
constexpr auto runtime_error_names = std::to_array<std::string_view>(
    {"DEVICE_NOT_FOUND", "DEVICE_NOT_AVAILABLE", "COMPILER_NOT_AVAILABLE", "MEM_OBJECT_ALLOCATION_FAILURE",
     "OUT_OF_RESOURCES", "OUT_OF_HOST_MEMORY", "PROFILING_INFO_NOT_AVAILABLE", "MEM_COPY_OVERLAP",
     "IMAGE_FORMAT_MISMATCH", "IMAGE_FORMAT_NOT_SUPPORTED", "BUILD_PROGRAM_FAILURE", "MAP_FAILURE",
     "MISALIGNED_SUB_BUFFER_OFFSET", "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", "COMPILE_PROGRAM_FAILURE",
     "LINKER_NOT_AVAILABLE", "LINK_PROGRAM_FAILURE", "DEVICE_PARTITION_FAILED",
     "KERNEL_ARG_INFO_NOT_AVAILABLE"});
constexpr auto invalid_error_names = std::to_array<std::string_view>({"VALUE",
                                                                      "DEVICE_TYPE",
                                                                      "PLATFORM",
                                                                      "DEVICE",
                                                                      "CONTEXT",
                                                                      "QUEUE_PROPERTIES",
                                                                      "COMMAND_QUEUE",
                                                                      "HOST_PTR",
                                                                      "MEM_OBJECT",
                                                                      "IMAGE_FORMAT_DESCRIPTOR",
                                                                      "IMAGE_SIZE",
                                                                      "SAMPLER",
                                                                      "BINARY",
                                                                      "BUILD_OPTIONS",
                                                                      "PROGRAM",
                                                                      "PROGRAM_EXECUTABLE",
                                                                      "KERNEL_NAME",
                                                                      "KERNEL_DEFINITION",
                                                                      "KERNEL",
                                                                      "ARG_INDEX",
                                                                      "ARG_VALUE",
                                                                      "ARG_SIZE",
                                                                      "KERNEL_ARGS",
                                                                      "WORK_DIMENSION",
                                                                      "WORK_GROUP_SIZE",
                                                                      "WORK_ITEM_SIZE",
                                                                      "GLOBAL_OFFSET",
                                                                      "EVENT_WAIT_LIST",
                                                                      "EVENT",
                                                                      "OPERATION",
                                                                      "GL_OBJECT",
                                                                      "BUFFER_SIZE",
                                                                      "MIP_LEVEL",
                                                                      "GLOBAL_WORK_SIZE",
                                                                      "PROPERTY",
                                                                      "IMAGE_DESCRIPTOR",
                                                                      "COMPILER_OPTIONS",
                                                                      "LINKER_OPTIONS",
                                                                      "DEVICE_PARTITION_COUNT"});

std::string error_code_name(cl_int code) {
  const auto number = static_cast<std::size_t>(-static_cast<std::int64_t>(code));
  if (number - 1 < runtime_error_names.size())
    return fmt::format("CL_{}", runtime_error_names[number - 1]);
  if (number - 30 < invalid_error_names.size())
    return fmt::format("CL_INVALID_{}", invalid_error_names[number - 30]);
  return code == CL_PLATFORM_NOT_FOUND_KHR ? "CL_PLATFORM_NOT_FOUND_KHR" : fmt::format("error {}", code);
}

}  // namespace

std::string describe_error(const cl::Error& error) {
  return fmt::format("{}: {}", error.what(), error_code_name(error.err()));
}

Context::Context(DeviceInfo chosen) : info(std::move(chosen)) {
  try {
    const auto found = find_device(info);
    if (!found)
      throw DeviceError(fmt::format("{} is no longer there; see 'clsweep devices'", info.name));
    device = *found;
    context = cl::Context{device};
    queue = cl::CommandQueue{context, device, CL_QUEUE_PROFILING_ENABLE};
  } catch (const cl::Error& error) {
    throw DeviceError(fmt::format("cannot open {} ({}); check that no other process holds it or its memory",
                                  info.name, describe_error(error)));
  }
}

cl::Program Context::build(const std::string& source, const std::string& options) const {
  try {
    cl::Program program{context, source};
    program.build(std::vector{device}, (options + vendor_build_options(info)).c_str());
    return program;
  } catch (const cl::BuildError& error) {
    std::string message = describe_error(error);
    for (const auto& [built_for, log] : error.getBuildLog())
      if (!trimmed(log).empty())
        message.append("\n").append(trimmed(log));
    throw measure::BuildFault(message);
  } catch (const cl::Error& error) {
    throw measure::BuildFault(describe_error(error));
  }
}

Array Context::allocate(Bytes size) const {
  if (!runs_on_host_pages(info))
    return {.buffer = cl::Buffer{context, CL_MEM_READ_WRITE, size.value}};
  Array array{.pages = os::Pages{size, os::Placement::interleaved}};
  array.buffer =
      cl::Buffer{context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size.value, array.pages->bytes().data()};
  return array;
}

}  // namespace clsweep::opencl
