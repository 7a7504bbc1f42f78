#include "kernel/exec/guarded_array.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

namespace clsweep {
namespace {

constexpr Bytes full_guard = MiB;
constexpr Bytes guard_alignment = KiB * 4;  // A sub-buffer must start on the device's alignment.

// The guards give way to an array that only just fits in a buffer.
Bytes guard_for(Bytes size, const DeviceInfo& device) {
  if (size > device.max_buffer)
    throw Refusal(fmt::format("an array of {} is over the device's largest buffer", describe(size)));
  const Bytes room = (device.max_buffer - size) / 2;
  return std::min(full_guard, guard_alignment * (room.value / guard_alignment.value));
}

}  // namespace

GuardedArray::GuardedArray(const Context& context, SupportProgram& support, Uploader& uploader,
                           ElementType scalar, Bytes size, Content content)
    : context_(context),
      support_(support),
      uploader_(uploader),
      scalar_(scalar),
      size_(size),
      guard_(guard_for(size, context.info)),
      content_(content),
      all_(context.allocate(size + guard_ * 2)) {
  try {
    const cl_buffer_region region{guard_.value, size.value};
    buffer_ = all_.buffer.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    for (const Window& guard : guards())
      support_.run("fill", guard, guard_operands());
    if (content_.file != nullptr)
      uploader_.upload(*content_.file, buffer_);
    else
      reset(whole());
    // An input left at zero would compress, and give a figure that is too high.
    if (content_.kind == Content::Kind::random && unchanged(whole()) != whole().count)
      throw Mismatch("an array did not hold its values after filling");
    first_checksum_ = checksum(whole());
  } catch (...) {
    clFinish(context_.queue());  // Queued work may still use its host pages.
    throw;
  }
}

std::array<Window, 2> GuardedArray::guards() const {
  const Elements count = elements_in(guard_, scalar_);
  return {Window{Elements{0}, count}, Window{count + whole().count, count}};
}

// Each array has its own pattern, or a copy from one guard to another would go unseen.
Operands GuardedArray::guard_operands() const {
  return {.buffers = {all_.buffer}, .numbers = {~content_.seed, 0}};
}

void GuardedArray::copy(const cl::Buffer& from, const cl::Buffer& to, Window part) const {
  support_.run("copy", part, {.buffers = {to, from}});
}

const cl::Buffer& GuardedArray::pristine() {
  if (!pristine_)
    uploader_.upload(*content_.file, pristine_.emplace(context_.allocate(size_)).buffer);
  return pristine_->buffer;
}

void GuardedArray::serve_as(ImageObject image) {
  image_.emplace(std::move(image)).copy_from(all_.buffer, guard_);
}

void GuardedArray::fetch_texels() const {
  if (image_)
    image_->copy_to(all_.buffer, guard_);
}

void GuardedArray::reset(Window part) {
  reset_buffer(part);
  if (image_)
    image_->copy_from(all_.buffer, guard_);
}

void GuardedArray::reset_buffer(Window part) {
  switch (content_.kind) {
    case Content::Kind::random:
      return support_.run("fill", part, {.buffers = {buffer_}, .numbers = {content_.seed, content_.below}});
    case Content::Kind::poison: return support_.run("poison", part, {.buffers = {buffer_}});
    case Content::Kind::zeros: return support_.run("zero", part, {.buffers = {buffer_}});
    case Content::Kind::rising: return support_.run("ramp", whole(), {.buffers = {buffer_}, .numbers = {1}});
    case Content::Kind::falling:
      return support_.run("ramp", whole(), {.buffers = {buffer_}, .numbers = {~0U}});
    case Content::Kind::file: return copy(pristine(), buffer_, part);
  }
}

Elements GuardedArray::unchanged(Window part) {
  if (content_.kind == Content::Kind::random)
    return support_
        .tally("count_filled", part, {.buffers = {buffer_}, .numbers = {content_.seed, content_.below}})
        .good;
  if (content_.kind == Content::Kind::file)
    return agreeing(pristine(), part, {}, 0);
  return part.count - support_.tally("count_written", part, {.buffers = {buffer_}}).good;
}

Elements GuardedArray::agreeing(const cl::Buffer& other, Window part, Share tolerance, float floor) {
  const auto count = [&](const char* kernel, cl_uint first, cl_uint second) {
    return support_.tally(kernel, part, {.buffers = {buffer_, other}, .numbers = {first, second}}).good;
  };
  const cl_uint one = image_ ? image_->format().steps_to_one() : 0;
  if (one == 0 || tolerance == Share{})
    return count("count_agreeing", std::bit_cast<cl_uint>(static_cast<float>(tolerance.value)),
                 std::bit_cast<cl_uint>(floor));
  // Such a channel is a rounded real number, so a last place of that can move it by a step.
  const bool is_signed = scalar_ == ElementType::int8 || scalar_ == ElementType::int16;
  return count("count_within", static_cast<cl_uint>(std::clamp<double>(tolerance.value * one, 1, 2 * one)),
               is_signed ? one + 1 : 0);
}

std::int64_t GuardedArray::checksum(Window part) {
  return support_.tally("total_bits", part, {.buffers = {buffer_}}).total;
}

void GuardedArray::look_for_changes() {
  if (!changed_)
    changed_ = checksum(whole()) != first_checksum_;
}

std::optional<std::string> GuardedArray::breach() {
  for (const Window& guard : guards())
    if (support_.tally("count_filled", guard, guard_operands()).good != guard.count)
      return guard.first == Elements{0} ? "before the start" : "beyond the end";
  return std::nullopt;
}

const cl::Buffer& GuardedArray::wanted() {
  if (!wanted_)
    wanted_ = context_.allocate(size_);
  return wanted_->buffer;
}

void GuardedArray::load_wanted(const DataFile& file) {
  uploader_.upload(file, wanted());
}

std::string GuardedArray::read(const cl::Buffer& from, Window part) const {
  std::string bytes((size_of(scalar_) * part.count.value).value, '\0');
  context_.queue.enqueueReadBuffer(from, CL_TRUE, (size_of(scalar_) * part.first.value).value, bytes.size(),
                                   bytes.data());
  return bytes;
}

}  // namespace clsweep
