#pragma once
// What the files for Windows share. Its functions take UTF-16, and our strings are UTF-8.

#include <windows.h>
// These need that first.
#include <shellapi.h>
#include <shlobj.h>
// They take these words for macros.
#undef near
#undef far

#include <memory>
#include <string>
#include <system_error>

#include <boost/nowide/convert.hpp>

namespace clsweep::os {

using boost::nowide::narrow;
using boost::nowide::widen;

struct Closer {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, Closer>;

inline std::string windows_reason(DWORD error = GetLastError()) {
  return std::system_category().message(static_cast<int>(error));
}

}  // namespace clsweep::os
