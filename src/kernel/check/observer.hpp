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
  const Observation& observe(const Kernel& kernel, const Point& point, Window window, KernelArrays& arrays);

  SourceReader reader;

 private:
  using Key = std::tuple<const Kernel*, Point, Elements, Elements, InputData>;
  Context& context_;
  std::map<Key, std::variant<Observation, NotObserved>> known_;
};

}  // namespace clsweep
