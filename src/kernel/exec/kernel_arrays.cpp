#include "kernel/exec/kernel_arrays.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "kernel/spec/geometry.hpp"

namespace clsweep {

KernelArrays::KernelArrays(Context& context, SupportPrograms& supports, const Kernel& kernel,
                           const Point& point, InputData inputs)
    : context_(context),
      supports_(supports),
      kernel_(kernel),
      type_(point.variant.type),
      size_(point.array),
      inputs_(inputs),
      arrays_(kernel.arguments.size()) {
  for (std::size_t index = 0; index < arrays_.size(); ++index) {
    if (!kernel.arguments[index].owns_buffer())
      continue;
    owners_.push_back(index);
    if (is_written(kernel.arguments[index].role))
      outputs_.push_back(index);
  }
}

bool KernelArrays::serves(const Kernel& kernel, const Point& point) const {
  return &kernel == &kernel_ && point.variant.type == type_ && point.array == size_;
}

Content KernelArrays::content_of(std::size_t index, const Point& point) const {
  const Argument& argument = kernel_.arguments[index];
  Content content{.seed = static_cast<cl_uint>(0x9E3779B9U * (index + 1))};
  const bool is_test = inputs_ == InputData::test && !argument.steers;
  const bool is_real = is_floating(argument.type_in(point.variant).scalar);
  if (argument.file && !is_test)
    return {Content::Kind::file, content.seed, 0, &*argument.file};
  if (argument.role == Role::out || argument.role == Role::partials)
    content.kind = Content::Kind::poison;
  else if (argument.fold || follows_launch(kernel_, argument))
    content.kind = Content::Kind::zeros;
  // Among random values, a launch that skips most of them can still meet their extreme.
  else if (is_test && is_real && std::ranges::count(kernel_.arguments, Fold::max, &Argument::fold) > 0)
    content.kind = Content::Kind::rising;
  else if (is_test && is_real && std::ranges::count(kernel_.arguments, Fold::min, &Argument::fold) > 0)
    content.kind = Content::Kind::falling;
  if (is_test || (argument.image && argument.image->format.is_normalized() && !argument.below))
    return content;
  // Whichever input they index, random integers stay within it.
  std::uint64_t below = std::uint64_t{1} << 31;
  for (const Argument& input : kernel_.arguments)
    if (input.owns_buffer() && input.role == Role::in)
      below =
          std::min(below, size_at(kernel_, input, point).value / input.type_in(point.variant).size().value);
  if (argument.below)
    below = std::min<std::uint64_t>(argument.below->count(scope_of(kernel_, point)), 0xFFFF'FFFF);
  content.below = static_cast<cl_uint>(below);
  return content;
}

void KernelArrays::attach(BoundKernel& bound) {
  for (const std::size_t index : owners_) {
    const Argument& argument = kernel_.arguments[index];
    const Bytes size = size_at(kernel_, argument, bound.point);
    std::unique_ptr<GuardedArray>& array = arrays_[index];
    if (array && array->size() == size)
      continue;
    context_.queue.finish();
    array.reset();
    const ElementType scalar = argument.type_in(bound.point.variant).scalar;
    array = std::make_unique<GuardedArray>(context_, supports_.of(scalar), supports_.uploader, scalar, size,
                                           content_of(index, bound.point));
    if (argument.image)
      array->serve_as({context_, argument});
  }
  for (std::size_t index = 0; index < arrays_.size(); ++index)
    if (is_buffer(kernel_.arguments[index].role)) {
      const GuardedArray& array = *arrays_[kernel_.owner_of(index)];
      bound.buffers[index] = array.buffer();
      bound.images[index] = array.image();
    }
}

Window KernelArrays::part_of(std::size_t index, Window window) {
  const Window whole = arrays_[index]->whole();
  return whole.count == elements_in(size_, type_) && !follows_launch(kernel_, kernel_.arguments[index])
             ? window
             : whole;
}

bool KernelArrays::is_overwritten(std::size_t index) const {
  const Argument& argument = kernel_.arguments[index];
  return argument.role == Role::in && !argument.is_const && arrays_[index]->was_changed();
}

void KernelArrays::reset(Window window) {
  for (const std::size_t index : owners_)
    if (is_written(kernel_.arguments[index].role) || is_overwritten(index))
      arrays_[index]->reset(part_of(index, window));
}

void KernelArrays::take_results() {
  for (const std::size_t index : owners_) {
    if (kernel_.arguments[index].is_const)
      continue;
    arrays_[index]->fetch_texels();
    if (kernel_.arguments[index].role == Role::in)
      arrays_[index]->look_for_changes();
  }
}

Batch KernelArrays::run(BoundKernel& bound, Window window) {
  Batch launch = bound.run(window);
  for (const std::size_t index : owners_)
    if (const auto where = kernel_.arguments[index].is_const ? std::nullopt : arrays_[index]->breach())
      throw Mismatch(fmt::format("a launch of {} of {} writes {} of {}{}",
                                 counted(bound.point.groups.value, "group"), describe(shape_of(bound.point)),
                                 *where, kernel_.arguments[index].name, form_advice(kernel_)));
  take_results();
  return launch;
}

std::string form_advice(const Kernel& kernel) {
  return kernel.form == LaunchForm::any && !adapts_to_launch(kernel)
             ? "; if the kernel takes a work-item for each element, add 'launch = each'"
             : "";
}

}  // namespace clsweep
