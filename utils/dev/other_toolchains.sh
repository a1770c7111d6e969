# shellcheck shell=bash
# Installs the other compilers and the Arm system that tests build with, into .deps/.

# unpack_packages FOLDER COMMAND... unpacks the Debian packages that the command downloads into its
# working directory, or below. Nothing is installed.
unpack_packages() (
  folder=$PWD/$1 scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  note "unpacking Debian packages into $1"
  # Run by root, apt downloads as a user of its own.
  ((EUID != 0)) || chown _apt "$scratch"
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
    -o "Dir::State::Lists=$PWD/lists" -o Dir::State::status=/dev/null -o Debug::NoLocking=true)
  mkdir -p {lists,archives}/partial
  "${apt[@]}" update && "${apt[@]}" install --yes --download-only --no-install-recommends "$@"
}

provide_arm() {
  local link root=.deps/arm
  install_packages qemu-user
  [[ ! -d $root ]] || return 0
  unpack_packages $root download_for_arm "${library_packages[@]}" "flang-$llvm"
  cp -a $root/lib/. $root/usr/lib && rm -r "${root:?}/lib" && ln -s usr/lib $root/lib
  find $root/usr -type l -lname '/*' | while read -r link; do
    ln -sfrn "$root$(readlink "$link")" "$link"
  done
  # For emulate_arm.sh.
  mkdir -p $root/links/gcc
  for link in {,gcc/}aarch64-linux-gnu ld-linux-aarch64.so.1; do
    ln -s "$PWD/$root/usr/lib/$link" "$root/links/$link"
  done
  # Installing would have made these links.
  ln -s cblas-netlib.h $root/usr/include/aarch64-linux-gnu/cblas.h
  ln -s blas/libblas.so{,.3} $root/usr/lib/aarch64-linux-gnu
  # Arm's own clang runs in the tests, and would find this machine's headers and linker.
  echo "--sysroot=<CFGDIR>/../../../.." >"$root/usr/lib/llvm-$llvm/bin/aarch64-unknown-linux-gnu.cfg"
  ln -sr $root/usr/bin/aarch64-linux-gnu-ld.bfd "$root/usr/lib/llvm-$llvm/bin/ld"
}
