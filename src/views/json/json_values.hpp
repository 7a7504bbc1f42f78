#pragma once

// The parts from which the reading commands' JSON is made. What is unknown is null.

#include "base/json.hpp"
#include "point/axes.hpp"
#include "point/row.hpp"

namespace clsweep {

inline Json value_json(const std::string& text) {
  return text.empty() ? Json{} : Json(text);
}

inline Json value_json(double number) {
  return std::round(number * 1e6) / 1e6;
}

inline Json value_json(Share share) {
  return value_json(share.value);
}

template <class Tag, class Rep>
Json value_json(Quantity<Tag, Rep> quantity) {
  return quantity.value;
}

template <Named E>
Json value_json(E value) {
  return name(value);
}

template <class T>
Json value_json(const std::optional<T>& value) {
  return value ? value_json(*value) : Json{};
}

inline Json axis_json(const SweepAxis& axis, const WorkKey& work) {
  const std::string text = axis.text(work);
  return axis.is_number() && !text.empty() ? Json(number_from<std::uint64_t>(text).value())
                                           : value_json(text);
}

inline Json source_json(const DeviceKey& key) {
  return {{"host", value_json(key.host)}, {"device", key.device}, {"device_id", value_json(key.device_id)}};
}

inline Json launch_json(const Launch& launch) {
  return {{"workgroups", value_json(launch.groups)},
          {"workgroup_size", value_json(launch.group_size)},
          {"work_items", launch.work_items.value},
          {"workgroup_shape", launch.shape ? Json(describe(*launch.shape)) : Json()}};
}

}  // namespace clsweep
