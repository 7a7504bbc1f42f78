// The copy that reports a kernel's accesses compiles for GPUs that CI lacks.
// tests/cli/test_gpu_compilers.py runs these, where the compilers are installed.
#include <fmt/format.h>

#include "kernel/source/reading.hpp"
#include "scratch_folder.hpp"

namespace clsweep {
namespace {

constexpr const char* every_access = R"(
typedef struct { float4 place; int kind; } Body;
constant float weights[2] = {0.25f, 0.75f};
float blend(global const float* p, constant float* by) { return p[0] * by[0] + p[1] * weights[get_global_id(0) & 1]; }

kernel void every(global const float* a, constant float* c, global Body* bodies, global int* counts,
                  global float* o, local float* staged) {
  local int seen;
  local float tile[64];
  const size_t i = get_global_id(0), lane = get_local_id(0);
  if (lane == 0) seen = 0;
  event_t done = async_work_group_copy(tile, a + i - lane, 64, 0);
  done = async_work_group_strided_copy(staged, a, 64, 2, done);
  wait_group_events(1, &done);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&seen);
  atomic_add(counts + bodies[i].kind, 1);
  bodies[i].place.xz += vload2(i, a) * vload2(0, c) + vload2(lane / 2, tile);
  vstore4((float4)(blend(a + i, c), staged[lane], vload_half(i, (global const half*)a), 0), i + 16, o);
  barrier(CLK_LOCAL_MEM_FENCE);
  done = async_work_group_copy(o, tile, 64, 0);
  wait_group_events(1, &done);
}
)";

// From OpenCL C 2.0 on, such a pointer may lead to any space.
constexpr const char* generic_access = R"(
float twice(const float* p) { return 2 * *p; }
kernel void every(global const float* a, global float* o, local float* staged, global atomic_int* count) {
  const size_t i = get_global_id(0);
  staged[get_local_id(0)] = twice(a + i);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  const float own = twice(staged);
  o[i] = twice(&own);
  atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}
)";

constexpr const char* image_access = R"(
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
float4 tap(read_only image3d_t in, sampler_t how, float4 at) { return read_imagef(in, how, at); }
kernel void every(read_write image2d_t out, read_only image3d_t in, read_only image1d_array_t rows, sampler_t how) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, tap(in, how, (float4)(0.5f)) + tap(in, edge, read_imagef(rows, edge, at)));
  work_group_barrier(CLK_IMAGE_MEM_FENCE);
  write_imagef(out, at, read_imagef(out, at) * 2);
}
)";

// `command` compiles copy.cl, with the options in place of {}, and prints the code.
void check_copies(Target target, const std::string& command, const std::string& atomic) {
  for (const auto& [source, standard] :
       {std::pair{every_access, "-cl-std=CL1.2"}, std::pair{generic_access, "-cl-std=CL2.0"},
        std::pair{image_access, "-cl-std=CL2.0"}}) {
    INFO(standard);
    const KernelReading reading = read_kernel(ParsedSource{source, standard, {}, target}, "every");
    const ScratchFolder folder;
    folder.write("copy.cl", reading.copy);
    const std::string code =
        folder.output_of(fmt::format(fmt::runtime(command), "-w" + reading.copy_options));
    // The kernels have no such atomic of their own: it marks the shadow.
    CHECK(code.find(atomic) != code.npos);
  }
}

}  // namespace

TEST_CASE("a kernel's copy compiles for AMD's GPUs", "[.amd]") {
  for (const std::string chip : {"gfx90a", "gfx942", "gfx1100"}) {
    INFO(chip);
    check_copies(
        Target::amd,
        "clang-19 -x cl -O3 -S -o - -target amdgcn-amd-amdhsa -nogpulib -mcpu=" + chip + " {} copy.cl",
        "atom_cmpxchg");
  }
}

TEST_CASE("a kernel's copy compiles for Intel's GPUs", "[.intel]") {
  for (const std::string chip : {"acm-g10", "pvc"}) {
    INFO(chip);
    check_copies(Target::portable,
                 "IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=. ocloc compile -file copy.cl -device " + chip +
                     " -options '{}' && cat *.asm",
                 "atomic_icas.ugm.d64");
  }
}

}  // namespace clsweep
