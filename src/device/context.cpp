#include "device/context.hpp"

#include <fmt/format.h>

#include "device/vendor.hpp"

namespace clsweep {
namespace {

// The standard numbers its errors from -1 and from -30 downwards.
constexpr std::string_view runtime_error_names =
    "DEVICE_NOT_FOUND DEVICE_NOT_AVAILABLE COMPILER_NOT_AVAILABLE MEM_OBJECT_ALLOCATION_FAILURE "
    "OUT_OF_RESOURCES OUT_OF_HOST_MEMORY PROFILING_INFO_NOT_AVAILABLE MEM_COPY_OVERLAP IMAGE_FORMAT_MISMATCH "
    "IMAGE_FORMAT_NOT_SUPPORTED BUILD_PROGRAM_FAILURE MAP_FAILURE MISALIGNED_SUB_BUFFER_OFFSET "
    "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST COMPILE_PROGRAM_FAILURE LINKER_NOT_AVAILABLE "
    "LINK_PROGRAM_FAILURE DEVICE_PARTITION_FAILED KERNEL_ARG_INFO_NOT_AVAILABLE";
constexpr std::string_view invalid_error_names =
    "VALUE DEVICE_TYPE PLATFORM DEVICE CONTEXT QUEUE_PROPERTIES COMMAND_QUEUE HOST_PTR MEM_OBJECT "
    "IMAGE_FORMAT_DESCRIPTOR IMAGE_SIZE SAMPLER BINARY BUILD_OPTIONS PROGRAM PROGRAM_EXECUTABLE KERNEL_NAME "
    "KERNEL_DEFINITION KERNEL ARG_INDEX ARG_VALUE ARG_SIZE KERNEL_ARGS WORK_DIMENSION WORK_GROUP_SIZE "
    "WORK_ITEM_SIZE GLOBAL_OFFSET EVENT_WAIT_LIST EVENT OPERATION GL_OBJECT BUFFER_SIZE MIP_LEVEL "
    "GLOBAL_WORK_SIZE PROPERTY IMAGE_DESCRIPTOR COMPILER_OPTIONS LINKER_OPTIONS DEVICE_PARTITION_COUNT";

std::string error_code_name(cl_int code) {
  const auto number = static_cast<std::size_t>(-static_cast<std::int64_t>(code));
  if (const auto names = split(runtime_error_names, " "); number - 1 < names.size())
    return "CL_" + names[number - 1];
  if (const auto names = split(invalid_error_names, " "); number - 30 < names.size())
    return "CL_INVALID_" + names[number - 30];
  return code == CL_PLATFORM_NOT_FOUND_KHR ? "CL_PLATFORM_NOT_FOUND_KHR" : fmt::format("error {}", code);
}

}  // namespace

std::string describe_error(const cl::Error& error) {
  return fmt::format("{}: {}", error.what(), error_code_name(error.err()));
}

Seconds event_time(const cl::Event& first, const cl::Event& last) {
  try {
    const cl_ulong ticks = last.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                           first.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    return Seconds{static_cast<double>(static_cast<cl_long>(ticks)) * 1e-9};
  } catch (const cl::Error&) {
    return Seconds{-1};
  }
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

Context::Build Context::compile(const std::string& source, const std::string& options) const {
  Build built;
  try {
    built.program = cl::Program{context, source};
    const char* log_registers = has_nvidia_compiler(info) ? " -cl-nv-verbose" : "";
    built.program.build(std::vector{device}, (options + vendor_build_options(info) + log_registers).c_str());
  } catch (const cl::BuildError& error) {
    built.failure = describe_error(error);
    for (const auto& [built_for, log] : error.getBuildLog())
      if (!trimmed(log).empty())
        built.failure.append("\n").append(trimmed(log));
  } catch (const cl::Error& error) {
    built.failure = describe_error(error);
  }
  return built;
}

const std::shared_future<Context::Build>& Context::entry_for(const std::string& source,
                                                             const std::string& options) {
  std::shared_future<Build>& entry = builds_[{source, options}];
  if (!entry.valid())
    entry = std::async(std::launch::deferred, &Context::compile, this, source, options);
  return entry;
}

const cl::Program& Context::build(const std::string& subject, const std::string& source,
                                  const std::string& options) {
  const auto& [program, failure] = entry_for(source, options).get();
  if (!failure.empty())
    throw BuildFault(subject + ": " + failure);
  return program;
}

void Context::build_waiting() {
  std::unique_lock lock{waiting_mutex_};
  while (!waiting_.empty()) {
    const std::shared_future<Build> next = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    next.wait();
    lock.lock();
  }
  builder_is_busy_ = false;
}

void Context::build_ahead(const std::string& source, const std::string& options) {
  const std::lock_guard lock{waiting_mutex_};
  waiting_.push_back(entry_for(source, options));
  if (!std::exchange(builder_is_busy_, true))
    builder_ = std::async(std::launch::async, &Context::build_waiting, this);
}

void Context::stop_building_ahead() {
  const std::lock_guard lock{waiting_mutex_};
  waiting_.clear();
}

Array Context::allocate(Bytes size) const {
  if (!runs_on_host_pages(info))
    return {.buffer = cl::Buffer{context, CL_MEM_READ_WRITE, size.value}};
  Array array{.pages = os::Pages{size, os::Placement::interleaved}};
  array.buffer =
      cl::Buffer{context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size.value, array.pages->bytes().data()};
  return array;
}

}  // namespace clsweep
