# shellcheck shell=bash disable=SC2034
# What scripts/run, scripts/test, scripts/package and .ci/run share: installing packages and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/clsweep

# The names are the same on Debian 12 and Ubuntu 24.04.
build_packages=(g++ cmake ninja-build libboost-dev libboost-program-options-dev libfmt-dev
  nlohmann-json3-dev libxxhash-dev ocl-icd-opencl-dev opencl-clhpp-headers)

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 2
}

have() { command -v "$1" >/dev/null; }

# Asks sudo for a password only where it is likely to help: on a cluster a refusal is reported to the admins.
can_be_root() {
  ((EUID == 0)) || { have sudo && { id -nG | grep -qwE 'sudo|admin|wheel' || sudo -n -l &>/dev/null; }; }
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# True if the package is installed, or one that provides it, as gnuplot-qt provides gnuplot-nox.
installed() {
  dpkg-query --show --showformat='${db:Status-Status} ${Package}, ${Provides},\n' |
    grep -F 'installed ' | grep -E "^installed( .*)? ${1//+/[+]}(,| \()" >/dev/null
}

# Names and installs those of the Debian packages that are missing. Fails if it cannot.
install_packages() {
  local package missing=()
  for package; do
    installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Missing packages: ${missing[*]}"
  if ! can_be_root; then
    say "Installing them takes root: apt-get install ${missing[*]}"
    return 1
  fi
  say "Installing them with apt-get."
  # One unreachable third-party source fails the update but does not matter to the install.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends --no-remove \
    -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# debian_sources TYPE prints the system's apt sources for Debian 12 itself, as lines of that type for a sources.list.
debian_sources() {
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format "$1"' $(REPO_URI) bookworm main' 'Release: bookworm' 'Component: main' | sort -u
}

in_conda_environment() { [[ -n ${CONDA_PREFIX:-} && -e $CONDA_PREFIX/include/CL/opencl.hpp ]]; }

# Installs the packages where apt is in charge. Otherwise the build is tried with what the system has.
offer_packages() {
  if have apt-get && ! in_conda_environment; then
    install_packages "$@" || say "Going on without them."
  fi
}

explain_needs() {
  cat >&2 <<'TEXT'

clsweep needs a C++20 compiler with OpenMP (g++ 12 or clang 14), CMake 3.22, Boost 1.74 with
Program_options, fmt, nlohmann-json, xxHash, an OpenCL loader with its C and C++ headers, gnuplot for plots,
and Clang 14 or later to observe your own kernels. The tests add Catch2, Python 3.9 and PoCL.
Install them with your system's package manager or, on any Linux and with no root, from conda-forge:

  micromamba create -y -f packaging/environment.yml
  micromamba run -n clsweep scripts/run

More is in docs/install.md.
TEXT
  exit 2
}

# As many compilers as there are cores, unless memory is shorter: each can take 2 GiB.
build_jobs() {
  local cores fit
  cores=$(getconf _NPROCESSORS_ONLN)
  fit=$(awk '/^MemAvailable/ { print int($2 / 2097152) }' /proc/meminfo 2>/dev/null) || fit=$cores
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((fit < 1 ? 1 : fit < cores ? fit : cores))}"
}

# configure SOURCE FOLDER [CMAKE OPTION...]
configure() {
  local source=$1 folder=$2 generator=()
  shift 2
  have cmake || explain_needs
  if [[ ! -e $folder/CMakeCache.txt ]] && have ninja; then generator=(-G Ninja); fi
  cmake -S "$source" -B "$folder" --log-level=WARNING "${generator[@]}" "$@" >/dev/null || explain_needs
}

# build SOURCE FOLDER [CMAKE OPTION...]
build() {
  configure "$@"
  cmake --build "$2" --parallel "$(build_jobs)" >&2 || fail "the build failed; the compiler's message is above"
}

# conda_environment NAME PACKAGE... keeps the packages in $cache/NAME, and makes it again if the list changes.
conda_environment() {
  local prefix=$cache/$1
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]] || return 0
  have micromamba || fail "micromamba is needed to install $*; it is in conda-forge"
  say "Installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$prefix/.packages"
}
