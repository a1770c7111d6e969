#!/bin/bash
# usage: emulate_arm.sh COMMAND...
# Runs the command so that every AArch64 program that it starts goes through qemu-user. That is set
# up in namespaces of its own, which takes Linux 6.7 but no privileges, and leaves the machine alone.
set -euo pipefail
[[ ${1:-} == --inside ]] || exec unshare --user --map-root-user --mount "$0" --inside "$@"
shift

formats=/proc/sys/fs/binfmt_misc
mount -t binfmt_misc none $formats
# A file whose ELF header has 183 for the machine.
printf '%s\n' ':aarch64:M::\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00:\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff:/usr/bin/qemu-aarch64:' \
  >$formats/register
# Arm's libraries appear beside this machine's, where Debian would install them.
links=$(readlink -f "$(dirname "$0")/../../.deps/arm/links")
mount -t overlay -o "lowerdir=/usr/lib:$links" none /usr/lib
# The simulator reserves as many addresses as it may, and qemu keeps a record of each page.
ulimit -v $((24 << 20))
exec "$@"
