#include <sstream>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "intercept/spool.hpp"
#include "kernel/exec/bound_kernel.hpp"
#include "kernel/exec/declare.hpp"
#include "kernel/source/source.hpp"
#include "studies/program/replay.hpp"

namespace clsweep::capture {
namespace {

// Behind a buffer, so that a trial which overruns it a little does no harm. Its start is watched.
constexpr Bytes slack = MiB;
constexpr std::size_t guard_size = 4096;
constexpr char guard_byte = '\xA5';
// NVIDIA's driver reports a few bytes for a kernel that declares none.
constexpr cl_ulong local_bytes_of_no_array = 8;

// The folder has to stand alone, so headers go into the source and their folders out of the options.
void take_in_headers(const SavedCall& call, ReplayFacts& facts) {
  std::vector<std::string> kept;
  std::istringstream words{call.options};
  for (std::string word; words >> word;) {
    if (word == "-I")
      words >> word;
    else if (!word.starts_with("-I"))
      kept.push_back(word);
  }
  facts.options = join(kept, " ");
  facts.source = with_own_headers(read_file(call.folder / spool::source_file, MiB * 64),
                                  (call.directory / (call.entry + ".cl")).string(), call.options);
}

void require_describable(const SavedArgument& argument, const Parameter& parameter) {
  if (parameter.spelling.starts_with("image") || parameter.spelling == "sampler_t")
    throw InputError("it uses an image or a sampler");
  if (parameter.space == Space::global && !argument.buffer)
    throw InputError(fmt::format("its argument {} is null, or no plain buffer", parameter.name));
}

cl::NDRange range_of(const Grid& sides, std::size_t dimensions) {
  return dimensions == 1   ? cl::NDRange{sides[0]}
         : dimensions == 2 ? cl::NDRange{sides[0], sides[1]}
                           : cl::NDRange{sides[0], sides[1], sides[2]};
}

class OpenclReplay final : public Replay {
 public:
  OpenclReplay(const SavedCall& call, const DeviceInfo& device)
      : call_(call),
        context_(device),
        dimensions_(static_cast<std::size_t>(std::ranges::find(call.global, 0U) - call.global.begin())) {
    take_in_headers(call, facts_);
    const DescribedSource kernel =
        described_source({call.entry + ".cl", facts_.source}, {.options = facts_.options});
    const Point point = point_of({.kernel = call.entry}, GiB, Workgroups{1}, {});
    facts_.signature = read_signature(context_, kernel, point, call.entry);
    if (facts_.signature.parameters.size() != call.arguments.size())
      throw InputError("the driver does not tell the types of its arguments");
    for (std::size_t i = 0; i < call.arguments.size(); ++i)
      require_describable(call.arguments[i], facts_.signature.parameters[i]);
    entry_ = entry_point(build_kernel(context_, kernel, point), call.entry, kernel);
    facts_.has_own_local_arrays =
        entry_.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(context_.device) > local_bytes_of_no_array;
    const Grid local = call.local[0] > 0 ? call.local : drivers_choice();
    facts_.launch = {{1, 1, 1}};
    for (std::size_t i = 0; i < dimensions_; ++i) {
      if (call.global[i] % local[i] != 0)
        throw InputError("its last group is smaller than the others");
      facts_.launch.groups[i] = call.global[i] / local[i];
      facts_.launch.shape.sides[i] = static_cast<std::uint32_t>(local[i]);
    }
  }

  [[nodiscard]] const ReplayFacts& facts() const override { return facts_; }

  void write(std::size_t buffer, std::string_view bytes, Bytes offset) override {
    with_faults([&] {
      Held& held = held_[buffer];
      if (held.size < Bytes{bytes.size()}) {
        held.size = Bytes{bytes.size()};
        held.array.reset();
        held.array = context_.allocate(held.size + (is_guarded(buffer) ? slack : Bytes{}));
        if (is_guarded(buffer))
          set_guard(held);
      }
      context_.queue.enqueueWriteBuffer(held.array->buffer, CL_TRUE, offset.value, bytes.size(),
                                        bytes.data());
    });
  }

  std::string_view read(std::size_t buffer, Bytes size) override {
    Held& held = held_.at(buffer);
    held.copy.resize(size.value);
    with_faults([&] {
      context_.queue.enqueueReadBuffer(held.array->buffer, CL_TRUE, 0, size.value, held.copy.data());
    });
    return held.copy;
  }

  std::optional<Seconds> run(const CapturedLaunch& launch) override {
    return with_faults([&]() -> std::optional<Seconds> {
      Grid global{};
      Grid local{};
      for (std::size_t i = 0; i < global.size(); ++i)
        global[i] = launch.groups[i] * (local[i] = launch.shape.sides[i]);
      if (!set_arguments(launch.shape.size()))
        return std::nullopt;
      cl::Event event;
      try {
        context_.queue.enqueueNDRangeKernel(entry_, cl::NullRange, range_of(global, dimensions_),
                                            range_of(local, dimensions_), nullptr, &event);
      } catch (const cl::Error&) {
        return std::nullopt;
      }
      event.wait();
      return guards_are_whole() ? std::optional{event_time(event, event)} : std::nullopt;
    });
  }

 private:
  struct Held {  // NOLINT(bugprone-exception-escape): moving a cl::Buffer may throw.
    Bytes size;
    std::optional<Array> array;
    std::string copy;
  };

  // Constant memory is too small for any slack.
  [[nodiscard]] bool is_guarded(std::size_t buffer) const {
    return !facts_.signature.parameters[buffer].is_const;
  }

  void set_guard(const Held& held) const {
    context_.queue.enqueueFillBuffer(held.array->buffer, guard_byte, held.size.value, guard_size);
  }

  bool guards_are_whole() {
    bool whole = true;
    for (const auto& [buffer, held] : held_) {
      std::string guard(guard_size, guard_byte);
      if (is_guarded(buffer))
        context_.queue.enqueueReadBuffer(held.array->buffer, CL_TRUE, held.size.value, guard_size,
                                         guard.data());
      if (guard.find_first_not_of(guard_byte) != std::string::npos) {
        whole = false;
        set_guard(held);
      }
    }
    return whole;
  }

  // False if the local memory does not fit.
  bool set_arguments(GroupSize size) {
    Bytes local_memory;
    for (cl_uint index = 0; const SavedArgument& argument : call_.arguments) {
      if (argument.buffer) {
        entry_.setArg(index, held_.at(*argument.buffer).array->buffer);
      } else if (!argument.value.empty()) {
        entry_.setArg(index, argument.value.size(), argument.value.data());
      } else {
        const Bytes bytes = local_memory_for(argument.size, facts_.launch.shape.size(), size);
        local_memory = local_memory + bytes;
        entry_.setArg(index, cl::Local(bytes.value));
      }
      ++index;
    }
    return local_memory.value <= context_.device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  }

  Grid drivers_choice() {
    if (const auto& shape = facts_.signature.required_shape)
      return {shape->sides[0], shape->sides[1], shape->sides[2]};
    cl::Kernel probe{context_.build("the probe of the driver's choice", embedded_source("local_size.cl")),
                     "local_size"};
    Grid local{};
    const cl::Buffer buffer{context_.context, CL_MEM_READ_WRITE, sizeof local};
    probe.setArg(0, buffer);
    context_.queue.enqueueNDRangeKernel(probe, cl::NullRange, range_of(call_.global, dimensions_));
    context_.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof local, local.data());
    const std::size_t most = entry_.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(context_.device);
    while (local[0] * local[1] * local[2] > most) {
      const auto i = static_cast<std::size_t>(std::ranges::max_element(local) - local.begin());
      while (call_.global[i] % --local[i] != 0)
        continue;
    }
    return local;
  }

  const SavedCall& call_;
  Context context_;
  std::size_t dimensions_;
  ReplayFacts facts_{};
  cl::Kernel entry_;
  std::map<std::size_t, Held> held_;
};

}  // namespace

std::unique_ptr<Replay> open_replay(const SavedCall& call, const DeviceInfo& device) {
  return with_faults([&] { return std::make_unique<OpenclReplay>(call, device); });
}

}  // namespace clsweep::capture
