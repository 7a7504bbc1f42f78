#include "core/point.hpp"

#include <fmt/format.h>

namespace clsweep {

std::string describe(const Variant& variant) {
  return fmt::format("{} {}{} x{} {}{}{}", variant.kernel, name(variant.type),
                     variant.width == Width{1} ? "" : fmt::to_string(variant.width.value),
                     variant.unroll.value, name(variant.layout), variant.hints.empty() ? "" : " ",
                     variant.hints);
}

std::string describe(const Point& point) {
  return fmt::format("{}, {} group{} of {}, {} arrays", describe(point.variant),
                     with_commas(point.groups.value), point.groups == Workgroups{1} ? "" : "s",
                     point.group_size.value, describe(point.array));
}

}  // namespace clsweep
