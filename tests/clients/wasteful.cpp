// wasteful CASE MIB STEPS [mended] loses time outside its kernels, or only seems to. Its arrays have that
// size. It prints the seconds that it spent in builds, in transfers and in work of its own, and then a value
// of its result.

#include <signal.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

namespace {

const char* source = R"(
kernel void add(global const float* a, global float* c) { c[get_global_id(0)] += a[get_global_id(0)] / 1024 + 1; }
kernel void spin(global const float* a, global float* c) { for (;;) *(volatile global float*)c += *a; })";

cl_device_id device, devices[2];
cl_context context;
cl_command_queue queue;
cl_kernel add;
cl_mem a, c;
float* host;
size_t size;
int steps;
bool mended;
double building, moving, working;

void timed(double& sum, const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  sum += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void check(cl_int status) {
  if (status != CL_SUCCESS)
    std::exit(3);
}

cl_kernel build(const char* name, const std::string& options = "") {
  cl_kernel kernel;
  timed(building, [&] {
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    check(clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr));
    kernel = clCreateKernel(program, name, nullptr);
    clReleaseProgram(program);
  });
  return kernel;
}

cl_mem buffer(cl_mem_flags flags = 0, void* from = nullptr) {
  return clCreateBuffer(context, flags, size, from, nullptr);
}

void upload(cl_mem to, cl_bool blocks = CL_TRUE) {
  timed(moving, [&] { check(clEnqueueWriteBuffer(queue, to, blocks, 0, size, host, 0, nullptr, nullptr)); });
}

void download(cl_mem from, size_t bytes = size, cl_bool blocks = CL_TRUE) {
  timed(moving,
        [&] { check(clEnqueueReadBuffer(queue, from, blocks, 0, bytes, host, 0, nullptr, nullptr)); });
}

void launch(cl_mem out = c, size_t items = 256, cl_kernel kernel = add, cl_command_queue on = queue) {
  clSetKernelArg(kernel, 0, sizeof a, &a);
  clSetKernelArg(kernel, 1, sizeof out, &out);
  check(clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
}

void* map(cl_mem memory, cl_map_flags flags) {
  return clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, 0, size, 0, nullptr, nullptr, nullptr);
}

void repeat(const std::function<void()>& step) {
  for (int i = 0; i < steps; ++i)
    step();
}

// Each sends the same bytes again and again, and each time it has to.
void needed() {
  cl_command_queue other = clCreateCommandQueue(context, device, 0, nullptr);
  const cl_buffer_region start{0, 4096};
  const std::vector<std::function<void(cl_mem)>> changes{
      [](cl_mem target) { launch(target); },
      [&](cl_mem target) { launch(target, 256, add, other), clFinish(other); },
      [&](cl_mem target) {
        launch(clCreateSubBuffer(target, 0, CL_BUFFER_CREATE_TYPE_REGION, &start, nullptr));
      },
      [](cl_mem target) { clEnqueueFillBuffer(queue, target, "x", 1, size - 1, 1, 0, nullptr, nullptr); },
      [](cl_mem target) { clEnqueueCopyBuffer(queue, a, target, 4, 0, 4, 0, nullptr, nullptr); },
      [](cl_mem target) {
        auto* mapped = static_cast<float*>(map(target, CL_MAP_WRITE));
        mapped[5] = -1;
        clEnqueueUnmapMemObject(queue, target, mapped, 0, nullptr, nullptr);
      },
      [](cl_mem target) { download(target), host[7] += 1; },
      [](cl_mem target) { launch(target), download(target, size, CL_FALSE), clFinish(queue), host[7] += 1; },
      [step = 0](cl_mem target) mutable { ++step == steps / 2 ? launch(target) : launch(); }};
  for (const auto& change : changes) {
    cl_mem target = buffer();
    repeat([&] { upload(target), change(target); });
  }
  repeat([] { upload(buffer()); });
}

// With the set-up, 4 arrays go up, 5 come down, and 3 are copied or filled.
void every_kind() {
  const size_t origin[3] = {}, region[3] = {1024, size / 1024, 1}, texels[3] = {256, size / 1024, 1};
  const cl_image_format format{CL_R, CL_FLOAT};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, texels[0], texels[1]};
  cl_mem image = clCreateImage(context, 0, &format, &shape, nullptr, nullptr);
  check(clEnqueueWriteBufferRect(queue, c, CL_FALSE, origin, origin, region, 0, 0, 0, 0, host, 0, nullptr,
                                 nullptr));
  check(clEnqueueFillBuffer(queue, a, "x", 1, 0, size, 0, nullptr, nullptr));
  check(clEnqueueCopyBuffer(queue, c, a, 0, 0, size, 0, nullptr, nullptr));
  check(clEnqueueCopyBufferToImage(queue, a, image, 0, origin, texels, 0, nullptr, nullptr));
  check(clEnqueueReadImage(queue, image, CL_TRUE, origin, texels, 0, 0, host, 0, nullptr, nullptr));
  clEnqueueUnmapMemObject(queue, a, map(a, CL_MAP_WRITE_INVALIDATE_REGION), 0, nullptr, nullptr);
  clEnqueueUnmapMemObject(queue, c, map(c, CL_MAP_READ), 0, nullptr, nullptr);
  clFinish(queue);
  const auto read = [&] {
    std::vector<char> own(size);
    cl_command_queue its = clCreateCommandQueue(context, device, 0, nullptr);
    check(clEnqueueReadBufferRect(its, c, CL_FALSE, origin, origin, region, 0, 0, 0, 0, own.data(), 0,
                                  nullptr, nullptr));
    clFinish(its);
  };
  std::thread one{read}, two{read};
  one.join(), two.join();
}

// The device waits for another thread, and then for a function of the host.
void host_steps() {
  repeat([] {
    cl_event gate = clCreateUserEvent(context, nullptr);
    check(clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr));
    launch();
    std::thread producer{[&] { usleep(400), clSetUserEventStatus(gate, CL_COMPLETE); }};
    clFinish(queue), producer.join();
    check(clEnqueueNativeKernel(
        queue, [](void*) { usleep(400); }, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr));
    launch(), clFinish(queue);
  });
}

void two_devices() {
  cl_command_queue other = clCreateCommandQueue(context, devices[1], 0, nullptr);
  repeat([&] {
    launch(), download(c);
    for (cl_mem to : {a, c})
      check(clEnqueueWriteBuffer(other, to, CL_TRUE, 0, size, host, 0, nullptr, nullptr));
  });
}

// With the set-up, 4 arrays go up, 3 come down, and 1 is filled.
void shared_memory() {
  void* shared = clSVMAlloc(context, 0, size, 0);
  check(clEnqueueSVMMemFill(queue, shared, "x", 1, size, 0, nullptr, nullptr));
  check(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, host, size, 0, nullptr, nullptr));
  check(clEnqueueSVMMemcpy(queue, CL_FALSE, host, shared, size, 0, nullptr, nullptr));
  for (const cl_map_flags flags : {CL_MAP_READ, CL_MAP_WRITE_INVALIDATE_REGION}) {
    check(clEnqueueSVMMap(queue, CL_TRUE, flags, shared, size, 0, nullptr, nullptr));
    check(clEnqueueSVMUnmap(queue, shared, 0, nullptr, nullptr));
  }
}

const std::map<std::string, std::function<void()>> cases{
    {"round_trip", [] { repeat([] { mended ? launch() : (upload(c), launch(), download(c)); }); }},
    {"new_buffers",
     [] {
       repeat([] {
         clReleaseMemObject(c);
         c = buffer(CL_MEM_COPY_HOST_PTR, host);
         launch(), download(c, size, CL_FALSE), clFinish(queue);
       });
     }},
    {"unchanged_upload",
     [] { repeat([] { mended ? launch() : (upload(a, CL_FALSE), launch(), void(clFinish(queue))); }); }},
    {"pageable", [] { repeat([] { host[0] += 1, upload(a), launch(), download(c); }); }},
    {"rebuild",
     [] { repeat([] { mended ? launch() : (clReleaseKernel(add), add = build("add"), launch()); }); }},
    {"reallocation", [] { repeat([] { clReleaseMemObject(buffer(CL_MEM_ALLOC_HOST_PTR)); }), launch(); }},
    {"frequent_waits",
     [] {
       repeat([step = 0]() mutable { launch(), !mended || ++step % 100 == 0 ? download(c, 4) : void(); });
     }},
    {"mixed",
     [] {
       repeat([step = 0]() mutable {
         build("add", "-DSTEP=" + std::to_string(++step));
         host[0] += 1, upload(a), launch(), clFinish(queue), download(c);
         timed(working, [] { usleep(20000); });
       });
     }},
    {"killed",
     [] {
       launch(), clFinish(queue), launch(c, 1, build("spin"));
       std::thread{[] { usleep(300000), raise(SIGKILL); }}.detach();
       clFinish(queue);
     }},
    {"no_kernel", [] {}},
    {"needed", needed},
    {"host_steps", host_steps},
    {"two_devices", two_devices},
    {"shared_memory", shared_memory},
    {"every_kind", every_kind}};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4)
    return 2;
  size = std::stoul(argv[2]) << 20;
  steps = std::stoi(argv[3]);
  mended = argc > 4;
  cl_platform_id platform;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, nullptr));
  device = devices[0];
  context = clCreateContext(nullptr, std::strcmp(argv[1], "two_devices") == 0 ? 2 : 1, devices, nullptr,
                            nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, 0, nullptr);
  const bool pins = mended && std::strcmp(argv[1], "pageable") == 0;
  host = static_cast<float*>(pins ? map(buffer(CL_MEM_ALLOC_HOST_PTR), CL_MAP_READ | CL_MAP_WRITE)
                                  : std::malloc(size));
  timed(working, [] {
    for (size_t i = 0; i < size / sizeof(float); ++i)
      host[i] = i % 1021;
  });
  add = build("add");
  upload(a = buffer()), upload(c = buffer());
  cases.at(argv[1])();
  download(c);
  std::printf("%f %f %f %g\n", building, moving, working, host[1]);
}
