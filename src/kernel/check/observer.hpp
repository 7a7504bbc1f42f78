// Observes each launch of a user's kernel once, and remembers it when the arrays are made anew.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "kernel/check/observed_launch.hpp"
#include "kernel/exec/source_reader.hpp"

namespace clsweep {

// The end of a risk: a launch can lose the device and leave the process alive. Throws DeviceLost.
void require_device(const Context& context);

class Observer {
 public:
  explicit Observer(Context& context) : reader(context), context_(context) {}

  // Throws NotObserved, again at no cost. The kernel must outlive this, unless it describes a call.
  // The requests of a program's own launch are always sampled, which saves observing it twice.
  const Observation& observe(const Kernel& kernel, const Point& point, Window window, KernelArrays& arrays,
                             Requests requests = Requests::ignored);

  // From now on all kernels of this name describe one call of a program, and share their observations. They
  // differ only in the launches that they admit, and in roles that the call's own launch has borne out.
  void add_call(const std::string& name) { calls_.insert(name); }

  SourceReader reader;

 private:
  using Buffers = std::vector<std::pair<Bytes, std::optional<Fold>>>;  // A fold chooses the test inputs.
  using Key =
      std::tuple<const Kernel*, Point, Grid, Elements, Elements, InputData, std::string, Buffers, Requests>;
  [[nodiscard]] Key key_of(const Kernel& kernel, const Point& point, Window window, InputData inputs) const;

  Context& context_;
  std::set<std::string> calls_;
  std::map<Key, std::variant<Observation, NotObserved>> known_;
};

}  // namespace clsweep
