// The host: its name, its console, its libraries, its memory and its cores.

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/format.h>

#include "base/errors.hpp"
#include "base/os/os.hpp"
#include "base/os/windows_api.hpp"
#include "base/text.hpp"

namespace clsweep::os {
namespace {

HANDLE handle_of(Stream stream) {
  return GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

void open_as_the_user_would(const std::filesystem::path& file) {
  constexpr INT_PTR last_error_code = 32;
  if (reinterpret_cast<INT_PTR>(
          ShellExecuteW(nullptr, nullptr, file.c_str(), nullptr, nullptr, SW_SHOWNORMAL)) <= last_error_code)
    throw InputError(fmt::format("cannot open {}: {}", file.string(), windows_reason()));
}

}  // namespace

System this_system() {
  const auto settings = variable("APPDATA");
  std::array<wchar_t, MAX_PATH + 1> temporary{};
  GetTempPathW(temporary.size(), temporary.data());
  return {
      .resets_gpu_after = Seconds{2},
      .null_device = "NUL",
      .late_opencl_loader = "OpenCL.dll",
      // Today's drivers put it in System32.
      .nvml = {"nvml.dll", variable("ProgramW6432").value_or(R"(C:\Program Files)") +
                               R"(\NVIDIA Corporation\NVSMI\nvml.dll)"},
      .nvidia_cache =
          settings ? std::optional{std::filesystem::path{*settings} / "NVIDIA/ComputeCache"} : std::nullopt,
      .temporary_folder = temporary.data(),
      .where_drivers_are =
          "it comes, with OpenCL.dll, in the graphics driver from AMD, Intel or NVIDIA, or in Intel's CPU "
          "Runtime for OpenCL Applications",
      .where_gnuplot_is = "see www.gnuplot.info"};
}

std::optional<Desktop> started_from_desktop() {
  DWORD process = 0;
  DWORD mode = 0;
  std::array<wchar_t, MAX_PATH> documents{};
  // A shell would share the console, and a service or a remote login has no keyboard on it.
  if (GetConsoleProcessList(&process, 1) != 1 || GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) == 0 ||
      SHGetFolderPathW(nullptr, CSIDL_PERSONAL, nullptr, SHGFP_TYPE_CURRENT, documents.data()) != S_OK)
    return std::nullopt;
  return Desktop{documents.data(), open_as_the_user_would};
}

std::string host_name() {
  std::array<wchar_t, 256> buffer{};
  DWORD size = buffer.size();
  GetComputerNameExW(ComputerNameDnsHostname, buffer.data(), &size);
  return narrow(buffer.data());
}

std::optional<std::string> variable(const char* name) {
  const wchar_t* value = _wgetenv(widen(name).c_str());
  return value != nullptr && *value != L'\0' ? std::optional{narrow(value)} : std::nullopt;
}

// A console that takes no escape sequences, as before Windows 10, is treated as a file.
std::optional<std::size_t> terminal_columns(Stream stream) {
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleMode(handle_of(stream), &mode) == 0 ||
      SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) == 0 ||
      GetConsoleScreenBufferInfo(handle_of(stream), &screen) == 0)
    return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

// A console would read bytes in its own code page.
bool write_to(Stream stream, std::string_view text) {
  DWORD written = 0;
  if (DWORD mode = 0; GetConsoleMode(handle_of(stream), &mode) != 0) {
    const std::wstring wide = widen(text.data(), text.size());
    return wide.empty() || WriteConsoleW(handle_of(stream), wide.data(), static_cast<DWORD>(wide.size()),
                                         &written, nullptr) != 0;
  }
  return text.empty() || (WriteFile(handle_of(stream), text.data(), static_cast<DWORD>(text.size()), &written,
                                    nullptr) != 0 &&
                          written == text.size());
}

// Never from the current folder, where anybody may have left one.
std::optional<Library> Library::load(const char* name) {
  void* handle = LoadLibraryExW(widen(name).c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  return handle != nullptr ? std::optional{Library{handle}} : std::nullopt;
}

void* Library::symbol(const char* name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

Bytes available_memory(const std::filesystem::path&) {
  MEMORYSTATUSEX memory{sizeof memory};
  GlobalMemoryStatusEx(&memory);
  return Bytes{std::min(memory.ullAvailPhys, memory.ullAvailPageFile)};
}

// Large pages take a privilege that users lack, and there is no way to ask for interleaving.
Pages::Pages(Bytes size, Placement)
    : start_(static_cast<std::byte*>(
                 VirtualAlloc(nullptr, size.value + mapping_gap, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)),
             Unmap{size.value}) {
  if (!start_)
    throw InputError(fmt::format("cannot allocate {} of host memory: {}; use a smaller size", describe(size),
                                 windows_reason()));
}

void Pages::Unmap::operator()(std::byte* start) const {
  VirtualFree(start, 0, MEM_RELEASE);
}

OnOneCore::OnOneCore() {
  DWORD_PTR before = 0;
  DWORD_PTR all = 0;
  if (GetProcessAffinityMask(GetCurrentProcess(), &before, &all) != 0 &&
      SetProcessAffinityMask(GetCurrentProcess(), DWORD_PTR{1} << GetCurrentProcessorNumber()) != 0)
    releases_.emplace_back([before] { SetProcessAffinityMask(GetCurrentProcess(), before); });
}

OnOneCore::~OnOneCore() {
  for (const auto& release : releases_)
    release();
}

}  // namespace clsweep::os
