/* check_sums CALLS FILE.cl...
 * Uses what clsweep emits as a program would: launches.h from `recommend --emit`, and the kernels from
 * `tune --emit`. It queues whole sums of floats in rows with no wait between them, each over another part of
 * changing data, and holds every result to the host's. Half of the calls take the header's launch, and half a
 * random one. bench/check-sums builds and runs it. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "launches.h"

enum { DATA = 1 << 22, ROW = 100, ROWS_ON_ONE_DATA = 1000, MOST_GROUPS = 1 << 20, MOST_FILES = 32 };

static void require(int holds, const char* what) {
  if (!holds) {
    fprintf(stderr, "check_sums: %s\n", what);
    exit(2);
  }
}
#define OK(call) require((call) == CL_SUCCESS, #call)
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

static size_t below(size_t limit) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (size_t)(state >> 33) % limit;
}

/* From 1 to 2^bits, with every magnitude as likely. */
static size_t of_any_magnitude(size_t bits) {
  const size_t least = (size_t)1 << below(bits);
  return least + below(least + 1);
}

static char name[256];
static cl_uint units;
static size_t largest_group;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static clsweep_launch launch_for(size_t count) {
  return clsweep_whole_sum_float(name, units, largest_group, count);
}

static void open_measured_device(void) {
  const cl_device_info amd_board_name = 0x4038;
  cl_platform_id platforms[16];
  cl_device_id devices[64];
  cl_uint platform_count, device_count;
  OK(clGetPlatformIDs(16, platforms, &platform_count));
  for (cl_uint p = 0; p < platform_count && p < 16; ++p) {
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, &device_count) != CL_SUCCESS)
      continue;
    for (cl_uint d = 0; d < device_count && d < 64; ++d) {
      device = devices[d];
      if (clGetDeviceInfo(device, amd_board_name, sizeof name, name, NULL) != CL_SUCCESS || !name[0])
        OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
      OK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
      OK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest_group, &largest_group, NULL));
      if (launch_for(1).share_of_peak > 0) {
        context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        queue = clCreateCommandQueue(context, device, 0, NULL);
        require(queue != NULL, "cannot open the device");
        return;
      }
    }
  }
  require(0, "the header knows no device here");
}

typedef struct {
  char source[1 << 16];
  cl_kernel sum, second_pass;
} File;

static void build(File* file, const char* path) {
  FILE* stream = fopen(path, "r");
  require(stream && fread(file->source, 1, sizeof file->source - 1, stream) > 0, "cannot read a kernel");
  fclose(stream);
  char options[256] = "-w ";
  const char *source = file->source, *line = strstr(source, "// build options:");
  if (line)
    sscanf(line, "// build options: %200[^\n]", options + 3);
  const cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  OK(clBuildProgram(program, 1, &device, options, NULL, NULL));
  file->sum = clCreateKernel(program, "sum", NULL);
  if (strstr(source, "clsweep_second_pass"))
    file->second_pass = clCreateKernel(program, "clsweep_second_pass", NULL);
}

static const File* file_of(clsweep_launch launch, const File* files, int count) {
  char line[256];
  snprintf(line, sizeof line, "\n// %s,", launch.variant);
  for (int i = 0; i < count; ++i)
    if (strstr(files[i].source, line))
      return files + i;
  require(0, "no file has the variant that the header names");
  return NULL;
}

static cl_mem buffer_of(size_t bytes) {
  const cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
  require(buffer != NULL, "cannot make a buffer");
  return buffer;
}

static void enqueue(cl_kernel kernel, size_t groups, size_t size) {
  const size_t global = groups * size;
  OK(clSetKernelArg(kernel, 2, size * sizeof(float), NULL));
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &size, 0, NULL, NULL));
}

/* Small whole numbers, none of them zero: every sum is exact in any order, and misses no element. */
static long sum_before[DATA + 1];
static void change_data(cl_mem data) {
  static float values[DATA];
  for (size_t i = 0; i < DATA; ++i) {
    values[i] = (float)(1 + below(16)) * (below(2) ? 1.0f : -1.0f);
    sum_before[i + 1] = sum_before[i] + (long)values[i];
  }
  OK(clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
}

int main(int argc, char** argv) {
  static File files[MOST_FILES];
  static float results[ROW + 1], on_host[MOST_GROUPS];
  require(argc > 2 && argc - 2 <= MOST_FILES && atol(argv[1]) > 0, "usage: check_sums CALLS FILE.cl...");
  open_measured_device();
  for (int i = 2; i < argc; ++i)
    build(files + i - 2, argv[i]);
  /* Each call of a row has a place of its own for its total, so that nothing need come between two. */
  const cl_uint totals = MOST_GROUPS, arrived = totals + ROW + 1, zero = 0;
  const cl_mem data = buffer_of(DATA * sizeof(float)), partials = buffer_of((arrived + 1) * sizeof(float));
  const cl_mem total = buffer_of(sizeof(float));
  OK(clEnqueueWriteBuffer(queue, partials, CL_TRUE, arrived * sizeof(float), sizeof zero, &zero, 0, NULL, NULL));

  long calls = 0, wrong = 0;
  for (size_t row = 0; calls < atol(argv[1]); ++row) {
    if (row % ROWS_ON_ONE_DATA == 0)
      change_data(data);
    const size_t longest = (size_t)1 << (10 + row % 3 * 4 + below(4));
    const clsweep_launch tuned = launch_for(longest);
    const File* file = file_of(tuned, files, argc - 2);
    const int by_host = strcmp(tuned.finish, "host") == 0, by_atomic = strcmp(tuned.finish, "atomic") == 0;
    float wanted[ROW], folded[ROW];
    for (size_t i = 0; i <= ROW; ++i)
      results[i] = by_atomic && i == 0 ? 0 : 0.5f; /* No sum is a half. */
    OK(clEnqueueWriteBuffer(queue, partials, CL_TRUE, totals * sizeof(float), sizeof results, results, 0, NULL, NULL));
    for (size_t i = 0; i < ROW; ++i) {
      const cl_ulong count = longest - below(longest / 2), first = below((DATA - count) / 16) * 16;
      cl_ulong groups = launch_for(count).groups;
      size_t size = tuned.group_size;
      if (i % 2 == 1) {
        if (size >= 64 && !strstr(file->source, "reqd_work_group_size"))
          size = 32 * (1 + below(size / 32));
        groups = of_any_magnitude(11) + count / size / 64;
      }
      require(groups <= MOST_GROUPS, "too many groups");
      wanted[i] = (float)(sum_before[first + count] - sum_before[first]);
      SET(file->sum, 0, data);
      SET(file->sum, 1, partials);
      SET(file->sum, 3, first);
      SET(file->sum, 4, count);
      if (!by_host && !file->second_pass) {
        const cl_uint place = totals + (cl_uint)i, carried = by_atomic ? place + 1 : arrived;
        SET(file->sum, 5, place);
        SET(file->sum, 6, carried);
      }
      enqueue(file->sum, groups, size);
      if (file->second_pass) {
        SET(file->second_pass, 0, partials);
        SET(file->second_pass, 1, total);
        SET(file->second_pass, 3, groups);
        enqueue(file->second_pass, 1, tuned.group_size);
        OK(clEnqueueCopyBuffer(queue, total, partials, 0, (totals + i) * sizeof(float), sizeof(float), 0, NULL, NULL));
      }
      if (by_host) {
        OK(clEnqueueReadBuffer(queue, partials, CL_TRUE, 0, groups * sizeof(float), on_host, 0, NULL, NULL));
        for (folded[i] = 0; groups > 0;)
          folded[i] += on_host[--groups];
      }
    }
    OK(clEnqueueReadBuffer(queue, partials, CL_TRUE, totals * sizeof(float), sizeof results, results, 0, NULL, NULL));
    for (size_t i = 0; i < ROW; ++i, ++calls)
      wrong += (by_host ? folded[i] : results[i]) != wanted[i];
  }
  printf("%s: %ld calls, %ld wrong\n", name, calls, wrong);
  return wrong > 0;
}
