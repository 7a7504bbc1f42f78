#include "kernel/check/observer.hpp"

#include "base/worker.hpp"

namespace clsweep {

const Observation& Observer::observe(const Kernel& kernel, const Point& point, Window window,
                                     KernelArrays& arrays) {
  const Key key{&kernel, point, window.first, window.count, arrays.inputs()};
  if (!known_.contains(key)) {
    // Should the copy end this worker, the next does without it.
    Worker* worker = Worker::current();
    try {
      BoundKernel original{context_, kernel, point, kernel.entry};
      if (worker != nullptr && !worker->begin_risk(kernel.entry))
        throw NotObserved("its copy crashed or hung");
      known_.emplace(key, observe_launch(context_, reader.reading(kernel, point), arrays, original, window));
    } catch (const NotObserved& obstacle) {
      known_.emplace(key, obstacle);
    } catch (const Mismatch&) {
      if (worker != nullptr)
        worker->end_risk();
      throw;
    }
    if (worker != nullptr && clFinish(context_.queue()) == CL_SUCCESS)
      worker->end_risk();
  }
  if (const auto* obstacle = std::get_if<NotObserved>(&known_.at(key)))
    throw *obstacle;
  return std::get<Observation>(known_.at(key));
}

}  // namespace clsweep
