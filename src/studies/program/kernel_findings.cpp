// A kernel's findings as they are kept in the spool.
#include <concepts>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/files.hpp"
#include "studies/program/replays.hpp"

namespace clsweep::capture {
namespace {

template <class Value, class Type>
concept MaybeConst = std::same_as<std::remove_const_t<Value>, Type>;

// Binding every member keeps a new one from being forgotten.
auto members_of(MaybeConst<KernelFindings> auto& findings) {
  auto& [a, b, c, d, e, f, g, h] = findings;
  return std::tie(a, b, c, d, e, f, g, h);
}
auto members_of(MaybeConst<DiagnosedLaunch> auto& launch) {
  auto& [a, b, c, d] = launch;
  return std::tie(a, b, c, d);
}
auto members_of(MaybeConst<Diagnosis> auto& diagnosis) {
  auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = diagnosis;
  return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
}
auto members_of(MaybeConst<AccessCount> auto& access) {
  auto& [a, b, c, d, e, f, g, h] = access;
  return std::tie(a, b, c, d, e, f, g, h);
}

template <class Value>
Json packed_value(const Value& value) {
  if constexpr (requires { value.has_value(); }) {
    return value ? packed_value(*value) : Json{};
  } else if constexpr (requires { value.real(); }) {
    return value.value;
  } else if constexpr (requires { members_of(value); }) {
    return std::apply([](const auto&... members) { return Json::array({packed_value(members)...}); },
                      members_of(value));
  } else if constexpr (std::same_as<Value, std::vector<AccessCount>>) {
    Json list = Json::array();
    for (const AccessCount& one : value)
      list.push_back(packed_value(one));
    return list;
  } else {
    return value;
  }
}

template <class Value>
void unpack_value(const Json& json, Value& value) {
  if constexpr (requires { value.has_value(); }) {
    if (!json.is_null())
      unpack_value(json, value.emplace());
  } else if constexpr (requires { value.real(); }) {
    json.get_to(value.value);
  } else if constexpr (requires { members_of(value); }) {
    std::apply([next = json.begin()](auto&... members) mutable { (unpack_value(*next++, members), ...); },
               members_of(value));
  } else if constexpr (std::same_as<Value, std::vector<AccessCount>>) {
    for (const Json& one : json)
      unpack_value(one, value.emplace_back());
  } else {
    json.get_to(value);
  }
}

std::filesystem::path findings_file(const KernelJob& job) {
  return job.calls.front().folder / "findings.cbor";
}

}  // namespace

KernelFindings KernelJob::findings() const {
  KernelFindings found;
  if (std::filesystem::exists(findings_file(*this)))
    unpack_value(Json::from_cbor(read_file(findings_file(*this), MiB * 64)), found);
  return found;
}

void KernelJob::keep(const KernelFindings& findings) const {
  std::string bytes;
  Json::to_cbor(packed_value(findings), bytes);
  replace_file(findings_file(*this), bytes);
}

}  // namespace clsweep::capture
