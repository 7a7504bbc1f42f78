#include "intercept/loader.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstring>

namespace clsweep::preload {
namespace {

using Lookup = void* (*)(void*, const char*) noexcept;

// A sanitizer calls dlsym before anything is initialised, so this uses no guard, and nothing that it
// intercepts.
Lookup system_dlsym() {
  static constinit std::atomic<Lookup> found{nullptr};
  for (const char* version : {"GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.34"})
    if (found.load() == nullptr)
      found = reinterpret_cast<Lookup>(dlvsym(RTLD_NEXT, "dlsym", version));
  return found;
}

// Kept open, since we go on calling into it.
void* library_holding(void* address) {
  Dl_info place{};
  return address != nullptr && dladdr(address, &place) != 0 ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                                                            : nullptr;
}

// One that came with a plug-in, as in Python, is outside the global scope.
void* library_named_opencl() {
  const char* name = nullptr;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* result) {
        const char* file = std::strrchr(library->dlpi_name, '/');
        if (file == nullptr || std::strstr(file, "libOpenCL") == nullptr)
          return 0;
        *static_cast<const char**>(result) = library->dlpi_name;
        return 1;
      },
      &name);
  return name != nullptr ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

// `asked_for` is a function that the program has just looked up in a library of its choice.
void* loader(void* asked_for = nullptr) {
  static constinit std::atomic<void*> library{nullptr};
  if (library == nullptr)
    library = library_holding(system_dlsym()(RTLD_NEXT, "clEnqueueNDRangeKernel"));
  if (library == nullptr)
    library = asked_for != nullptr ? library_holding(asked_for) : library_named_opencl();
  return library;
}

[[gnu::noinline]] void* look_up_opencl(void* library, const char* name) {
  void* theirs = system_dlsym()(library, name);
  if (theirs == nullptr)
    return nullptr;
  static void* const self = library_holding(reinterpret_cast<void*>(&loader_symbol));
  void* ours = system_dlsym()(self, name);
  // A loader or another tool that looks up the level below it must get that, or calls would go in a circle.
  const bool stand_in = ours != nullptr && ours != theirs && system_dlsym()(loader(theirs), name) == theirs;
  dlerror();
  return stand_in ? ours : theirs;
}

}  // namespace

void* loader_symbol(const char* name) {
  void* library = loader();
  return library != nullptr ? system_dlsym()(library, name) : nullptr;
}

}  // namespace clsweep::preload

// For programs that load OpenCL at run time. The system's dlsym tells RTLD_NEXT's meaning from its return
// address, so it must be reached by a jump: this file is always optimised, and `Lookup` throws nothing.
extern "C" void* dlsym(void* __restrict library, const char* __restrict name) noexcept {
  const bool opencl = name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
  if (opencl && library != RTLD_DEFAULT && library != RTLD_NEXT)  // NOLINT: the macro casts.
    return clsweep::preload::look_up_opencl(library, name);
  return clsweep::preload::system_dlsym()(library, name);
}
