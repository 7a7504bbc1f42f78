#pragma once

// The parts from which the reading commands' JSON is made. What is unknown is null.

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "analysis/curve/curve.hpp"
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

inline Json value_json(std::uint64_t count) {
  return count;
}
inline Json value_json(Seconds time) {
  return time.count();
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

template <class T, class Convert>
Json optional_json(const std::optional<T>& value, Convert convert) {
  return value ? convert(*value) : Json{};
}

template <class Items, class Convert>
Json list_json(const Items& items, Convert convert) {
  return vector_of(items, convert);
}

template <class Values>
Json names_json(const Values& values) {
  return list_json(values, [](Named auto value) { return name(value); });
}

inline Json joined_json(Json first, const Json& second) {
  first.update(second);
  return first;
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

inline Json work_json(const WorkKey& key) {
  Json json;
  for (const SweepAxis& axis : sweep_axes())
    json[std::string{axis.name}] = axis_json(axis, key);
  json["launch"] = value_json(key.own.form);
  return json;
}

inline Json series_key_json(const DeviceKey& source, const WorkKey& work) {
  return joined_json(source_json(source), work_json(work));
}

inline Json measured_json(const Measured& point) {
  return joined_json(launch_json(point.launch), {{"bandwidth_gbps", point.bandwidth.value}});
}

inline Json bad_row_json(const Row& row) {
  return joined_json(joined_json(series_key_json(row.source(), row.work()), launch_json(row.launch)),
                     {{"status", name(row.status)}, {"note", value_json(row.note())}});
}

}  // namespace clsweep
