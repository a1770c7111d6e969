#!/bin/bash
# usage: use_installation.sh PREFIX ARCH
# In the current folder, builds a program on the Ferry in PREFIX in every way, and runs it there.
set -euo pipefail
prefix=$1 arch=$2
rm -rf 'my app' && cp -r "$(dirname "$0")" 'my app' && cd 'my app'
export PATH="$prefix/bin:$PATH"
unset LD_LIBRARY_PATH

try() {
  realpath "$(ldd "$2" | sed -n 's/.*libomptarget.* => \(.*\) (0x.*/\1/p')" | grep -qF "$prefix/lib/"
  if [[ $arch == host ]]; then "$2"; else ferry run --simulate "$arch" -- "$2"; fi
  [[ $arch == host ]] || ferry info "$2" | grep -c '^ *flat,' >&2
  echo "$1 works"
}

hardened="-O2 -fstack-protector-strong -fstack-clash-protection -fcf-protection"
CC=clang-22 CXX=clang++-22 CFLAGS=$hardened cmake -G Ninja -B found "-DCMAKE_PREFIX_PATH=$prefix" "-DFERRY_OFFLOAD_ARCH=$arch" >&2
cmake --build found >&2
try find_package found/app

flags=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags ferry)
libraries=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --libs ferry)
case $arch in
host) target=-fopenmp-targets=$(clang-22 -print-target-triple) ;;
sm_*) target="--offload-arch=$arch --cuda-path=$CUDA" ;;
*) target="--offload-arch=$arch -nogpulib" ;;
esac
# As in a makefile, the shell reads pkg-config's quoting.
eval "clang-22 $hardened $flags $target -c app.c -o plain.o && clang-22 $target plain.o $libraries -o configured"
try pkg-config ./configured

CC=ferry-cc CXX=ferry-c++ CFLAGS="-O2 --offload-arch=$arch" cmake -G Ninja -B wrapped >&2
cmake --build wrapped >&2
try 'CC under CMake' wrapped/app

CC=ferry-cc CFLAGS="-O2 --offload-arch=$arch" make app >&2
try 'CC under Make' ./app

OMPI_CC=ferry-cc mpicc.openmpi -O2 "--offload-arch=$arch" app.c -o ranked
try 'CC under mpicc' ./ranked
