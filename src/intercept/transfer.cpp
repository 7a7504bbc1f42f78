#include "intercept/transfer.hpp"

namespace clsweep::preload {
namespace {

// In bytes, rows and slices.
Sides region_of(const std::size_t* region, cl_mem image = nullptr) {
  if (region == nullptr)
    return {};
  const auto texel =
      image != nullptr ? info<std::size_t>(REAL(clGetImageInfo), CL_IMAGE_ELEMENT_SIZE, image) : 1;
  return {region[0] * texel, region[1], region[2]};
}

std::size_t volume(const Sides& region) {
  return region[0] * region[1] * region[2];
}

// A pitch of 0 stands for tight packing.
HostBytes rows_at(const void* start, const Sides& region, std::size_t row_pitch, std::size_t slice_pitch) {
  row_pitch = row_pitch > 0 ? row_pitch : region[0];
  return {static_cast<const char*>(start), region, row_pitch,
          slice_pitch > 0 ? slice_pitch : row_pitch * region[1]};
}

HostBytes texels_at(const void* start, cl_mem image, const Sides& region, std::size_t row_pitch,
                    std::size_t slice_pitch) {
  // Drivers disagree on which pitch parts the layers of such an image.
  const bool is_unclear =
      slice_pitch > 0 && slice_pitch != row_pitch &&
      info<cl_mem_object_type>(REAL(clGetMemObjectInfo), CL_MEM_TYPE, image) == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  return rows_at(is_unclear ? nullptr : start, region, row_pitch, slice_pitch);
}

template <class Event>
Transfer plain(Spent activity, const Event& call) {
  const auto& [queue, buffer, blocks, offset, size, host, waits, events, event] = call.arguments;
  return {activity, size, host_bytes(host, size), buffer, offset};
}

template <class Event>
Transfer rectangle(Spent activity, const Event& call) {
  const auto& [queue, buffer, blocks, buffer_origin, origin, region, buffer_row_pitch, buffer_slice_pitch,
               row_pitch, slice_pitch, start, waits, events, event] = call.arguments;
  HostBytes host = rows_at(start, region_of(region), row_pitch, slice_pitch);
  if (start != nullptr && origin != nullptr)
    host.start += origin[0] + origin[1] * host.row_pitch + origin[2] * host.slice_pitch;
  return {activity, volume(host.region), host};
}

template <class Event>
Transfer texels(Spent activity, const Event& call) {
  const auto& [queue, image, blocks, origin, region, row_pitch, slice_pitch, start, waits, events, event] =
      call.arguments;
  const HostBytes host = texels_at(start, image, region_of(region, image), row_pitch, slice_pitch);
  return {activity, volume(host.region), host};
}

// The two numbers are those of the call's arguments.
template <std::size_t image, std::size_t region, class Event>
Transfer on_image(const Event& call) {
  return {Spent::device_copy,
          volume(region_of(std::get<region>(call.arguments), std::get<image>(call.arguments)))};
}

}  // namespace

Transfer transfer_of(const Call<clEnqueueReadBuffer>& call) {
  return plain(Spent::download, call);
}
Transfer transfer_of(const Call<clEnqueueWriteBuffer>& call) {
  return plain(Spent::upload, call);
}
Transfer transfer_of(const Call<clEnqueueReadBufferRect>& call) {
  return rectangle(Spent::download, call);
}
Transfer transfer_of(const Call<clEnqueueWriteBufferRect>& call) {
  return rectangle(Spent::upload, call);
}
Transfer transfer_of(const Call<clEnqueueReadImage>& call) {
  return texels(Spent::download, call);
}
Transfer transfer_of(const Call<clEnqueueWriteImage>& call) {
  return texels(Spent::upload, call);
}
Transfer transfer_of(const Call<clEnqueueCopyBuffer>& call) {
  return {Spent::device_copy, std::get<5>(call.arguments)};
}
Transfer transfer_of(const Call<clEnqueueCopyBufferRect>& call) {
  return {Spent::device_copy, volume(region_of(std::get<5>(call.arguments)))};
}
Transfer transfer_of(const Call<clEnqueueCopyImage>& call) {
  return on_image<1, 5>(call);
}
Transfer transfer_of(const Call<clEnqueueCopyImageToBuffer>& call) {
  return on_image<1, 4>(call);
}
Transfer transfer_of(const Call<clEnqueueCopyBufferToImage>& call) {
  return on_image<2, 5>(call);
}
Transfer transfer_of(const Call<clEnqueueFillBuffer>& call) {
  return {Spent::device_copy, std::get<5>(call.arguments)};
}
Transfer transfer_of(const Call<clEnqueueFillImage>& call) {
  return on_image<1, 4>(call);
}
Transfer transfer_of(const Call<clEnqueueSVMMemFill>& call) {
  return {Spent::device_copy, std::get<4>(call.arguments)};
}

// Only the driver knows how much has to move.
Transfer transfer_of(const Call<clEnqueueMigrateMemObjects>& call) {
  return {(std::get<3>(call.arguments) & CL_MIGRATE_MEM_OBJECT_HOST) != 0 ? Spent::download : Spent::upload};
}

Mapping mapping_of(const Call<clEnqueueMapBuffer>& call) {
  const auto& [queue, buffer, blocks, flags, offset, size, waits, events, event, status] = call.arguments;
  return {flags, buffer, size, host_bytes(call.result, size)};
}

Mapping mapping_of(const Call<clEnqueueMapImage>& call) {
  const auto& [queue, image, blocks, flags, origin, region, row_pitch, slice_pitch, waits, events, event,
               status] = call.arguments;
  const Sides sides = region_of(region, image);
  return {flags, image, volume(sides),
          call.succeeded
              ? texels_at(call.result, image, sides, *row_pitch, slice_pitch != nullptr ? *slice_pitch : 0)
              : HostBytes{}};
}

Mapping mapping_of(const Call<clEnqueueSVMMap>& call) {
  const auto& [queue, blocks, flags, start, size, waits, events, event] = call.arguments;
  return {flags, nullptr, size, host_bytes(start, size)};
}

}  // namespace clsweep::preload
