// A driver that misbehaves. LAYER_FAULT is one of:
//   drop             the launch reports success and does nothing
//   refuse, fail     the launch is refused for its group size, or fails for lack of resources
//   lose_device      the launch and all later work fail
//   hang             the launch never starts
//   slow             the call takes LAYER_MILLISECONDS, divided by the number of groups
//   uneven           the call takes from none to four times LAYER_MILLISECONDS, in turn
//   stall            the first LAYER_STALLS calls take LAYER_MILLISECONDS, as on a host that was busy
//   segfault, abort  the process dies of that signal
//   exit             the process ends there and then, with the code LAYER_STATUS
//   throw            the call throws a std::logic_error, which stands for a bug in clsweep
//   pause            the call waits, while the file that LAYER_PAUSE names exists, for the test to delete it
//   lose_last_group  the last workgroup of every measured kernel does nothing
//   drop_timed       measured kernels do nothing, except when their output has been spoiled for a check
//   drop_checks      every launch of clsweep's checking kernels does nothing
//   build            programs whose source contains LAYER_SOURCE do not build
//   compiler_abort   building them ends the process
//   allocation       buffers of LAYER_BYTES or more cannot be created
//   lazy_allocation  they can, but from then on no launch works until they are released
// Those up to pause strike measured kernels only: those with LAYER_GROUPS groups and of LAYER_GROUP_SIZE,
// where these are set, after LAYER_AFTER such launches have passed and the file LAYER_ROWS_IN has got a row.
// A pause logs "process ID" first.

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <stdexcept>
#include <thread>
#include <utility>

#include "layer.hpp"

namespace layer {
namespace {

cl_icd_dispatch below;
std::string fault;
std::uint64_t matching_launches = 0;
std::string previous_kernel;
bool device_lost = false;
cl_program broken_program = nullptr;
std::multiset<cl_mem> unbacked_buffers;

cl_int strike(cl_int code) {
  record("fault " + fault);
  return code;
}

bool has_a_row(const std::string& csv) {
  std::ifstream file{csv};
  std::string line;
  return std::getline(file, line) && std::getline(file, line);
}

bool is_target(const std::string& kernel, std::size_t groups, std::size_t size) {
  if (fault == "drop_checks")
    return kernel.starts_with("clsweep_count") || kernel.starts_with("clsweep_total");
  if (fault == "drop_timed")
    return std::exchange(previous_kernel, kernel) != "clsweep_spoil" && is_measured(kernel);
  if (const std::string csv = setting("LAYER_ROWS_IN"); !csv.empty() && !has_a_row(csv))
    return false;
  const auto fits = [](const char* name, std::size_t value) {
    return number(name) == 0 || number(name) == value;
  };
  return is_measured(kernel) && fits("LAYER_GROUPS", groups) && fits("LAYER_GROUP_SIZE", size) &&
         ++matching_launches > number("LAYER_AFTER");
}

void block_for_ever(cl_command_queue queue) {
  cl_context context = nullptr;
  below.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(void*), &context, nullptr);
  cl_event never = below.clCreateUserEvent(context, nullptr);
  strike(below.clEnqueueBarrierWithWaitList(queue, 1, &never, nullptr));
}

void delay(std::uint64_t milliseconds) {
  strike(CL_SUCCESS);
  std::this_thread::sleep_for(std::chrono::milliseconds{milliseconds});
}

// Past the handlers of the driver and of sanitizers, and with no core file.
void die_of(int signal) {
  strike(CL_SUCCESS);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  if (std::signal(signal, SIG_DFL) == SIG_ERR || std::raise(signal) != 0)
    std::abort();
}

void end_process_if_asked() {
  if (fault == "segfault")
    die_of(SIGSEGV);
  if (fault == "abort")
    die_of(SIGABRT);
  if (fault == "exit")
    _exit(strike(static_cast<cl_int>(number("LAYER_STATUS"))));
}

void pause_for_test() {
  record("process " + std::to_string(getpid()));
  const std::string gate = setting("LAYER_PAUSE");
  while (std::filesystem::exists(gate))
    delay(10);
}

cl_int faulty_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
                     cl_event* event) {
  if (!unbacked_buffers.empty())
    return strike(CL_MEM_OBJECT_ALLOCATION_FAILURE);
  const std::size_t size = local != nullptr ? *local : 1;
  if (is_target(kernel_name(below, kernel), *global / size, size)) {
    if (fault.starts_with("drop"))
      return strike(below.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event));
    if (fault == "refuse")
      return strike(CL_INVALID_WORK_GROUP_SIZE);
    device_lost = device_lost || fault == "lose_device";
    if (fault == "fail" || fault == "lose_device")
      return strike(CL_OUT_OF_RESOURCES);
    if (fault == "hang")
      block_for_ever(queue);
    if (fault == "slow")
      delay(number("LAYER_MILLISECONDS") * size / *global);
    if (fault == "uneven")
      delay(number("LAYER_MILLISECONDS") * (matching_launches % 5));
    if (fault == "stall" && matching_launches <= number("LAYER_AFTER") + number("LAYER_STALLS"))
      delay(number("LAYER_MILLISECONDS"));
    end_process_if_asked();
    if (fault == "throw") {
      strike(CL_SUCCESS);
      throw std::logic_error{"a broken invariant"};
    }
    if (fault == "pause")
      pause_for_test();
  }
  if (device_lost)
    return CL_OUT_OF_RESOURCES;
  return below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, wait_list,
                                      event);
}

template <auto Function, class... Parameters>
cl_int unless_lost(Parameters... parameters) {
  return device_lost ? CL_OUT_OF_RESOURCES : (below.*Function)(parameters...);
}

// A smaller grid would not do: the kernel would share the work among the groups that are left.
cl_program without_last_group(cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                              cl_int* error) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i)
    source.append(texts[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : std::strlen(texts[i]));
  if (const auto kernel = source.find("\nKERNEL void "); kernel != std::string::npos) {
    source.insert(source.find('{', kernel) + 1, "if (get_group_id(0) + 1 == get_num_groups(0)) return;");
    strike(CL_SUCCESS);
  }
  const char* text = source.c_str();
  return below.clCreateProgramWithSource(context, 1, &text, nullptr, error);
}

cl_int faulty_build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                    void (*notify)(cl_program, void*), void* data) {
  const bool breaks = source_contains(below, program, setting("LAYER_SOURCE"));
  if (breaks && fault == "compiler_abort")
    die_of(SIGABRT);
  broken_program = breaks ? program : nullptr;
  return breaks ? strike(CL_BUILD_PROGRAM_FAILURE)
                : below.clBuildProgram(program, count, devices, options, notify, data);
}

cl_int faulty_build_log(cl_program program, cl_device_id device, cl_program_build_info property, size_t room,
                        void* value, size_t* size) {
  if (program == broken_program && property == CL_PROGRAM_BUILD_LOG)
    return answer(text_bytes("error: \"ran out\", of registers\n\x1b[31m1 error generated.\n"), room, value,
                  size);
  return below.clGetProgramBuildInfo(program, device, property, room, value, size);
}

cl_mem faulty_allocation(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* error) {
  const bool too_large = size >= number("LAYER_BYTES");
  if (too_large && fault == "allocation")
    return refuse(strike(CL_MEM_OBJECT_ALLOCATION_FAILURE), error);
  cl_mem buffer = below.clCreateBuffer(context, flags, size, host, error);
  if (too_large)
    unbacked_buffers.insert(buffer);
  return buffer;
}

cl_int retain_buffer(cl_mem buffer) {
  if (unbacked_buffers.contains(buffer))
    unbacked_buffers.insert(buffer);
  return below.clRetainMemObject(buffer);
}

cl_int release_buffer(cl_mem buffer) {
  unbacked_buffers.extract(buffer);
  return below.clReleaseMemObject(buffer);
}

}  // namespace

void install_faults(cl_icd_dispatch& table) {
  below = table;
  fault = setting("LAYER_FAULT");
  table.clEnqueueNDRangeKernel = faulty_launch;
  table.clEnqueueReadBuffer = unless_lost<&cl_icd_dispatch::clEnqueueReadBuffer>;
  table.clEnqueueWriteBuffer = unless_lost<&cl_icd_dispatch::clEnqueueWriteBuffer>;
  table.clFinish = unless_lost<&cl_icd_dispatch::clFinish>;
  table.clWaitForEvents = unless_lost<&cl_icd_dispatch::clWaitForEvents>;
  if (fault == "lose_last_group")
    table.clCreateProgramWithSource = without_last_group;
  if (fault == "build" || fault == "compiler_abort") {
    table.clBuildProgram = faulty_build;
    table.clGetProgramBuildInfo = faulty_build_log;
  }
  if (fault.ends_with("allocation")) {
    table.clCreateBuffer = faulty_allocation;
    table.clRetainMemObject = retain_buffer;
    table.clReleaseMemObject = release_buffer;
  }
}

}  // namespace layer
