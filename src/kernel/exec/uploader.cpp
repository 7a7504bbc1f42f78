#include "kernel/exec/uploader.hpp"

#include <algorithm>
#include <filesystem>
#include <future>
#include <string>
#include <thread>

namespace clsweep {
namespace {

constexpr Bytes upload_piece = MiB * 4;
constexpr std::uint64_t most_readers = 8;

// Under any of its names.
bool is_same_data(const DataFile& one, const DataFile& other) {
  std::error_code gone;
  return one.start == other.start && one.size == other.size &&
         std::filesystem::equivalent(one.path, other.path, gone);
}

}  // namespace

// One core reads far more slowly than a link carries.
void Uploader::send(const DataFile& file, const cl::Buffer& to) {
  const auto send_every = [&](std::uint64_t first, std::uint64_t stride) {
    std::string piece;
    for (Bytes at = upload_piece * first; at < file.size; at = at + upload_piece * stride) {
      file.read_into(piece, at, upload_piece);
      context_.queue.enqueueWriteBuffer(to, CL_TRUE, at.value, piece.size(), piece.data());
    }
  };
  const std::uint64_t readers = std::clamp<std::uint64_t>(
      std::min<std::uint64_t>(std::thread::hardware_concurrency(), file.size.value / upload_piece.value), 1,
      most_readers);
  std::vector<std::future<void>> others;
  for (std::uint64_t reader = 1; reader < readers; ++reader)
    others.push_back(std::async(std::launch::async, send_every, reader, readers));
  send_every(0, readers);
  for (std::future<void>& other : others)
    other.get();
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
