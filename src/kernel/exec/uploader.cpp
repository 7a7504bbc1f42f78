#include "kernel/exec/uploader.hpp"

#include <algorithm>
#include <filesystem>
#include <string>

namespace clsweep {
namespace {

constexpr Bytes upload_piece = MiB * 16;

// Under any of its names.
bool is_same_data(const DataFile& one, const DataFile& other) {
  std::error_code gone;
  return one.start == other.start && one.size == other.size &&
         std::filesystem::equivalent(one.path, other.path, gone);
}

}  // namespace

void Uploader::send(const DataFile& file, const cl::Buffer& to) {
  for (Bytes done; done < file.size; done = done + upload_piece) {
    const std::string piece = file.read(done, upload_piece);
    context_.queue.enqueueWriteBuffer(to, CL_TRUE, done.value, piece.size(), piece.data());
  }
}

void Uploader::upload(const DataFile& file, const cl::Buffer& to) {
  auto copy = std::ranges::find_if(copies_, [&](const auto& kept) { return is_same_data(kept.first, file); });
  if (copy == copies_.end()) {
    if (file.size > room_)
      return send(file, to);
    const cl::Buffer buffer{context_.context, CL_MEM_READ_WRITE, file.size.value};
    send(file, buffer);
    room_ = room_ - file.size;
    copy = copies_.emplace(copies_.end(), file, buffer);
  }
  context_.queue.enqueueCopyBuffer(copy->second, to, 0, 0, file.size.value);
}

void Uploader::keep_copies(Bytes room) {
  copies_.clear();
  room_ = room;
}

}  // namespace clsweep
