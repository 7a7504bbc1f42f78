# shellcheck shell=bash disable=SC2154
# Boost for a compiler other than Debian's own. Sourced after scripts/setup.sh.

# Prints the folder for -DCLSWEEP_BOOST_SOURCES (see cmake/Boost.cmake): src/ of Program_options from Debian's source
# package, LICENSE_1_0.txt, and include/, which shows the system's Boost without the system's glibc beside it.
boost_sources() {
  local folder=$cache/boost1.74 work
  if [[ ! -d $folder ]]; then
    say "Fetching Debian's source package boost1.74 into $folder"
    mkdir -p "$cache"
    work=$(mktemp -d -p "$cache")
    mkdir -p "$work"/{lists/partial,parts,kept/include}
    debian_sources deb-src >"$work/sources.list"
    local options=(-qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts="$work/parts"
      -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)")
    # A caller's $(...) turns `set -e` off.
    {
      apt-get "${options[@]}" update &&
        env -C "$work" apt-get "${options[@]}" source --download-only boost1.74 &&
        tar -xf "$work"/boost1.74_*.orig.tar.* -C "$work/kept" --transform 's,.*/program_options/,,;s,.*/LICENSE,LICENSE,' \
          --wildcards --no-wildcards-match-slash '*/libs/program_options/src' '*/LICENSE_1_0.txt' &&
        ln -s /usr/include/boost "$work/kept/include/boost" &&
        mv -T "$work/kept" "$folder"
    } >&2 || true
    rm -rf "$work"
    [[ -d $folder ]] || fail "Boost's sources could not be fetched; the cause is above"
  fi
  echo "$folder"
}
