#include "point/point.hpp"

#include <fmt/format.h>

#include "point/axes.hpp"

namespace clsweep {

WorkKey work_key(const Point& point, Method method) {
  WorkKey work{.method = std::string{name(method)}, .array = point.array};
  for (const SweepAxis& axis : sweep_axes())
    if (axis.word != nullptr)
      axis.assign(work, axis.word(point.variant));
  return work;
}

std::string describe(const Variant& variant) {
  const WorkKey work = work_key({variant}, {});
  return label_of(work, [](const SweepAxis& axis) { return axis.word != nullptr; });
}

std::string describe(const Point& point) {
  return fmt::format("{}, {} of {}, {} arrays", describe(point.variant), counted(point.groups.value, "group"),
                     point.group_size.value, describe(point.array));
}

}  // namespace clsweep
