// Observes each launch of a user's kernel once, and remembers it when the arrays are made anew.
#pragma once

#include <map>
#include <variant>

#include "kernel/check/observed_launch.hpp"
#include "kernel/exec/source_reader.hpp"

namespace clsweep {

class Observer {
 public:
  explicit Observer(Context& context) : reader(context), context_(context) {}

  // Throws NotObserved, again at no cost. The kernel must outlive this.
  const Observation& observe(const Kernel& kernel, const Point& point, Window window, KernelArrays& arrays) {
    const Key key{&kernel, point, window.first, window.count};
    if (!known_.contains(key))
      try {
        BoundKernel original{context_, kernel, point, kernel.entry};
        known_.emplace(key,
                       observe_launch(context_, reader.reading(kernel, point), arrays, original, window));
      } catch (const NotObserved& obstacle) {
        known_.emplace(key, obstacle);
      }
    if (const auto* obstacle = std::get_if<NotObserved>(&known_.at(key)))
      throw *obstacle;
    return std::get<Observation>(known_.at(key));
  }

  SourceReader reader;

 private:
  using Key = std::tuple<const Kernel*, Point, Elements, Elements>;
  Context& context_;
  std::map<Key, std::variant<Observation, NotObserved>> known_;
};

}  // namespace clsweep
