#!/bin/bash
# usage: build_from_git.sh CHECKOUT
set -euo pipefail

if [[ $1 != --inside ]]; then
  folder=$(mktemp -d '/tmp/ferry user.XXXXXX') # TMPDIR may be closed to that user.
  trap 'rm -rf "$folder"' EXIT
  mkdir "$folder/origin"
  cp -r "$1"/{CMakeLists.txt,LICENSE,README.md,cmake,docs,examples,include,plugins,runtime,support,utils} "$folder/origin"
  cp -r "$(dirname "$0")" "$folder/project"
  cd "$folder"
  as_user=()
  if ((EUID == 0)); then
    chown -R nobody: .
    as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
  fi
  "${as_user[@]}" env -i "PATH=$PATH" "HOME=$folder" "$folder/project/build_from_git.sh" --inside
  exit
fi

git -C origin init --quiet --initial-branch=main
git -C origin add .
git -C origin -c user.name=test -c user.email=test@localhost commit --quiet --message=Ferry
CC=clang-22 CXX=clang++-22 cmake -G Ninja -S project -B build "-DFERRY_URL=file://$PWD/origin" \
  -DFERRY_ENABLE_CUDA=OFF -DFERRY_ENABLE_HSA=OFF -DFERRY_ENABLE_JIT=OFF -DFERRY_OFFLOAD_ARCH=host
cmake --build build --parallel 2
build/app
cmake --install build --prefix "$PWD/installed" >/dev/null
rm -rf build origin
installed/bin/ferry info
"$PWD/project/use_installation.sh" "$PWD/installed" host
