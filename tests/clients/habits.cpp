// `client_habits HABIT [ARGUMENT...]`: correct programs whose habits are hard on a tool that runs inside
// them. Each prints what it computes.

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <mutex>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t length = 1024;
const std::string head = "kernel void scale(global float* x) { size_t i = get_global_id(0); ";
const std::string doubling = head + "x[i] *= 2; }";
const std::string slow = head + "float s = x[i]; for (int j = 0; j < 300; ++j) s = sin(s); x[i] = s; }";

std::vector<std::string> words;
cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;

void check(cl_int status) {
  if (status != CL_SUCCESS) {
    std::printf("OpenCL error %d\n", status);
    std::exit(1);
  }
}

void open_queue() {
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, 0, nullptr);
}

cl_program from_source(const std::string& source) {
  const char* text = source.c_str();
  return clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
}

cl_program built(cl_program program, const std::string& options = "") {
  check(clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr));
  return program;
}

std::string binary_of(cl_program program) {
  std::size_t size = 0;
  check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::string binary(size, '\0');
  char* place = &binary[0];
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr));
  return binary;
}

cl_program from_binary(const std::string& binary) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  return built(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr));
}

std::vector<float> ramp(std::size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 1.0F);
  return values;
}

cl_mem buffer(std::size_t count = length) {
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(float), ramp(count).data(), nullptr);
}

template <class... Handles>
cl_kernel kernel_of(cl_program program, const char* name, Handles... handles) {
  cl_kernel kernel = clCreateKernel(program, name, nullptr);
  cl_uint index = 0;
  for (const void* handle : std::vector<const void*>{handles...})
    check(clSetKernelArg(kernel, index++, sizeof handle, &handle));
  return kernel;
}

void launch(cl_kernel kernel, std::size_t work_items = length, std::size_t offset = 0) {
  const std::size_t group = std::min<std::size_t>(work_items, 16);
  check(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &work_items, &group, 0, nullptr, nullptr));
}

void show(cl_mem result) {
  std::vector<float> values(length);
  check(clEnqueueReadBuffer(queue, result, CL_TRUE, 0, length * sizeof(float), values.data(), 0, nullptr,
                            nullptr));
  std::printf("%.9g\n", std::accumulate(values.begin(), values.end(), 0.0));
}

void run(cl_program program, std::size_t count = length) {
  cl_mem x = buffer(count);
  launch(kernel_of(program, "scale", x));
  show(x);
}

void plain() {
  run(built(from_source(doubling)));
}

// By the time of the launch its header is gone, and it is in another folder.
void passing_header() {
  check(chdir("work"));
  std::ofstream{"headers/factor.h"} << "#define FACTOR (BASE + 1)\n";
  cl_program program = built(from_source("#include <factor.h>\n" + head + "x[i] *= FACTOR; }"), words.at(0));
  check(std::remove("headers/factor.h") | chdir(".."));
  run(program);
}

// The units share a header with no guard, and each has a STEP, a SHIFT and an `adjusted` of its own.
void linked() {
  const std::vector<cl_program> headers{from_source("#include \"pair.h\"\nfloat mixed(Pair p);\n"),
                                        from_source("typedef struct { float a, b; } Pair;\n")};
  std::vector<const char*> names{"lib/mixed.h", "lib/pair.h"};
  const auto compiled = [&](const std::string& source, const char* options) {
    cl_program unit = from_source("#include \"lib/mixed.h\"\n" + source);
    check(clCompileProgram(unit, 1, &device, options, 2, headers.data(), names.data(), nullptr, nullptr));
    return unit;
  };
  const std::vector<cl_program> units{
      compiled("#define SHIFT 5\nstatic float adjusted(float v) { return v * STEP + SHIFT; }\n"
               "float mixed(Pair p) { return adjusted(p.a) + p.b * BOTH; }",
               "-D STEP=3 -DBOTH=2"),
      compiled("#ifndef SHIFT\n#define SHIFT 1\n#endif\nstatic float adjusted(float v) { return v - STEP - "
               "SHIFT; }\n" +
                   head + "Pair p = {x[i], adjusted(x[i])}; x[i] = mixed(p); }",
               "-D STEP=7 -DBOTH=2")};
  run(clLinkProgram(context, 1, &device, "", 2, units.data(), nullptr, nullptr, nullptr));
}

// Each folder has an all.h of the same text, and a factor.h. Two headers include each other.
void twin_headers() {
  for (const std::string folder : {"a", "b"}) {
    mkdir(folder.c_str(), 0700);
    std::ofstream{folder + "/all.h"} << "#include \"own.h\"\n";
    std::ofstream{folder + "/factor.h"} << "#define FACTOR " << (folder == "a" ? 2 : 3);
  }
  std::ofstream{"a/own.h"}
      << "#pragma once\n#include <factor.h>\n#include \"loop.h\"\nconstant int one = 1;\n";
  std::ofstream{"a/loop.h"} << "#pragma once\n#include \"../a/own.h\"\n";
  std::ofstream{"b/own.h"} << "#define SHIFT 5\n";
  run(built(from_source("#include \"a/all.h\"\n#include \"b/all.h\"\n" + head +
                        "x[i] = x[i] * FACTOR + SHIFT + one + JOIN(1, 2); }"),
            "-I b -DJOIN(a,b)=a##b"));
}

// Launches of no work-items run nothing.
void empty_launches() {
  cl_mem x = buffer();
  cl_kernel kernel = kernel_of(built(from_source(doubling)), "scale", x);
  const std::vector<std::size_t> range{4 * length, 0};
  check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, range.data(), nullptr, 0, nullptr, nullptr));
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &range[1], nullptr, 0, nullptr, nullptr));
  launch(kernel);
  show(x);
}

void two_binaries() {
  for (const std::string& source : {doubling, slow})
    run(from_binary(binary_of(built(from_source(source)))));
}

void fill_cache() {
  std::ofstream{"cache", std::ios::binary} << binary_of(built(from_source(doubling)));
}

void use_cache() {
  std::ifstream file{"cache", std::ios::binary};
  run(from_binary({std::istreambuf_iterator<char>{file}, {}}));
}

void on_sub_device(const std::function<void()>& work) {
  const std::vector<cl_device_partition_property> one_unit{CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  check(clCreateSubDevices(device, one_unit.data(), 1, &device, nullptr));
  open_queue();
  work();
}

std::mutex callbacks_lock;
std::atomic<bool> is_in_callback{false};

// It launches while it holds a lock that a callback of the work before is waiting for.
void locked() {
  cl_mem x = buffer();
  cl_kernel kernel = kernel_of(built(from_source(doubling)), "scale", x);
  cl_event gate = clCreateUserEvent(context, nullptr);
  cl_event filled = nullptr;
  const float one = 1;
  check(clEnqueueFillBuffer(queue, x, &one, sizeof one, 0, 64, 1, &gate, &filled));
  const auto callback = [](cl_event, cl_int, void*) {
    is_in_callback = true;
    const std::lock_guard<std::mutex> lock{callbacks_lock};
  };
  check(clSetEventCallback(filled, CL_COMPLETE, callback, nullptr));
  check(clEnqueueBarrierWithWaitList(queue, 1, &filled, nullptr));
  {
    const std::lock_guard<std::mutex> lock{callbacks_lock};
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    while (!is_in_callback)
      std::this_thread::yield();
    launch(kernel);
  }
  show(x);
}

// The same, with the callback that frees shared memory.
void freeing() {
  cl_mem x = buffer();
  cl_kernel kernel = kernel_of(built(from_source(doubling)), "scale", x);
  void* shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  const auto callback = [](cl_command_queue, cl_uint, void**, void*) {
    const std::lock_guard<std::mutex> lock{callbacks_lock};
  };
  {
    const std::lock_guard<std::mutex> lock{callbacks_lock};
    check(clEnqueueSVMFree(queue, 1, &shared, callback, nullptr, 0, nullptr, nullptr));
    launch(kernel);
  }
  show(x);
}

// The kernel before runs until the host sets a flag.
void flagged() {
  cl_mem x = buffer();
  cl_kernel kernel = kernel_of(built(from_source(doubling)), "scale", x);
  cl_kernel spin =
      kernel_of(built(from_source("kernel void spin(global int* f) { while (!atomic_or(f, 0)); }")), "spin");
  auto* flag =
      new (clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0))
          std::atomic<int>{0};
  check(clSetKernelArgSVMPointer(spin, 0, flag));
  launch(spin, 1);
  launch(kernel);
  *flag = 1;
  show(x);
}

// A pointer takes the place of a buffer, through Intel's extension.
void intel_pointer() {
  const auto set_pointer = reinterpret_cast<clSetKernelArgMemPointerINTEL_fn>(
      clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgMemPointerINTEL"));
  cl_kernel kernel = kernel_of(built(from_source(doubling)), "scale", buffer());
  auto* x = static_cast<float*>(
      clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, length * sizeof(float), 0));
  std::iota(x, x + length, 5.0F);
  check(set_pointer(kernel, 0, x));
  launch(kernel);
  check(clFinish(queue));
  std::printf("%.9g\n", x[0]);
}

// The user event is in no launch's own wait list.
void gated() {
  cl_mem x = buffer();
  cl_kernel kernel = kernel_of(built(from_source(doubling)), "scale", x);
  cl_event gate = clCreateUserEvent(context, nullptr);
  check(clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr));
  launch(kernel);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  show(x);
}

void gated_once() {
  check(clReleaseEvent(clCreateUserEvent(context, nullptr)));
  gated();
  plain();
}

// Prints all that could show a queue's profiling.
void queues() {
  const auto extension = reinterpret_cast<clCreateCommandQueueWithPropertiesKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandQueueWithPropertiesKHR"));
  const std::vector<cl_queue_properties> none{CL_QUEUE_PROPERTIES, 0, 0};
  const std::vector<cl_queue_properties> profiled{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  cl_kernel kernel = kernel_of(built(from_source(doubling)), "scale", buffer());
  for (cl_command_queue one : {queue, clCreateCommandQueueWithProperties(context, device, nullptr, nullptr),
                               clCreateCommandQueueWithProperties(context, device, none.data(), nullptr),
                               clCreateCommandQueueWithProperties(context, device, profiled.data(), nullptr),
                               extension(context, device, nullptr, nullptr)}) {
    std::vector<cl_queue_properties> list(8);
    std::size_t size = 0;
    cl_ulong bits = 0;
    cl_ulong start = 0;
    cl_event event = nullptr;
    check(clGetCommandQueueInfo(one, CL_QUEUE_PROPERTIES_ARRAY, 64, list.data(), &size));
    check(clGetCommandQueueInfo(one, CL_QUEUE_PROPERTIES, sizeof bits, &bits, nullptr));
    check(clEnqueueTask(one, kernel, 0, nullptr, &event));
    check(clFinish(one));
    std::printf("%zu %lx %lx %lx %d\n", size, list[0], list[1], bits,
                clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr));
  }
  std::printf("%d\n",
              clEnqueueNDRangeKernel(queue, kernel, 0, nullptr, &length, nullptr, 0, nullptr, nullptr));
}

// `scale` does six times the work of `few`, but less in each of its launch sizes.
void many_sizes() {
  std::string other = slow;
  cl_mem x = buffer(4 * length);
  cl_program program = built(from_source(slow + other.replace(other.find("scale"), 5, "few")));
  for (std::size_t call = 0; call < 35; ++call) {
    launch(kernel_of(program, call < 5 ? "few" : "scale", x), length + (call < 5 ? 0 : 16 * call));
    check(clFinish(queue));
    std::this_thread::sleep_for(std::chrono::milliseconds{call % 5 == 0 ? 20 : 0});
  }
  show(x);
}

cl_mem image(cl_image_desc shape) {
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  std::vector<float> texels = ramp(std::size_t{4} << 20U);
  cl_int status = CL_SUCCESS;
  const bool has_buffer = shape.buffer != nullptr;
  cl_mem made = clCreateImage(context, has_buffer ? 0 : CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, &format,
                              &shape, has_buffer ? nullptr : texels.data(), &status);
  check(status);
  return made;
}

// The volume is read in several pieces, and the rows of the plane are padded.
void images() {
  cl_program program = built(from_source(R"(
      kernel void every_kind(global float* x, global float* absent, sampler_t nearest, image1d_t line,
                             image1d_buffer_t row, image1d_array_t lines, image2d_t plane, image2d_array_t planes,
                             image3d_t volume) {
        int i = get_global_id(0);
        float4 sum = read_imagef(line, nearest, i) + read_imagef(row, i) + read_imagef(lines, (int2)(i % 8, i % 3)) +
                     read_imagef(plane, nearest, (int2)(i % 11, i % 5)) +
                     read_imagef(planes, (int4)(i % 8, i % 5, i % 3, 0));
        x[i] = sum.y + read_imagef(volume, (int4)(i % 100, i % 90, i % 70, 0)).z + (absent ? absent[i] : 0);
      }
      kernel void aliased(global float* x, image1d_buffer_t row) {
        x[get_global_id(0)] = read_imagef(row, 255).x;
      })"));
  cl_mem x = buffer();
  const auto row_over = [](cl_mem storage, std::size_t width) {
    cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, width};
    shape.buffer = storage;
    return image(shape);
  };
  launch(kernel_of(program, "every_kind", x, nullptr,
                   clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, nullptr),
                   image({CL_MEM_OBJECT_IMAGE1D, 40}), row_over(buffer(4 * length), length),
                   image({CL_MEM_OBJECT_IMAGE1D_ARRAY, 8, 0, 0, 3}),
                   image({CL_MEM_OBJECT_IMAGE2D, 8, 5, 0, 0, 256}),
                   image({CL_MEM_OBJECT_IMAGE2D_ARRAY, 8, 5, 0, 3}),
                   image({CL_MEM_OBJECT_IMAGE3D, 100, 90, 70})),
         length - 64, 32);
  launch(kernel_of(program, "aliased", x, row_over(x, 256)), 64);
  show(x);
}

}  // namespace

int main(int count, char** arguments) {
  alarm(100);
  words.assign(arguments + 2, arguments + count);
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  open_queue();
  const std::map<std::string, std::function<void()>> habits{
      {"plain", plain},
      {"large", [] { run(built(from_source(doubling)), length << 10U); }},
      {"passing_header", passing_header},
      {"linked", linked},
      {"two_binaries", two_binaries},
      {"fill_cache", fill_cache},
      {"use_cache", use_cache},
      {"cache_on_sub_device", [] { on_sub_device(use_cache); }},
      {"locked", locked},
      {"freeing", freeing},
      {"twin_headers", twin_headers},
      {"empty_launches", empty_launches},
      {"flagged", flagged},
      {"intel_pointer", intel_pointer},
      {"gated", gated},
      {"gated_once", gated_once},
      {"queues", queues},
      {"many_sizes", many_sizes},
      {"images", images}};
  habits.at(arguments[1])();
}
