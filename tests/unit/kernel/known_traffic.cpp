// Kernels whose bytes can be worked out by hand. tests/cli/test_runtimes.py runs this on the other runtimes.
#include <deque>

#include <fmt/format.h>

#include "kernel/exec/declare.hpp"
#include "kernel/exec/device.hpp"
#include "pocl.hpp"
#include "scratch_folder.hpp"

namespace clsweep {
namespace {

constexpr const char* traffic_source = R"(
#define ARRAYS global const float* in, global float* out, global const uint* index, uint side
#define I ((uint)get_global_id(0))
#define J ((uint)get_global_id(1))
typedef struct { float x, y, z, mass, vx, vy, vz, charge; } Particle;

kernel void plain(ARRAYS) { out[I] = in[I]; }
kernel void shifted(ARRAYS) { if (I + 1 < side * side) out[I] = in[I + 1]; }
kernel void every_second(ARRAYS) { out[I] = in[2 * I]; }
kernel void one_field(ARRAYS) { out[I] = ((global const Particle*)in)[I].mass; }
kernel void all_fields(ARRAYS) {
  global const Particle* p = (global const Particle*)in + I;
  out[I] = p->x + p->y + p->z + p->mass + p->vx + p->vy + p->vz + p->charge;
}
kernel void gather(ARRAYS) { out[I] = in[index[I]]; }
kernel void scatter(ARRAYS) { out[index[I]] = in[I]; }
kernel void transpose(ARRAYS) { out[I * side + J] = in[J * side + I]; }
kernel void swapped(ARRAYS) { out[I * side + J] = 2 * in[I * side + J]; }
kernel void stencil(ARRAYS) {
  uint i = J * side + I;
  if (I > 0 && J > 0 && I + 1 < side && J + 1 < side) out[i] = in[i - 1] + in[i + 1] + in[i - side] + in[i + side];
}
kernel void own_run(ARRAYS) { for (uint i = 64 * I; i < 64 * I + 64; ++i) out[i] = in[i] + 1; }
kernel void arithmetic(ARRAYS) {
  float v = in[I];
  for (int k = 0; k < 256; ++k) v = v * v * 0.25f + 0.5f;
  out[I] = v + in[I];
}
)";

struct KnownTraffic {
  std::string kernel;
  std::uint64_t work_items;  // Zero for a square of them.
  std::uint64_t bytes;
};

}  // namespace

TEST_CASE("the bytes of twelve patterns are exact, or not observed for a reason", "[traffic]") {
  constexpr std::uint64_t side = 16;
  constexpr std::uint64_t n = side * side;
  const std::vector<KnownTraffic> patterns{
      {"plain", n, 8 * n},
      {"shifted", n, 8 * (n - 1)},
      {"every_second", n / 2, 4 * n},
      {"one_field", n / 8, n},
      {"all_fields", n / 8, 4 * n + n / 2},
      {"gather", n, 12 * n},
      {"scatter", n, 12 * n},
      {"transpose", 0, 8 * n},
      {"swapped", 0, 8 * n},
      {"stencil", 0, 4 * (n - 4) + 4 * (side - 2) * (side - 2)},  // It reads all but the corners.
      {"own_run", n / 64, 8 * n},
      {"arithmetic", n, 8 * n}};
  const ScratchFolder folder;
  std::vector<std::uint32_t> permutation(n);
  for (std::uint64_t i = 0; i < n; ++i)
    permutation[i] = static_cast<std::uint32_t>(i * 389 % n);
  folder.write("index.bin", permutation);

  const DeviceInfo info = pocl();
  std::deque<Kernel> kernels;
  const auto device = open_device(info);
  for (const auto& [entry, work_items, bytes] : patterns) {
    INFO(entry);
    const std::string descriptor = fmt::format(
        "kernel = {}\narguments = in:in, out:out, index:in, side:value\nbytes = estimated\nlaunch = each\n"
        "range = {}\nrequire = group_size <= 4\n[in]\ntype = float\n[out]\ntype = float\n[index]\ntype = "
        "uint\nfile = index.bin\n"
        "[side]\ntype = uint\nvalue = {}\n",
        entry, work_items > 0 ? std::to_string(work_items) : fmt::format("{0} x {0}", side), side);
    const Kernel& kernel = kernels.emplace_back(
        declare(info, described_source({folder / "known.cl", traffic_source},
                                       read_descriptor({folder / "known.ini", descriptor})))
            .front());
    device->select(kernel, trusted_point(kernel, ElementType::float32, Bytes{4 * n}, Elements{n}));
    const Check check = device->check({Elements{0}, Elements{n}}, Scrutiny::usual);
    CHECK(check.problem.value_or("").empty());
    CHECK_FALSE(check.flags.has(Flag::racy));
    const std::optional<ByteCount> count = device->byte_count();
    CHECK(check.flags.has(Flag::counted) == count.has_value());
    if (count)
      CHECK(count->moved.value == bytes);
    else
      CHECK_THAT(check.note, mentions("not observed: "));
    fmt::print("{}: {} on {}\n", entry, count ? "counted" : check.note, info.platform);
  }
}

}  // namespace clsweep
