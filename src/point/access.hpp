#pragma once
// What a launch of a user's kernel asks of global memory, access by access of its source. A request is one
// execution of an access by a sub-group of neighbouring work-items, which the hardware serves together.

#include <cstdint>
#include <optional>
#include <string>

#include "base/names.hpp"
#include "base/units.hpp"

namespace clsweep {

// The least that a GPU fetches.
inline constexpr Bytes sector{32};

enum class RequestKind { load, store, atomic };
constexpr auto names_of(RequestKind) {
  return std::to_array<std::string_view>({"load", "store", "atomic"});
}

// `a[i] += x` is two of these, a load and a store. The figures are estimates from a sample of the requests.
struct AccessCount {
  std::string file;  // With `line`, as a compiler would name the place: #line marks apply.
  std::optional<std::uint64_t> line;
  std::string source;  // Of the access alone, with its macros expanded.
  std::optional<RequestKind> kind;
  std::optional<std::uint64_t> requests;
  std::optional<double> sectors_per_request;  // Nothing if it never ran.
  std::optional<Bytes> bytes;                 // That its requests use. Work-items of one may share a byte.
  std::string array;

  // The sectors that a request's bytes would fill if they lay side by side.
  [[nodiscard]] double needed_sectors() const {
    return requests > 0U ? bytes.value_or(Bytes{}) / (sector * *requests) : 0;
  }
};

}  // namespace clsweep
