#pragma once
// What each call that moves data moves.

#include "intercept/events.hpp"

namespace clsweep::preload {

// Rows of bytes in the host's memory. With no start, where they lie is not known.
struct HostBytes {
  const char* start = nullptr;
  Sides region{};  // Bytes, rows and slices.
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  [[nodiscard]] const char* end() const {
    return start + (region[2] - 1) * slice_pitch + (region[1] - 1) * row_pitch + region[0];
  }
  [[nodiscard]] bool overlaps(const HostBytes& other) const {
    return std::less{}(start, other.end()) && std::less{}(other.start, end());
  }
};

inline HostBytes host_bytes(const void* start, std::size_t size) {
  return {static_cast<const char*>(start), {size, 1, 1}};
}

struct Transfer {
  Spent activity;
  std::size_t bytes = 0;
  HostBytes host;
  // Of a plain read or write.
  cl_mem buffer = nullptr;
  std::size_t offset = 0;
};

Transfer transfer_of(const Call<clEnqueueReadBuffer>& call);
Transfer transfer_of(const Call<clEnqueueWriteBuffer>& call);
Transfer transfer_of(const Call<clEnqueueReadBufferRect>& call);
Transfer transfer_of(const Call<clEnqueueWriteBufferRect>& call);
Transfer transfer_of(const Call<clEnqueueReadImage>& call);
Transfer transfer_of(const Call<clEnqueueWriteImage>& call);
Transfer transfer_of(const Call<clEnqueueCopyBuffer>& call);
Transfer transfer_of(const Call<clEnqueueCopyBufferRect>& call);
Transfer transfer_of(const Call<clEnqueueCopyImage>& call);
Transfer transfer_of(const Call<clEnqueueCopyImageToBuffer>& call);
Transfer transfer_of(const Call<clEnqueueCopyBufferToImage>& call);
Transfer transfer_of(const Call<clEnqueueFillBuffer>& call);
Transfer transfer_of(const Call<clEnqueueFillImage>& call);
Transfer transfer_of(const Call<clEnqueueSVMMemFill>& call);
Transfer transfer_of(const Call<clEnqueueMigrateMemObjects>& call);

// Where the mapped bytes lie is known once the call has succeeded.
struct Mapping {
  cl_map_flags flags;
  cl_mem memory;
  std::size_t bytes;
  HostBytes host;
};

Mapping mapping_of(const Call<clEnqueueMapBuffer>& call);
Mapping mapping_of(const Call<clEnqueueMapImage>& call);
Mapping mapping_of(const Call<clEnqueueSVMMap>& call);

}  // namespace clsweep::preload
