# shellcheck shell=bash
# Installs what ./dev needs. It runs in the root of the checkout.

llvm=$(<cmake/llvm-major)

# What a build for Arm needs too.
library_packages=("clang-$llvm" "clang-tools-$llvm" libabsl-dev libblas-dev libboost-context-dev libboost-dev
  "libclang-$llvm-dev" libcli11-dev "libflang-$llvm-dev" libfmt-dev libgtest-dev libhsa-runtime-dev
  "libmlir-$llvm-dev" "libomp-$llvm-dev" libxxhash-dev "lld-$llvm" "llvm-$llvm-dev" nlohmann-json3-dev
  "libclang-rt-$llvm-dev")
build_packages=("${library_packages[@]}" binutils cmake ninja-build)
test_packages=(ccache "flang-$llvm" gcc gdb git libeigen3-dev "liboffload-$llvm-dev" libopenmpi-dev
  "llvm-$llvm-tools" make openmpi-bin pkgconf python3 python3-psutil python3-yaml)
lint_packages=("clang-format-$llvm" "clang-tidy-$llvm" libopenmpi-dev mypy shellcheck)

# NVIDIA calls an Arm server's platform sbsa.
conda_platform=linux-64 cuda_platform=x86_64-linux
[[ $(uname -m) != aarch64 ]] || conda_platform=linux-aarch64 cuda_platform=sbsa-linux
conda_cuda_packages=(cuda-version=13.0 "cuda-crt-dev_$conda_platform" cuda-cudart-dev cuda-nvcc-tools cuda-nvvm-tools)
conda_rocm_package=rocm-device-libs=6.4

note() { echo "dev: $*" >&2; }

die() {
  note "error: $*"
  exit 1
}

install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    note "this is not Debian, so provide the likes of these yourself: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  note "installing Debian packages: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "that takes root, and there is no sudo; run as root: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  # One unreachable source should not stop an installation from the others.
  "${as_root[@]}" apt-get update -qq || note "apt-get update failed; trying the lists that there are"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" ||
    die "apt-get could not install them; clang $llvm needs Debian 12's updates and security sources"
}

# install_from_conda_forge FOLDER PACKAGE...
install_from_conda_forge() {
  local folder=$1 client
  shift
  for client in micromamba mamba conda; do
    command -v $client >/dev/null || continue
    note "installing from conda-forge into $folder: $*"
    rm -rf "$folder"
    $client create --yes --quiet --prefix "$PWD/$folder" --override-channels -c conda-forge "$@" >&2
    return
  done
  note "cannot install $* from conda-forge: none of micromamba, mamba and conda is on the PATH"
  return 1
}

is_cuda_toolkit() {
  [[ -x $1/bin/ptxas && -x $1/bin/nvlink && -f $1/include/cuda.h &&
    -f $1/nvvm/libdevice/libdevice.10.bc ]]
}

# Conda's layout is not the one that clang expects, so .deps/cuda is made of links into it.
install_cuda() {
  install_from_conda_forge .deps/conda-cuda "${conda_cuda_packages[@]}" || return
  rm -rf .deps/cuda
  mkdir .deps/cuda
  ln -s ../conda-cuda/{bin,nvvm} "../conda-cuda/targets/$cuda_platform"/{include,lib} .deps/cuda
  is_cuda_toolkit .deps/cuda
}

# Sets `cuda` to a toolkit's folder, or to nothing if there is none to be had.
provide_cuda() {
  local candidates=("${CUDA_HOME:-}" "${CUDA_PATH:-}" /usr/local/cuda "$PWD/.deps/cuda")
  if [[ -n ${FERRY_CUDA_ROOT:-} ]]; then
    FERRY_CUDA_ROOT=$(realpath --no-symlinks --canonicalize-missing "$FERRY_CUDA_ROOT")
    candidates=("$FERRY_CUDA_ROOT")
    [[ $FERRY_CUDA_ROOT == "$PWD/.deps/cuda" ]] || is_cuda_toolkit "$FERRY_CUDA_ROOT" ||
      die "FERRY_CUDA_ROOT is '$FERRY_CUDA_ROOT', which lacks ptxas, nvlink, cuda.h or libdevice;" \
        "name a CUDA toolkit, or unset it"
  fi
  for cuda in "${candidates[@]}"; do
    if [[ -n $cuda ]] && is_cuda_toolkit "$cuda"; then return; fi
  done
  cuda=$PWD/.deps/cuda
  install_cuda && return
  cuda=
  note "going on with the host device only. For NVIDIA GPUs and the simulator, install micromamba" \
    "or a CUDA toolkit, and run this again"
}

# ROCm's device libraries, unless the wrappers will find an installed ROCm's. Only math needs them.
provide_rocm() {
  local root
  [[ -z ${FERRY_ROCM_ROOT:-} ]] || return 0
  for root in .deps/rocm/lib "${ROCM_PATH:-/opt/rocm}" /opt/rocm; do
    [[ ! -f $root/amdgcn/bitcode/ocml.bc ]] || return 0
  done
  # They are bitcode, so they need none of the libraries that the package names.
  install_from_conda_forge .deps/rocm --no-deps "$conda_rocm_package" ||
    note "going on without ROCm's device libraries, so kernels for AMD GPUs have little math"
}

# Puts cuobjdump, and the nvdisasm that it calls, on the PATH.
provide_disassembler() {
  PATH=$PATH:$cuda/bin:$PWD/.deps/disassembler/bin
  hash cuobjdump nvdisasm 2>/dev/null ||
    install_from_conda_forge .deps/disassembler --no-deps cuda-{cuobjdump,nvdisasm}=13.0
}

# Sets `ruff` to the program.
provide_ruff() {
  ruff=.deps/ruff/bin/ruff
  [[ -x $ruff ]] || install_from_conda_forge .deps/ruff ruff
}

# Sets `actionlint` to the program.
provide_actionlint() {
  actionlint=.deps/actionlint/bin/actionlint
  [[ -x $actionlint ]] || install_from_conda_forge .deps/actionlint --no-deps actionlint
}
