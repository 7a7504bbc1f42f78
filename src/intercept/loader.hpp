#pragma once
// The OpenCL loader that the program itself uses. This library links none.

#include <CL/cl.h>

#include <string>

namespace clsweep::preload {

// Null if no loader is in the process, or it lacks the function.
void* loader_symbol(const char* name);

// The loader's function, as opposed to our function of that name.
#define REAL(name)                                                                     \
  ([] {                                                                                \
    static const auto real_function =                                                  \
        reinterpret_cast<decltype(&::name)>(::clsweep::preload::loader_symbol(#name)); \
    return real_function;                                                              \
  }())

// `query` is a clGet...Info, and `of` its leading arguments. Zero or empty if it fails.
template <class Value, class Query, class... Of>
Value info(Query query, Of... of) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  return query(of..., sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <class Query, class... Of>
std::string info_text(Query query, Of... of) {
  std::size_t size = 0;
  if (query(of..., 0, nullptr, &size) != CL_SUCCESS)
    return {};
  std::string text(size, '\0');
  query(of..., size, text.data(), nullptr);
  std::erase(text, '\0');
  return text;
}

}  // namespace clsweep::preload
