#include "kernel/check/observer.hpp"

#include "base/worker.hpp"
#include "kernel/spec/geometry.hpp"

#include <exception>

namespace clsweep {

void require_device(const Context& context) {
  if (const cl_int status = clFinish(context.queue()); status != CL_SUCCESS)
    throw DeviceLost(describe_error(cl::Error{status, "clFinish"}));
}

Observer::Key Observer::key_of(const Kernel& kernel, const Point& point, Window window,
                               InputData inputs) const {
  Key key{calls_.contains(kernel.name) ? nullptr : &kernel,
          point,
          groups_at(kernel, point),
          window.first,
          window.count,
          inputs,
          join(texts_of(kernel.tied_macros,
                        [](const TiedMacro& macro) { return macro.name + "=" + macro.value.text(); }),
               " "),
          {},
          {}};
  std::get<Point>(key).variant.own = {};
  for (const Argument& argument : kernel.arguments)
    if (argument.owns_buffer())
      std::get<Buffers>(key).emplace_back(size_at(kernel, argument, point),
                                          inputs == InputData::test ? argument.fold : std::nullopt);
  return key;
}

const Observation& Observer::observe(const Kernel& kernel, const Point& point, Window window,
                                     KernelArrays& arrays, Requests requests) {
  if (arrays.inputs() == InputData::given && is_captured(kernel, point))
    requests = Requests::sampled;
  Key key = key_of(kernel, point, window, arrays.inputs());
  std::get<Requests>(key) = requests;
  if (!known_.contains(key)) {
    BoundKernel original{context_, kernel, point, kernel.entry};
    std::exception_ptr mismatch;
    const bool was_tried = take_risk("the copy of " + kernel.name, [&] {
      try {
        known_.emplace(
            key, observe_launch(context_, reader.reading(kernel, point), arrays, original, window, requests));
      } catch (const NotObserved& obstacle) {
        known_.emplace(key, obstacle);
      } catch (const Mismatch&) {
        mismatch = std::current_exception();
      }
      require_device(context_);
    });
    if (mismatch)
      std::rethrow_exception(mismatch);
    if (!was_tried)
      known_.emplace(key, NotObserved("its copy crashed or hung"));
  }
  if (const auto* obstacle = std::get_if<NotObserved>(&known_.at(key)))
    throw *obstacle;
  return std::get<Observation>(known_.at(key));
}

}  // namespace clsweep
