# shellcheck shell=bash disable=SC2154
# The tarball for any Linux with this machine's kind of processor. Sourced by scripts/package.

oldest_glibc=2.28

# Anything else that the executable asked for would be missing on some hosts or, if bundled, would be loaded
# by the OpenCL drivers in place of the system's own.
check_portable() {
  local dynamic versions unwanted newest
  dynamic=$(readelf --wide --dynamic "$1")
  versions=$(readelf --wide --version-info "$1" | sed -n 's/.*Name: \([^ ]*\).*/\1/p')
  unwanted=$(
    grep -E 'NEEDED|RPATH|RUNPATH' <<<"$dynamic" |
      grep -vE '\[(libOpenCL\.so\.1|lib(c|m|mvec|dl|rt|pthread)\.so\.[0-9]|ld-linux[^]]*)\]'
    grep -v '^GLIBC_[0-9]' <<<"$versions"
    nm --dynamic --defined-only "$1" | grep -E ' (_Z|__cxa|_Unwind|GOMP_|omp_)'
  ) || true
  [[ -z $unwanted ]] || fail "$2 is not portable, because of:"$'\n'"$unwanted"
  newest=$(printf '%s\n' "$versions" "GLIBC_$oldest_glibc" | sort --version-sort | tail -n 1)
  [[ $newest == "GLIBC_$oldest_glibc" ]] || fail "$2 needs $newest"
}

# Clang's front end alone, with its libraries and its header for OpenCL C. It runs as a process of its own, so no
# driver meets those libraries.
gather_clang() {
  local from=$cache/clang library
  conda_environment clang clang-14
  rm -rf "$1"
  install -D "$from/bin/clang-14" "$1/bin/clang"
  for library in $(ldd "$from/bin/clang-14" | awk -v from="$from/" 'index($3, from) == 1 { print $1 }'); do
    install -D "$from/lib/$library" "$1/lib/$library"
  done
  (cd "$from" && cp --parents lib/clang/*/include/opencl-c*.h "$1")
}

# tarball_for PROCESSOR, as `uname -m` names it. One for another processor than this machine's holds no Clang.
tarball_for() {
  local folder=$out/tarball-$1 toolchain=$cache/toolchain-$1 platform=linux-${1/x86_64/64}
  local compiler=$toolchain/bin/$1-conda-linux-gnu-g++ boost options unpacked tarball file
  conda_environment "toolchain-$1" "gxx_$platform=14" "sysroot_$platform=$oldest_glibc" fmt nlohmann_json clhpp xxhash
  boost=$(boost_sources)
  copy_licences "$toolchain/licences" "$toolchain" clhpp opencl-headers fmt nlohmann_json xxhash
  cp -r "$toolchain/share/licenses/libstdc++" "$toolchain/licences"
  install -D -m 644 -t "$toolchain/licences/boost" "$boost/LICENSE_1_0.txt"

  # Loaders disagree about symbol versions, so link against a stand-in that has none. It is not shipped.
  mkdir -p "$folder/loader"
  sed -n 's/^\(cl[A-Z][A-Za-z0-9]*\) *(.*/void \1(void) {}/p' "$toolchain/include/CL/cl.h" | sort -u |
    "$compiler" -x c - -shared -nostdlib -Wl,-soname,libOpenCL.so.1 -o "$folder/loader/libOpenCL.so.1"

  if [[ $1 == "$(uname -m)" ]]; then
    gather_clang "$out/clang"
    copy_licences "$toolchain/licences" "$cache/clang" clang-14 libllvm14 libzlib
    options=(-DCLSWEEP_OWN_CLANG="$out/clang")
  else
    # The executable is run once, to write its manual page and completion.
    install_packages qemu-user-static
    options=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$1"
      -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-$1-static;-L;$("$compiler" -print-sysroot);-E;LD_LIBRARY_PATH=$folder/loader")
  fi
  build "$root" "$folder" "${options[@]}" -DCLSWEEP_PORTABLE=ON -DBUILD_TESTING=OFF -DCMAKE_CXX_COMPILER="$compiler" \
    -DCMAKE_PREFIX_PATH="$toolchain" -DOpenCL_LIBRARY="$folder/loader/libOpenCL.so.1" \
    -DCLSWEEP_BOOST_SOURCES="$boost" -DCLSWEEP_LICENCES="$toolchain/licences"
  tarball=$(pack TGZ "$folder" "$1.tar.gz")
  unpacked=$folder/packed/clsweep
  for file in bin/clsweep lib/clsweep/libclsweep-capture.so; do
    tar -xzOf "$tarball" --wildcards "*/$file" >"$unpacked"
    check_portable "$unpacked" "$file"
  done
  echo "$tarball"
}

make_tarball() { tarball_for "$(uname -m)"; }
