// The host's side of `offload`.

#include <omp.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "base/os/os.hpp"
#include "studies/offload/measuring.hpp"
#include "studies/offload/vector_math.hpp"

// An inner loop is compiled for several instruction sets, of which the machine's best is chosen when the
// program starts. It must have no earlier declaration, or Clang 14 compiles it for the first of them alone.
#if defined(__x86_64__) && defined(__GLIBC__)
#define CLSWEEP_FOR_THIS_MACHINE __attribute__((target_clones("avx512f", "avx2", "default")))
#ifndef __clang__
// The C library has vector forms of these, but declares them only under -ffast-math. Clang is told of them by
// -fveclib.
extern "C" {
__attribute__((simd("notinbranch"))) float expf(float) noexcept;
__attribute__((simd("notinbranch"))) float sinf(float) noexcept;
}
#endif
#else
#define CLSWEEP_FOR_THIS_MACHINE
#endif

namespace clsweep::offload {
namespace {

// Values in [0, 1), from the words of the seed's stream that begin at `first`.
CLSWEEP_FOR_THIS_MACHINE
void random_floats(float* values, std::size_t count, std::uint64_t first, Seed seed) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    values[i] = static_cast<float>(static_cast<int>(random_word(first + i, seed) >> 8)) * 0x1p-24F;
}

CLSWEEP_FOR_THIS_MACHINE
void random_doubles(double* values, std::size_t count, std::uint64_t first, Seed seed) {
  // Not a power of two, so that the whole mantissa is in use.
  constexpr double scale = 1 / 2147483659.0;
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    values[i] = static_cast<int>(random_word(first + i, seed) >> 1) * scale;
}

CLSWEEP_FOR_THIS_MACHINE
void add_floats(float* c, const float* a, const float* b, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    c[i] = a[i] + b[i];
}

#if defined(__x86_64__) && defined(__GLIBC__)
CLSWEEP_FOR_THIS_MACHINE
void expsin_floats(float* b, const float* a, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    b[i] = expf(sinf(a[i]));
}
#else
// The one loop that memory does not bound, so it is worth choosing its instructions by hand.
void expsin_floats(float* b, const float* a, std::size_t count) {
  const auto loop = [=] {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i)
      b[i] = vector_exp(vector_sin(a[i]));
  };
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return [&]() __attribute__((target("avx2,fma"), flatten)) {
      loop();
    }
  ();
#endif
  loop();
}
#endif

CLSWEEP_FOR_THIS_MACHINE
void add_scaled(double* row, double scale, const double* y, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i)
    row[i] += scale * y[i];
}

// Averages the four neighbours of `count` points of a row, and returns the largest change.
CLSWEEP_FOR_THIS_MACHINE
float relax_points(float* next, const float* row, std::size_t pitch, std::size_t count) {
  const float* left = row - 1;
  const float* above = row - pitch;
  // Magnitudes order as their bits do, and a maximum of integers vectorises without -ffast-math.
  std::int32_t largest = 0;
#pragma omp simd reduction(max : largest)
  for (std::size_t i = 0; i < count; ++i) {
    // Summed in the kernel's order, so that both give the same bits.
    const float mean = 0.25F * ((left[i] + row[i + 1]) + (above[i] + row[i + pitch]));
    const auto change = std::bit_cast<std::int32_t>(std::fabs(mean - row[i]));
    next[i] = mean;
    largest = change > largest ? change : largest;
  }
  return std::bit_cast<float>(largest);
}

// Gives each thread one run of [0, count), the same one every time, and returns the largest of their results.
template <class Work>
float share_out(Cores cores, std::size_t count, const Work& work) {
  if (cores == Cores::one)
    return work(std::size_t{0}, count);
  float largest = 0;
#pragma omp parallel reduction(max : largest)
  {
    constexpr std::size_t cache_line = 16;  // Elements, at the least.
    const std::size_t lines = divide_up(count, cache_line);
    const auto threads = static_cast<std::size_t>(omp_get_num_threads());
    const auto thread = static_cast<std::size_t>(omp_get_thread_num());
    const std::size_t begin = std::min(count, lines * thread / threads * cache_line);
    const std::size_t end = std::min(count, lines * (thread + 1) / threads * cache_line);
    largest = work(begin, end);
  }
  return largest;
}

template <class T>
T* values_in(const os::Pages& pages) {
  return reinterpret_cast<T*>(pages.bytes().data());
}

template <class T>
Elements count_differing(const os::Pages& got, const os::Pages& expected, T tolerance) {
  const T* a = values_in<T>(got);
  const T* b = values_in<T>(expected);
  const std::size_t count = got.bytes().size() / sizeof(T);
  std::uint64_t differing = 0;
#pragma omp parallel for reduction(+ : differing)
  for (std::size_t i = 0; i < count; ++i)
    differing += std::abs(a[i] - b[i]) <= tolerance * std::abs(b[i]) ? 0U : 1U;  // A NaN differs.
  return Elements{differing};
}

class NativeWork final : public HostWork {
 public:
  NativeWork(Workload workload, Dims dims)
      : workload_(workload),
        shape_(dims),
        pitch_(pitch_of(workload, dims)),
        answer_(arrays_of(workload, dims).front().size, os::Placement::first_touch) {
    for (const ArraySpec& array : arrays_of(workload, dims))
      arrays_.emplace_back(array.size, os::Placement::first_touch);
    fill_array(answer_, Seed{});
  }

  void fill(Seed seed) override {
    for (const os::Pages& pages : arrays_)
      fill_array(pages, seed = next(seed));
    calls_ = 0;
  }

  std::span<std::byte> array(std::size_t index) override { return arrays_.at(index).bytes(); }
  std::span<std::byte> answer() override { return answer_.bytes(); }

  float call(Cores cores) override {
    const float change = share_out(cores, shape_.rows * pitch_,
                                   [&](std::size_t begin, std::size_t end) { return work_on(begin, end); });
    if (workload_ == Workload::jacobi)
      std::swap(arrays_[0], arrays_[1]);
    ++calls_;
    return change;
  }

  Elements mismatches() override {
    // One side may fuse the multiply with the add, so each call may round differently.
    if (workload_ == Workload::rank1)
      return count_differing(answer_, arrays_[0], 0x1p-51 * static_cast<double>(calls_));
    // OpenCL allows sin 4 units in the last place and exp 3; the C library's vector forms allow 4 each.
    return count_differing(answer_, arrays_[0], workload_ == Workload::expsin ? 16 * 0x1p-23F : 0.0F);
  }

 private:
  static Seed next(Seed seed) { return Seed{random_word(1, seed)}; }

  void fill_array(const os::Pages& pages, Seed seed) const {
    const ElementType type = element_type(workload_);
    share_out(Cores::all, elements_in(Bytes{pages.bytes().size()}, type).value,
              [&](std::size_t begin, std::size_t end) {
                if (type == ElementType::float64)
                  random_doubles(values_in<double>(pages) + begin, end - begin, begin, seed);
                else
                  random_floats(values_in<float>(pages) + begin, end - begin, begin, seed);
                return 0.0F;
              });
  }

  [[nodiscard]] float* floats(std::size_t index) const { return values_in<float>(arrays_[index]); }
  [[nodiscard]] double* doubles(std::size_t index) const { return values_in<double>(arrays_[index]); }

  // Runs are cut by element and not by row, so that a matrix of few rows still keeps every core busy.
  [[nodiscard]] float work_on(std::size_t begin, std::size_t end) const {
    float change = 0;
    for (std::size_t row = begin / pitch_; row * pitch_ < end; ++row) {
      const std::size_t start = row * pitch_;
      const std::size_t from = std::max(begin, start);
      const std::size_t count = std::min(end, start + pitch_) - from;
      switch (workload_) {
        case Workload::add: add_floats(floats(0) + from, floats(1) + from, floats(2) + from, count); break;
        case Workload::expsin: expsin_floats(floats(0) + from, floats(1) + from, count); break;
        case Workload::rank1:
          add_scaled(doubles(0) + from, rank1_alpha * doubles(1)[row], doubles(2) + (from - start), count);
          break;
        case Workload::jacobi: change = std::max(change, relax(row, from, from + count)); break;
      }
    }
    return change;
  }

  // Edges and padding are carried over as they are.
  [[nodiscard]] float relax(std::size_t row, std::size_t from, std::size_t to) const {
    const float* grid = floats(0);
    float* relaxed = floats(1);
    const bool edge_row = row == 0 || row + 1 == shape_.rows;
    const std::size_t first = edge_row ? to : std::clamp(row * pitch_ + 1, from, to);
    const std::size_t last = std::clamp(row * pitch_ + shape_.columns - 1, first, to);
    std::copy(grid + from, grid + first, relaxed + from);
    std::copy(grid + last, grid + to, relaxed + last);
    return first == last ? 0 : relax_points(relaxed + first, grid + first, pitch_, last - first);
  }

  Workload workload_;
  Dims shape_;
  std::size_t pitch_;
  std::vector<os::Pages> arrays_;
  os::Pages answer_;
  std::uint64_t calls_ = 0;
};

}  // namespace

std::uint64_t thread_count() {
  return static_cast<std::uint64_t>(omp_get_max_threads());
}

std::unique_ptr<HostWork> make_work(Workload workload, Dims dims) {
  return std::make_unique<NativeWork>(workload, dims);
}

}  // namespace clsweep::offload
