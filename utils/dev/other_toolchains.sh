# shellcheck shell=bash
# Installs the other compilers and the Arm system that tests build with, into .deps/.

# unpack_packages FOLDER COMMAND... unpacks the Debian packages that the command downloads into its
# working directory, or below. Nothing is installed.
unpack_packages() (
  folder=$PWD/$1 scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  note "unpacking Debian packages into $1"
  cd "$scratch" && "${@:2}" && rm -rf "$folder.part" &&
    find . -name '*.deb' -print0 | xargs -0 -I {} dpkg-deb -x {} "$folder.part" || exit
  mv "$folder.part" "$folder"
)

# Debian's libomp-19-dev cannot be installed beside another version's.
provide_clang_19() {
  install_packages clang-19 clang-tools-19 lld-19
  [[ -d .deps/libomp-19 ]] || unpack_packages .deps/libomp-19 apt-get download -qq libomp-19-dev
}

provide_newer_clangs() {
  local major packages
  for major in 20 21 23; do
    packages=("clangxx=$major" "llvm-openmp=$major")
    # It has no tools of 23, whose objects the wrappers' LLVM can link.
    ((major == 23)) || packages+=("clang-tools=$major")
    [[ -x .deps/clang-$major/bin/clang++ ]] || install_from_conda_forge ".deps/clang-$major" "${packages[@]}"
  done
}

download_for_arm() {
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$PWD"
    -o "Dir::State::Lists=$PWD" -o Dir::State::status=/dev/null -o Debug::NoLocking=true)
  mkdir -p partial archives/partial
  "${apt[@]}" update && "${apt[@]}" install --yes --download-only --no-install-recommends "$@"
}

provide_arm() {
  local link root=.deps/arm
  install_packages qemu-user
  [[ ! -d $root ]] || return 0
  unpack_packages $root download_for_arm "${library_packages[@]}"
  find $root -type l -lname '/*' | while read -r link; do
    ln -sfrn "$root$(readlink "$link")" "$link"
  done
  # Installing would have made this link.
  ln -s blas/libblas.so{,.3} $root/usr/lib/aarch64-linux-gnu
  # Arm's own clang runs in the tests, and is to leave this machine's files alone.
  echo "--sysroot=<CFGDIR>/../../../.. -fuse-ld=lld" >"$root/usr/lib/llvm-$llvm/bin/aarch64-unknown-linux-gnu.cfg"
}
