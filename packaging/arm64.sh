# shellcheck shell=bash disable=SC2154
# The tarball for aarch64 Linux. Sourced by scripts/package.

make_arm64() { tarball_for aarch64; }
