#include "intercept/loader.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstring>
#include <vector>

#include "intercept/hooks.hpp"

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

// In the order of their loading. Those that came with a plug-in, as in Python, are outside the global scope.
std::vector<std::string> loaded_libraries() {
  std::vector<std::string> files;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* result) {
        if (library->dlpi_name[0] != '\0')
          static_cast<decltype(files)*>(result)->emplace_back(library->dlpi_name);
        return 0;
      },
      &files);
  return files;
}

void* library_named_opencl() {
  for (const std::string& file : loaded_libraries())
    if (file.find("libOpenCL", file.rfind('/') + 1) != std::string::npos)
      return dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return nullptr;
}

// A plug-in may carry a loader of its own, under any name.
void* symbol_in_any_library(const char* name) {
  const Hook* hook = hook_named(name);
  for (const std::string& file : loaded_libraries()) {
    void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr)
      continue;
    if (void* found = system_dlsym()(library, name);
        found != nullptr && (hook == nullptr || found != hook->ours))
      return found;
    dlclose(library);
  }
  return nullptr;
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

[[gnu::noinline]] void* look_up_opencl(void* library, const Hook& hook) {
  void* found = system_dlsym()(library, hook.name);
  if (found == nullptr)
    return nullptr;
  // Without us the program would find nothing, and dlerror would say why.
  if (found == hook.ours)
    return loader_symbol(hook.name) != nullptr ? found : system_dlsym()(RTLD_NEXT, hook.name);
  // A loader or another tool that looks up the level below it must get that, or calls would go in a circle.
  const bool stand_in = system_dlsym()(loader(found), hook.name) == found;
  dlerror();
  return stand_in ? hook.ours : found;
}

[[gnu::noinline]] bool exists_without_us(const Hook& hook) {
  return *hook.real != nullptr || loader_symbol(hook.name) != nullptr;
}

}  // namespace

void* loader_symbol(const char* name) {
  void* library = loader();
  void* found = library != nullptr ? system_dlsym()(library, name) : nullptr;
  if (found == nullptr)
    found = symbol_in_any_library(name);
  dlerror();
  return found;
}

}  // namespace clsweep::preload

// For programs that load OpenCL at run time. The system's dlsym tells RTLD_NEXT's meaning from its return
// address, so it must be reached by a jump: this file is always optimised, and `Lookup` throws nothing.
extern "C" void* dlsym(void* __restrict library, const char* __restrict name) noexcept {
  using namespace clsweep::preload;
  const bool opencl = name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
  if (const Hook* hook = opencl ? hook_named(name) : nullptr) {
    const bool by_scope = library == RTLD_DEFAULT || library == RTLD_NEXT;  // NOLINT: the macro casts.
    if (!by_scope || !exists_without_us(*hook))
      return look_up_opencl(library, *hook);
  }
  return system_dlsym()(library, name);
}
