#include "intercept/contents.hpp"

#include <algorithm>
#include <initializer_list>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clsweep::preload {
namespace {

constexpr std::size_t piece_size = 8 << 20;

void require(cl_int status) {
  if (status != CL_SUCCESS)
    throw NotSaved("its data could not be read: OpenCL error " + std::to_string(status));
}

template <class Value>
Value property(cl_mem memory, cl_mem_info what) {
  return info<Value>(REAL(clGetMemObjectInfo), what, memory);
}

Sides sides_of(cl_mem image, cl_mem_object_type type) {
  const auto side = [&](cl_image_info what) {
    return std::max<std::size_t>(info<std::size_t>(REAL(clGetImageInfo), what, image), 1);
  };
  const std::size_t width = side(CL_IMAGE_WIDTH);
  switch (type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {width, side(CL_IMAGE_ARRAY_SIZE), 1};
    case CL_MEM_OBJECT_IMAGE2D: return {width, side(CL_IMAGE_HEIGHT), 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {width, side(CL_IMAGE_HEIGHT), side(CL_IMAGE_ARRAY_SIZE)};
    case CL_MEM_OBJECT_IMAGE3D: return {width, side(CL_IMAGE_HEIGHT), side(CL_IMAGE_DEPTH)};
    default: return {width, 1, 1};
  }
}

}  // namespace

Contents::Contents(cl_mem memory)
    : memory_(memory), type_(property<cl_mem_object_type>(memory, CL_MEM_TYPE)), whole_(memory) {
  sides_[0] = property<std::size_t>(memory, CL_MEM_SIZE);
  if (is_image()) {
    if (info<cl_uint>(REAL(clGetImageInfo), CL_IMAGE_NUM_MIP_LEVELS, memory) > 1)
      throw NotSaved("it uses an image with mipmaps");
    texel_ = info<std::size_t>(REAL(clGetImageInfo), CL_IMAGE_ELEMENT_SIZE, memory);
    sides_ = sides_of(memory, type_);
  }
  if (size() == 0)
    throw NotSaved("the driver does not tell the size of its data");
  // An image may take any part of what it lies over.
  std::size_t extent = size();
  for (bool over_another = is_image();;) {
    auto* parent = property<cl_mem>(whole_, CL_MEM_ASSOCIATED_MEMOBJECT);
    if (parent == nullptr && over_another)
      parent = info<cl_mem>(REAL(clGetImageInfo), CL_IMAGE_BUFFER, whole_);
    if (parent == nullptr)
      break;
    if (over_another)
      extent = std::max(extent, property<std::size_t>(parent, CL_MEM_SIZE));
    else
      first_ += property<std::size_t>(whole_, CL_MEM_OFFSET);
    whole_ = parent;
    over_another = property<cl_mem_object_type>(parent, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER;
  }
  end_ = first_ + extent;
}

Json Contents::description() const {
  using capture::spool::ArgumentKind;
  if (!is_image())
    return {{"kind", ArgumentKind::buffer}, {"size", size()}};
  const auto format = info<cl_image_format>(REAL(clGetImageInfo), CL_IMAGE_FORMAT, memory_);
  return {{"kind", ArgumentKind::image},
          {"type", type_},
          {"channel_order", format.image_channel_order},
          {"channel_type", format.image_channel_data_type},
          {"sides", sides_}};
}

bool Contents::is_same(const Contents& other) const {
  return memory_ == other.memory_ || (!is_image() && !other.is_image() && whole_ == other.whole_ &&
                                      first_ == other.first_ && end_ == other.end_);
}

bool Contents::overlaps(const Contents& other) const {
  return whole_ == other.whole_ && first_ < other.end_ && other.first_ < end_;
}

Sides Contents::piece_at(const Sides& origin) const {
  Sides region{1, 1, 1};
  std::size_t room = piece_size / texel_;
  for (std::size_t i = 0; i < region.size() && room > 0; ++i) {
    region.at(i) = std::min(room, sides_.at(i) - origin.at(i));
    room = region.at(i) == sides_.at(i) ? room / sides_.at(i) : 0;
  }
  return region;
}

void Contents::read(cl_command_queue queue, Waiting& waiting,
                    const std::function<bool(std::string_view)>& take) const {
  auto piece = std::make_unique<std::string>(std::min(piece_size, size()), '\0');
  // A 1D image over a buffer is that buffer's first bytes, and PoCL crashes when asked to copy the image.
  cl_mem bytes = type_ == CL_MEM_OBJECT_IMAGE1D_BUFFER
                     ? info<cl_mem>(REAL(clGetImageInfo), CL_IMAGE_BUFFER, memory_)
                 : is_image() ? nullptr
                              : memory_;
  // A copy on the device packs an image, and gets round a program's ban on reading.
  Owned<cl_mem> copy;
  if (bytes == nullptr ||
      (property<cl_mem_flags>(bytes, CL_MEM_FLAGS) & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) != 0) {
    cl_int status = CL_SUCCESS;
    copy.reset(REAL(clCreateBuffer)(property<cl_context>(memory_, CL_MEM_CONTEXT), CL_MEM_READ_WRITE,
                                    piece->size(), nullptr, &status));
    require(status);
  }
  cl_event event = nullptr;
  const auto finish = [&](cl_int status) {
    require(status);
    if (const Owned<cl_event> owned{event}; !waiting.until_ended(queue, event))
      require(status_of(event));
  };
  for (std::size_t done = 0; done < size() / texel_;) {
    const Sides origin{done % sides_[0], done / sides_[0] % sides_[1], done / sides_[0] / sides_[1]};
    const Sides region = piece_at(origin);
    const std::size_t texels = region[0] * region[1] * region[2];
    if (bytes == nullptr)
      finish(REAL(clEnqueueCopyImageToBuffer)(queue, memory_, copy.get(), origin.data(), region.data(), 0, 0,
                                              nullptr, &event));
    else if (copy)
      finish(REAL(clEnqueueCopyBuffer)(queue, bytes, copy.get(), done * texel_, 0, texels * texel_, 0,
                                       nullptr, &event));
    try {
      finish(REAL(clEnqueueReadBuffer)(queue, copy ? copy.get() : bytes, CL_FALSE, copy ? 0 : done * texel_,
                                       texels * texel_, piece->data(), 0, nullptr, &event));
    } catch (const GaveUp&) {
      [[maybe_unused]] const std::string* yet_to_be_written = piece.release();
      throw;
    }
    if (!take(std::string_view{*piece}.substr(0, texels * texel_)))
      return;
    done += texels;
  }
}

std::uint64_t fingerprint_of(const std::vector<Argument>& arguments) {
  std::string bytes;
  const auto add = [&](std::initializer_list<std::uint64_t> numbers) {
    bytes.append(reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(std::uint64_t));
  };
  std::vector<Contents> earlier;
  for (const Argument& argument : arguments) {
    add({argument.index()});
    if (const auto* value = std::get_if<Value>(&argument)) {
      add({value->bytes.size()});
      bytes += value->bytes;
    } else if (const auto* local = std::get_if<LocalMemory>(&argument)) {
      add({local->size});
    } else if (const auto* sampler = std::get_if<Sampler>(&argument)) {
      add({sampler->normalized ? 1U : 0U, sampler->addressing, sampler->filter});
    } else if (const auto* memory = std::get_if<Memory>(&argument)) {
      const Contents own{memory->handle};
      const std::string image = own.is_image() ? own.description().dump() : "";
      add({own.size(), image.size()});
      bytes += image;
      for (const Contents& other : earlier)
        add({own.is_same(other) ? 1U : 0U, own.overlaps(other) ? 1U : 0U});
      earlier.push_back(own);
    }
  }
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace clsweep::preload
