#include "kernel/check/observed_launch.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "device/vendor.hpp"
#include "kernel/check/expected_outputs.hpp"
#include "kernel/spec/geometry.hpp"

namespace clsweep {
namespace {

// These numbers are those of cl/observe.cl.
enum class ShadowKind : cl_uint { bytes, words, words_a_group };
constexpr std::size_t plan_first_group = 4;
constexpr std::size_t log_overrun = 0;
constexpr std::size_t log_race = 6;
constexpr std::size_t log_too_many_phases = 12;
constexpr std::size_t log_undefined_sampling = 13;
constexpr std::size_t log_stray_texel = 14;
constexpr std::size_t log_beside_an_image = 17;
constexpr std::size_t log_tasks = 32;
constexpr std::size_t log_splits = log_tasks + 256;
constexpr std::size_t log_reached = log_splits + 64 + 512;
constexpr cl_ulong no_layer_axis = 3;
constexpr int flag_bits = 9;
constexpr int least_phase_bits = 2;

constexpr Bytes coarsest_granule{16};
// A part of the launch ends well within a watchdog's time, and its groups' local memory has this much shadow.
constexpr WorkItems most_in_a_part{1 << 22};
constexpr Bytes local_shadows = MiB * 256;
constexpr Seconds quick_part{0.05};

struct Shadow {  // NOLINT(bugprone-exception-escape): moving a cl::Buffer may throw.
  Bytes size;    // Of its array.
  Bytes granule;
  ShadowKind kind = ShadowKind::bytes;
  std::size_t owner = 0;         // The array whose buffer this one shares, or itself.
  const Image* image = nullptr;  // Its granules are then its texels.
  std::optional<Array> memory;

  [[nodiscard]] std::uint64_t granules() const { return size.value / granule.value + 1; }
  [[nodiscard]] Bytes bytes(Workgroups groups) const {
    const std::uint64_t words =
        kind == ShadowKind::bytes ? divide_up(granules(), sizeof(cl_ulong)) : granules();
    return Bytes{sizeof(cl_ulong)} * words * (kind == ShadowKind::words_a_group ? groups.value : 1);
  }
};

int bits_for(std::uint64_t count) {
  return static_cast<int>(std::bit_width(std::max<std::uint64_t>(count, 1) - 1));
}

class ObservedLaunch {
 public:
  ObservedLaunch(Context& context, const KernelReading& reading, KernelArrays& arrays,
                 const BoundKernel& original, Requests requests)
      : context_(context),
        reading_(reading),
        arrays_(arrays),
        point_(original.point),
        // A copy with more registers could not take the largest groups.
        program_(context.build("its copy", reading.copy,
                               "-w" + reading.copy_options +
                                   (has_nvidia_compiler(context.info) ? " -cl-nv-maxrregcount=64" : ""))),
        copy_(context, original.kernel, point_, original.kernel.entry, &program_) {
    arrays.attach(copy_);
    if (requests == Requests::sampled)
      sample_.emplace(context, original, reading.sites.size());
    for (const ArrayUse& array : reading.arrays)
      shadows_.push_back(shadow_for(array));
    for (std::size_t i = 0; i < shadows_.size(); ++i) {
      Shadow& shadow = shadows_[shadows_[i].owner];
      if (const Bytes narrowest = reading.arrays[i].narrowest_access;
          narrowest > Bytes{} && shadow.image == nullptr)
        shadow.granule = std::min(shadow.granule, narrowest);
      if (reading.arrays[i].may_be_written)
        shadow.kind = std::max(shadow.kind, ShadowKind::words);
    }
  }
  ObservedLaunch(const ObservedLaunch&) = delete;
  ObservedLaunch& operator=(const ObservedLaunch&) = delete;
  ~ObservedLaunch() { clFinish(context_.queue()); }  // Queued work may still use the shadows' host pages.

  Observation run(Window window) {
    do {
      arrays_.reset(window);
      make_shadows();
      launch_in_parts(window);
      arrays_.take_results();
    } while (log_[log_overrun] == 0 && refine_granules());
    const bool was_stopped = log_[log_overrun] != 0;
    const auto first_overrun = overrun(was_stopped ? log_overrun : log_beside_an_image);
    if (const cl_ulong site = log_[log_undefined_sampling]; site != 0 && !first_overrun)
      throw NotObserved(
          fmt::format("OpenCL does not say which texels {} reads: its coordinates are not finite, or do not "
                      "suit its sampler",
                      describe(reading_.sites.at(site - 1).line)));
    Observation seen{first_overrun, race()};
    seen.is_whole = !was_stopped && log_[log_undefined_sampling] == 0;
    seen.would_show_any_race = log_[log_too_many_phases] == 0 && !reading_.launch.orders_groups &&
                               !reading_.launch.orders_sub_groups;
    seen.tasks = std::accumulate(log_.begin() + log_tasks, log_.begin() + log_splits, std::uint64_t{0});
    seen.reached.assign(log_.begin() + log_reached, log_.end());
    if (sample_)
      seen.requests = sample_->read();
    seen.arrays.resize(copy_.kernel.arguments.size());
    for (std::size_t i = 0; i < shadows_.size(); ++i)
      if (shadows_[i].memory && shadows_[i].kind != ShadowKind::words_a_group)
        seen.arrays[reading_.arrays[i].parameter.value_or(0)] = traffic_in(shadows_[i]);
    return seen;
  }

 private:
  [[nodiscard]] std::size_t owner_of(const ArrayUse& array) const {
    const auto* owner = !array.parameter
                            ? &array
                            : &*std::ranges::find(reading_.arrays, copy_.kernel.owner_of(*array.parameter),
                                                  &ArrayUse::parameter);
    return static_cast<std::size_t>(owner - reading_.arrays.data());
  }

  [[nodiscard]] Shadow shadow_for(const ArrayUse& array) const {
    Shadow shadow{array.size, coarsest_granule,
                  array.space == Space::local ? ShadowKind::words_a_group : ShadowKind::bytes,
                  owner_of(array)};
    if (!array.parameter)
      return shadow;
    const Argument& argument = copy_.kernel.arguments[copy_.kernel.owner_of(*array.parameter)];
    shadow.size = argument.role == Role::null ? Bytes{} : size_at(copy_.kernel, argument, point_);
    if (argument.image) {
      shadow.image = &*argument.image;
      shadow.granule = argument.image->format.texel().size();
    }
    return shadow;
  }

  void make_shadows() {
    Bytes a_group{1};
    Bytes all;
    for (Shadow& shadow : shadows_) {
      shadow.memory.reset();
      a_group = a_group + (shadow.kind == ShadowKind::words_a_group ? shadow.bytes(Workgroups{1}) : Bytes{});
    }
    part_ = Workgroups{std::clamp<std::uint64_t>(
        std::min(most_in_a_part.value / point_.group_size.value, local_shadows.value / a_group.value), 1,
        point_.groups.value)};
    // The host's free memory already lacks the arrays.
    Bytes room = usable_memory(context_.info);
    for (const std::size_t index :
         context_.info.shares_host_memory ? std::vector<std::size_t>{} : arrays_.owners())
      room = room - std::min(room, arrays_[index].size() * 3);
    for (std::size_t i = 0; i < shadows_.size(); ++i) {
      const Bytes size = shadows_[i].owner == i ? shadows_[i].bytes(part_) : Bytes{};
      if (all = all + size; size > context_.info.max_buffer || all > room)
        throw NotObserved(
            fmt::format("the shadow of {} takes {}, which does not fit the device; use smaller arrays",
                        reading_.arrays[i].name, describe(size)));
      if (size > Bytes{})
        clear(shadows_[i].memory.emplace(context_.allocate(size)).buffer, size);
    }
  }

  void clear(const cl::Buffer& buffer, Bytes size) const {
    context_.queue.enqueueFillBuffer(buffer, cl_ulong{0}, 0, size.value);
  }

  [[nodiscard]] int site_bits() const { return bits_for(reading_.sites.size()); }
  [[nodiscard]] int local_bits() const { return bits_for(point_.group_size.value); }

  [[nodiscard]] std::vector<cl_ulong> plan() const {
    const int item_bits = local_bits() + bits_for(point_.groups.value);
    if (flag_bits + 2 * site_bits() + item_bits + least_phase_bits > 64)
      throw NotObserved("its accesses and work-items are too many to tell apart");
    const auto word = [](auto number) { return static_cast<cl_ulong>(number); };
    std::vector<cl_ulong> words{copy_.groups[0],
                                copy_.groups[1],
                                copy_.groups[2],
                                dimensions(),
                                0,
                                word(site_bits()),
                                word(local_bits()),
                                word(item_bits),
                                (reading_.launch.orders_groups ? 0U : 1U) +
                                    (reading_.launch.orders_sub_groups ? 0U : 2U) +
                                    (copy_.kernel.is_from_a_program() ? 4U : 0U)};
    const Grid offset = copy_.kernel.global_offset();
    words.insert(words.end(), offset.begin(), offset.end());
    const auto sampling = sample_ ? sample_->plan() : std::array<cl_ulong, 4>{};
    words.insert(words.end(), sampling.begin(), sampling.end());
    for (const Shadow& shadow : shadows_) {
      const Image image = shadow.image != nullptr ? *shadow.image : Image{};
      const auto [width, height, depth] = image.region();
      words.insert(words.end(),
                   {shadow.size.value, word(bits_for(shadow.granule.value)), word(shadow.kind), shadow.owner,
                    image.sides.size(), has_layers(image.kind) ? image.sides.size() - 1 : no_layer_axis,
                    width, height, depth});
    }
    for (const Argument& argument : copy_.kernel.arguments)
      if (const auto& [coordinates, addressing, filter] = argument.sampler; argument.role == Role::sampler)
        words.push_back(word(addressing) | word(coordinates) << 3 | word(filter) << 4);
    return words;
  }

  [[nodiscard]] std::size_t dimensions() const { return copy_.kernel.dimensions(); }

  void launch_in_parts(Window window) {
    std::vector<cl_ulong> words = plan();
    log_.assign(log_reached + reading_.sites.size(), 0);
    const cl::Buffer plan_buffer{context_.context, CL_MEM_COPY_HOST_PTR, words.size() * sizeof(cl_ulong),
                                 words.data()};
    const cl::Buffer log_buffer{context_.context, CL_MEM_COPY_HOST_PTR, log_.size() * sizeof(cl_ulong),
                                log_.data()};
    copy_.set_arguments(window);
    auto index = static_cast<cl_uint>(copy_.buffers.size());
    copy_.entry.setArg(index++, plan_buffer);
    copy_.entry.setArg(index++, log_buffer);
    copy_.entry.setArg(index++, sample_ ? sample_->buffer() : log_buffer);
    if (sample_)
      sample_->clear();
    for (const Shadow& shadow : shadows_)
      copy_.entry.setArg(index++, shadows_[shadow.owner].memory->buffer);
    const auto [x, y, z] = shape_of(point_).sides;
    // Where the system resets a busy device, parts start small and grow while they are quick.
    std::uint64_t groups =
        std::min(part_.value, context_.info.reset_after ? context_.info.compute_units.value : part_.value);
    for (cl_ulong first = 0; first < point_.groups.value && log_[log_overrun] == 0;) {
      os::throw_if_interrupted();
      for (const Shadow& shadow : shadows_)
        if (first > 0 && shadow.kind == ShadowKind::words_a_group)
          clear(shadow.memory->buffer, shadow.bytes(part_));
      context_.queue.enqueueWriteBuffer(plan_buffer, CL_TRUE, plan_first_group * sizeof first, sizeof first,
                                        &first);
      const Stopwatch clock;
      context_.queue.enqueueNDRangeKernel(
          copy_.entry, cl::NullRange, cl::NDRange{std::min(groups, point_.groups.value - first) * x, y, z},
          cl::NDRange{x, y, z});
      context_.queue.enqueueReadBuffer(log_buffer, CL_TRUE, 0, log_.size() * sizeof(cl_ulong), log_.data());
      first += groups;
      if (clock.elapsed() < quick_part)
        groups = std::min(part_.value, groups * 2);
    }
  }

  // True if an access took a part of a granule, which is then made smaller.
  bool refine_granules() {
    bool refined = false;
    for (std::size_t i = 0; i < shadows_.size(); ++i)
      if (const cl_ulong low_bits = log_[log_splits + i]; low_bits != 0) {
        shadows_[i].granule = Bytes{std::uint64_t{1} << std::countr_zero(low_bits)};
        refined = true;
      }
    return refined;
  }

  [[nodiscard]] ArrayTraffic traffic_in(const Shadow& shadow) const {
    const GroupSize size{context_.info.kind == DeviceKind::cpu
                             ? 1
                             : std::min<std::uint64_t>(128, context_.info.max_group_size.value)};
    const cl_ulong run = size.value * (context_.info.kind == DeviceKind::cpu ? 16'384 : 512);
    // How an image lies in memory is the driver's secret. Its texels are those of the specification's
    // formulas: a device with coarser arithmetic may take a neighbour where a coordinate lies on an edge, and
    // PoCL 3.1 takes another layer of an array under normalized coordinates.
    const Bytes block = shadow.image != nullptr                 ? shadow.granule
                        : context_.info.kind == DeviceKind::cpu ? context_.info.cache_line
                                                                : sector;
    std::array<cl_ulong, 6> totals{};
    const cl::Buffer buffer{context_.context, CL_MEM_COPY_HOST_PTR, sizeof totals, totals.data()};
    cl::Kernel count{program_, "clsweep_count"};
    enqueue_kernel(context_.queue, count, Workgroups{divide_up(shadow.granules(), run)}, size,
                   shadow.memory->buffer, cl_ulong{shadow.granules()},
                   static_cast<cl_uint>(bits_for(shadow.granule.value)), static_cast<cl_uint>(shadow.kind),
                   run, cl_ulong{block.value / shadow.granule.value}, buffer);
    context_.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof totals, totals.data());
    return {{shadow.granule * totals[0], totals[1], block * totals[2]},
            {shadow.granule * totals[3], totals[4], block * totals[5]}};
  }

  // By its global index.
  [[nodiscard]] std::string work_item(cl_ulong item) const {
    std::uint64_t group = item >> local_bits();
    std::uint64_t local = item - (group << local_bits());
    std::vector<std::uint64_t> indices;
    for (std::size_t i = 0; i < dimensions(); ++i) {
      const std::uint64_t side = shape_of(point_).sides[i];
      indices.push_back(copy_.kernel.global_offset()[i] + group % copy_.groups[i] * side + local % side);
      group /= copy_.groups[i];
      local /= side;
    }
    return indices.size() == 1 ? fmt::format("work-item {}", indices[0])
                               : fmt::format("work-item ({})", fmt::join(indices, ", "));
  }

  // As "a[17]", or "image(3, 4)". Of an overrun, the element in which it leaves the array.
  [[nodiscard]] std::string element(const cl_ulong* incident, bool is_outside) const {
    const ArrayUse& array = reading_.arrays.at(incident[1]);
    if (const Shadow& shadow = shadows_[incident[1]]; shadow.image != nullptr) {
      std::vector<std::int64_t> coordinates;
      for (std::uint64_t texel = incident[2] / shadow.granule.value;
           const std::uint64_t side : shadow.image->sides) {
        coordinates.push_back(static_cast<std::int64_t>(
            is_outside ? log_[log_stray_texel + coordinates.size()] : texel % side));
        texel /= side;
      }
      return fmt::format("{}({})", array.name, fmt::join(coordinates, ", "));
    }
    const auto offset = static_cast<std::int64_t>(incident[2]);
    const auto size = static_cast<std::int64_t>(array.element.value);
    const auto length = static_cast<std::int64_t>(shadows_[incident[1]].size.value) / size;
    return fmt::format(
        "{}[{}]", array.name,
        offset < 0 ? (offset + 1) / size - 1 : std::max(offset / size, is_outside ? length : 0));
  }

  [[nodiscard]] std::optional<std::string> overrun(std::size_t in_log) const {
    const cl_ulong* incident = log_.data() + in_log;
    if (incident[0] == 0)
      return std::nullopt;
    const ArrayUse& array = reading_.arrays.at(incident[1]);
    const Shadow& shadow = shadows_[incident[1]];
    const bool is_read = incident[5] == static_cast<cl_ulong>(AccessKind::load);
    const std::string extent =
        shadow.image != nullptr  ? fmt::format("has {} texels{}", fmt::join(shadow.image->sides, " x "),
                                              is_read ? ", and no sampler clamps or repeats this read" : "")
        : shadow.size == Bytes{} ? "is null"
                                 : "has " + counted(shadow.size.value / array.element.value, "element");
    return fmt::format("{}: {} {} {}, out of bounds: {} {}", describe(reading_.sites.at(incident[3]).line),
                       work_item(incident[4]), is_read ? "reads" : "writes", element(incident, true),
                       array.name, extent);
  }

  [[nodiscard]] std::optional<std::string> race() const {
    const cl_ulong* incident = log_.data() + log_race;
    if (incident[0] == 0)
      return std::nullopt;
    const cl_ulong other = incident[5] >> site_bits();
    return fmt::format("a race on {}: {} at {} and {} at {}", element(incident, false),
                       other == incident[4] ? "another work-item" : work_item(other),
                       describe(reading_.sites.at(incident[5] - (other << site_bits())).line),
                       work_item(incident[4]), describe(reading_.sites.at(incident[3]).line));
  }

  Context& context_;
  const KernelReading& reading_;
  KernelArrays& arrays_;
  Point point_;
  const cl::Program& program_;
  BoundKernel copy_;
  std::vector<Shadow> shadows_;  // As the reading's arrays.
  std::optional<RequestSample> sample_;
  Workgroups part_;
  std::vector<cl_ulong> log_;
};

// The compiler may contract and vectorise the two differently, so this asks only that they are plainly the
// same.
void require_same_outputs(Context& context, KernelArrays& arrays, BoundKernel& original, Window window) {
  constexpr Share tolerance{1e-3};
  std::map<std::size_t, Array> copied;
  for (const std::size_t index : arrays.outputs())
    arrays[index].copy_to(copied.emplace(index, context.allocate(arrays[index].size())).first->second.buffer,
                          arrays.part_of(index, window));
  context.queue.finish();
  arrays.attach(original);
  arrays.reset(window);
  arrays.run(original, window);
  for (const auto& [index, copy] : copied) {
    GuardedArray& array = arrays[index];
    const Window part = arrays.part_of(index, window);
    const float floor = tolerance_floor(array, copy.buffer, part, Rounding::other);
    if (array.agreeing(copy.buffer, part, tolerance, floor) != part.count)
      throw NotObserved(
          fmt::format("its copy leaves other values in {}", original.kernel.arguments[index].name));
  }
}

}  // namespace

Observation observe_launch(Context& context, const KernelReading& reading, KernelArrays& arrays,
                           BoundKernel& original, Window window, Requests requests) {
  if (crashes_on_atomics(context.info))
    throw NotObserved("the device has no 64-bit atomics that its compiler can build");
  arrays.attach(original);
  Observation seen;
  try {
    seen = with_faults([&] {
      return ObservedLaunch{context, reading, arrays, original, requests}.run(window);
    });
  } catch (const BuildFault& fault) {
    // The compiler decides, since some drivers have these and do not list them.
    throw NotObserved(context.info.has_64_bit_atomics ? "its copy does not build: " + first_error(fault)
                                                      : "the device has no 64-bit atomics");
  } catch (const Fault& fault) {
    throw NotObserved(fmt::format("its copy does not run: {}", fault.what()));
  }
  if (!seen.overrun && !seen.race)
    require_same_outputs(context, arrays, original, window);
  return seen;
}

}  // namespace clsweep
