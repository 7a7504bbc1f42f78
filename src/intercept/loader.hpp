#pragma once
// The OpenCL functions that the program would have reached without us. This library links no loader.

#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <atomic>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>

namespace clsweep::preload {

// Null if no other library of the process has the function.
void* loader_symbol(const char* name);

template <auto Function>
inline constinit std::atomic<void*> real_address{nullptr};

// A function that returns nothing is treated as one that succeeds.
template <class Result>
using Returned = std::conditional_t<std::is_void_v<Result>, cl_int, Result>;

template <auto Function, class Pointer = decltype(Function)>
struct Real;

// A function that is missing fails, as a program's own small loader may lack what we ask of it.
template <auto Function, class Result, class... Parameters>
struct Real<Function, Result (*)(Parameters...)> {
  const char* name;

  Returned<Result> operator()(Parameters... arguments) const {
    // No guard of a static: its holder could wait for the dynamic linker, whose holder could wait for it.
    if (real_address<Function> == nullptr)
      real_address<Function> = loader_symbol(name);
    if (auto* real = reinterpret_cast<Result (*)(Parameters...)>(real_address<Function>.load())) {
      if constexpr (std::is_void_v<Result>)
        return real(arguments...), CL_SUCCESS;
      else
        return real(arguments...);
    }
    if constexpr (std::is_same_v<Returned<Result>, cl_int>) {
      return CL_INVALID_OPERATION;
    } else {
      [[maybe_unused]] auto last = std::get<sizeof...(Parameters) - 1>(std::tuple{arguments...});
      if constexpr (std::is_same_v<decltype(last), cl_int*>)
        if (last != nullptr)
          *last = CL_INVALID_OPERATION;
      return nullptr;
    }
  }
};

// The loader's function, as opposed to our function of that name.
#define REAL(name) (::clsweep::preload::Real<::name>{#name})

// `query` is a clGet...Info, and `of` its leading arguments. Zero or empty if it fails.
template <class Value, class Query, class... Of>
Value info(Query query, cl_uint what, Of... of) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  return query(of..., what, sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <class Query, class... Of>
std::string info_text(Query query, cl_uint what, Of... of) {
  std::size_t size = 0;
  if (query(of..., what, 0, nullptr, &size) != CL_SUCCESS)
    return {};
  std::string text(size, '\0');
  query(of..., what, size, text.data(), nullptr);
  std::erase(text, '\0');
  return text;
}

struct Release {
  void operator()(cl_event event) const { REAL(clReleaseEvent)(event); }
  void operator()(cl_mem memory) const { REAL(clReleaseMemObject)(memory); }
};

// A reference of our own.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

inline Owned<cl_event> retained(cl_event event) {
  return Owned<cl_event>{REAL(clRetainEvent)(event) == CL_SUCCESS ? event : nullptr};
}

// CL_COMPLETE, a later stage's number if it has not ended, or an error.
inline cl_int status_of(cl_event event) {
  return info<cl_int>(REAL(clGetEventInfo), CL_EVENT_COMMAND_EXECUTION_STATUS, event);
}

}  // namespace clsweep::preload
