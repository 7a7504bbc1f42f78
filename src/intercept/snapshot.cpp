#include "intercept/snapshot.hpp"

#include <algorithm>
#include <fstream>
#include <memory>

namespace clsweep::preload {
namespace {

constexpr std::size_t piece_size = 8 << 20;

void require(cl_int status) {
  if (status != CL_SUCCESS)
    throw NotSaved("its buffers could not be read: OpenCL error " + std::to_string(status));
}

// Where a buffer or a sub-buffer lies.
struct Extent {
  cl_mem whole;
  std::size_t first;
  std::size_t end;
  friend bool operator==(const Extent&, const Extent&) = default;
};

Extent extent_of(const Argument& argument) {
  auto* parent =
      info<cl_mem>(REAL(clGetMemObjectInfo), argument.buffer, cl_mem_info{CL_MEM_ASSOCIATED_MEMOBJECT});
  const auto first = info<std::size_t>(REAL(clGetMemObjectInfo), argument.buffer, cl_mem_info{CL_MEM_OFFSET});
  return {parent != nullptr ? parent : argument.buffer, first, first + argument.size};
}

}  // namespace

Snapshot::Snapshot(const Outbox& outbox, const Call& call, std::vector<Argument> arguments)
    : queue_(call.queue), arguments_(std::move(arguments)), folder_(outbox) {
  auto* program = info<cl_program>(REAL(clGetKernelInfo), call.kernel, cl_kernel_info{CL_KERNEL_PROGRAM});
  auto* device =
      info<cl_device_id>(REAL(clGetCommandQueueInfo), queue_, cl_command_queue_info{CL_QUEUE_DEVICE});
  const std::string source = info_text(REAL(clGetProgramInfo), program, cl_program_info{CL_PROGRAM_SOURCE});
  if (source.empty())
    throw NotSaved("it came from a binary or from linking, with no source; turn off any cache of kernels");
  if (call.has_offset)
    throw NotSaved("it is launched with a global offset");
  std::error_code unknown;
  description_ = {{"options", info_text(REAL(clGetProgramBuildInfo), program, device,
                                        cl_program_build_info{CL_PROGRAM_BUILD_OPTIONS})},
                  {"directory", std::filesystem::current_path(unknown).string()},
                  {"offset", Range{}.global},
                  {"arguments", Json::array()}};
  describe_arguments();
  std::uint64_t bytes = source.size();
  for (const std::size_t index : distinct_buffers_)
    bytes += arguments_[index].size;
  folder_.reserve(bytes);
  folder_.append(capture::spool::source_file, source);

  if (!call.waits.empty())
    require(REAL(clWaitForEvents)(static_cast<cl_uint>(call.waits.size()), call.waits.data()));
  require(REAL(clFinish)(queue_));
  for (const std::size_t index : distinct_buffers_)
    save(index, ".in");
}

void Snapshot::describe_arguments() {
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    const Argument& argument = arguments_[index];
    if (argument.kind == Argument::Kind::shared_virtual || argument.kind == Argument::Kind::unset)
      throw NotSaved("it uses shared virtual memory");
    Json& entry = description_["arguments"].emplace_back(Json{{"size", argument.size}});
    using enum capture::spool::ArgumentKind;
    entry["kind"] = argument.kind == Argument::Kind::value   ? value
                    : argument.kind == Argument::Kind::local ? local_memory
                                                             : buffer;
    if (argument.kind == Argument::Kind::value)
      entry["bytes"] = std::vector<std::uint8_t>(argument.value.begin(), argument.value.end());
    if (argument.kind != Argument::Kind::buffer)
      continue;
    const Extent own = extent_of(argument);
    entry["owner"] = index;
    for (const std::size_t earlier : distinct_buffers_) {
      const Extent other = extent_of(arguments_[earlier]);
      if (own == other)
        entry["owner"] = earlier;
      else if (own.whole == other.whole && own.first < other.end && other.first < own.end)
        overlapping_.insert({index, earlier});
    }
    if (entry["owner"] == index)
      distinct_buffers_.push_back(index);
  }
}

// In pieces, until `take` returns false.
template <class Take>
void Snapshot::read(const Argument& argument, const Take& take) const {
  std::string piece(std::min(piece_size, argument.size), '\0');
  std::unique_ptr<std::remove_pointer_t<cl_mem>, cl_int (*)(cl_mem)> readable{nullptr,
                                                                              REAL(clReleaseMemObject)};
  if ((info<cl_mem_flags>(REAL(clGetMemObjectInfo), argument.buffer, cl_mem_info{CL_MEM_FLAGS}) &
       (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) != 0) {
    cl_int status = CL_SUCCESS;
    readable.reset(REAL(clCreateBuffer)(
        info<cl_context>(REAL(clGetMemObjectInfo), argument.buffer, cl_mem_info{CL_MEM_CONTEXT}),
        CL_MEM_READ_WRITE, piece.size(), nullptr, &status));
    require(status);
  }
  for (std::size_t first = 0; first < argument.size; first += piece.size()) {
    const std::size_t size = std::min(piece.size(), argument.size - first);
    if (readable) {
      require(REAL(clEnqueueCopyBuffer)(queue_, argument.buffer, readable.get(), first, 0, size, 0, nullptr,
                                        nullptr));
      require(REAL(clFinish)(queue_));
    }
    require(REAL(clEnqueueReadBuffer)(queue_, readable ? readable.get() : argument.buffer, CL_TRUE,
                                      readable ? 0 : first, size, piece.data(), 0, nullptr, nullptr));
    if (!take(std::string_view{piece}.substr(0, size)))
      return;
  }
}

void Snapshot::save(std::size_t index, const char* extension) const {
  read(arguments_[index], [&](std::string_view piece) {
    folder_.append(std::to_string(index) + extension, piece);
    return true;
  });
}

bool Snapshot::has_changed(std::size_t index) const {
  std::ifstream file{folder_.path() / (std::to_string(index) + ".in"), std::ios::binary};
  std::string before;
  bool same = true;
  read(arguments_[index], [&](std::string_view piece) {
    before.resize(piece.size());
    same = file.read(before.data(), static_cast<std::streamsize>(before.size())) && before == piece;
    return same;
  });
  return !same;
}

void Snapshot::complete(const Json& facts) {
  for (const std::size_t index : distinct_buffers_) {
    if (!has_changed(index))
      continue;
    if (overlapping_.contains(index))
      throw NotSaved("it writes a buffer that partly overlaps another of its arguments");
    folder_.reserve(arguments_[index].size);
    save(index, ".out");
  }
  description_.update(facts);
  folder_.append(capture::spool::call_file, json_text(description_));
}

}  // namespace clsweep::preload
