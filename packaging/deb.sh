# shellcheck shell=bash disable=SC2154
# The package for Debian 12. Sourced by scripts/package.

make_deb() {
  install_packages dpkg-dev file
  build "$root" "$root/build" -DBUILD_TESTING=OFF
  pack DEB "$root/build" .deb
}
