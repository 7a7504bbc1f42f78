# shellcheck shell=bash disable=SC2154
# The zip for x86-64 Windows. Sourced by scripts/package.

mingw=x86_64-w64-mingw32

# Debian's headers without its glibc beside them, an import library for OpenCL.dll, and the licences.
windows_kit() {
  local kit=$1 header package
  mkdir -p "$kit/include"
  for header in CL fmt nlohmann xxhash.h; do ln -sfn "/usr/include/$header" "$kit/include/$header"; done
  # g++ 12.2 makes a path from Latin-1, though it gives one as UTF-8.
  header=$("$mingw-g++-posix" -print-file-name=include/c++/bits/fs_path.h)
  mkdir -p "$kit/include/bits"
  sed 's/_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>/_UCvt : std::codecvt_utf8_utf16<wchar_t>/' "$header" \
    >"$kit/include/bits/fs_path.h"
  touch --reference "$header" "$kit/include/bits/fs_path.h" # Or every build would start anew.
  {
    printf 'LIBRARY OpenCL.dll\nEXPORTS\n'
    sed -n 's/^\(cl[A-Z][A-Za-z0-9]*\) *(.*/\1/p' /usr/include/CL/cl.h | sort -u
  } >"$kit/OpenCL.def"
  env -C "$kit" "$mingw-dlltool" --input-def OpenCL.def --output-delaylib libOpenCL.a
  for package in libfmt-dev nlohmann-json3-dev libxxhash-dev opencl-c-headers opencl-clhpp-headers \
    mingw-w64-common gcc-mingw-w64-base; do
    install -D -m 644 -t "$kit/licences/$package" "/usr/share/doc/$package/copyright"
  done
  install -D -m 644 -t "$kit/licences/boost" "$2/LICENSE_1_0.txt"
}

make_windows() {
  local folder=$out/windows boost unwanted
  install_packages g++-mingw-w64-x86-64-posix
  boost=$(boost_sources)
  windows_kit "$folder/kit" "$boost"
  build "$root" "$folder" -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64 -DBUILD_TESTING=OFF \
    -DCMAKE_CXX_COMPILER="$mingw-g++-posix" -DCMAKE_RC_COMPILER="$mingw-windres" -DCLSWEEP_STRICT=ON \
    -DCLSWEEP_BOOST_SOURCES="$boost" -DCLSWEEP_WINDOWS_KIT="$folder/kit" -DCLSWEEP_LICENCES="$folder/kit/licences"
  unwanted=$("$mingw-objdump" -p "$folder/clsweep.exe" | sed -n 's/.*DLL Name: //p' |
    grep -viE '^(kernel32|msvcrt|advapi32|shell32)\.dll$') || true
  [[ -z $unwanted ]] || fail "clsweep.exe would not start without $unwanted"
  pack ZIP "$folder" .zip
}
