#!/usr/bin/env bash
# on-arm64.sh COMMAND... runs the command so that it and its children can start aarch64 programs: qemu emulates them, with
# Debian's arm64 libraries and Mesa's rusticl as their OpenCL device. It takes mmdebstrap, qemu-user-static and Linux 6.7,
# from which a user namespace has its own binfmt_misc, so that the system's is left alone.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/setup.sh"

libraries=$cache/arm64-root
if [[ ! -d $libraries ]]; then
  say "Unpacking Debian's arm64 packages into $libraries"
  mkdir -p "$cache"
  work=$(mktemp -d -p "$cache")
  debian_sources deb |
    mmdebstrap --quiet --mode=chrootless --variant=extract --architectures=arm64 --include=mesa-opencl-icd bookworm "$work" - >&2
  # qemu shows a program whatever it finds here in place of the system's.
  rm -rf "${work:?}"/{dev,etc,tmp,var}
  mv -T "$work" "$libraries"
fi

# qemu's default processor has pointer authentication and long vectors, which are slow to emulate.
export QEMU_LD_PREFIX=$libraries QEMU_CPU=neoverse-n1 RUSTICL_ENABLE=llvmpipe OCL_ICD_VENDORS=libRusticlOpenCL.so.1
exec unshare --map-root-user --mount sh -euc '
  mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
  cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
  exec "$@"' - "$@"
