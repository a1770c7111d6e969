# shellcheck shell=bash
# ./dev lint. Every linter runs, even after one has failed.

# Prints, NUL-separated, the project's files that match the given tests of find.
project_files() {
  find . \( -path './build*' -o -path './.*' \) -prune -o -type f \( "$@" \) -printf '%P\0' | sort -z
}

check_format() {
  project_files -name '*.c' -o -name '*.cpp' -o -name '*.h' |
    xargs -0 "clang-format-$llvm" --dry-run --Werror
}

# Runs clang-tidy on a file as it is really compiled: by CMake, for a GPU, or by the wrappers.
tidy_file() {
  local flags output
  if grep -qF "\"file\": \"$PWD/$1\"" build/compile_commands.json; then
    flags=(-p build)
  elif [[ $1 == runtime/gpu/* || $1 == test/faulty/* ]]; then
    flags=(-- @runtime/gpu/compile_flags.txt -I. -Iinclude)
    [[ $1 != */amdgcn.cpp && $1 != */libc/* ]] || flags+=(@runtime/gpu/amdgcn_flags.txt)
  else
    flags=(-- -fopenmp -fopenmp-version=52 -I. -Iinclude -Wall -Wextra ${cuda:+-isystem "$cuda/include"})
    [[ $1 != examples/mpi/* ]] || flags+=(-isystem "$(mpicc.openmpi --showme:incdirs | cut -d ' ' -f 1)")
    [[ $1 == *.c ]] || flags+=(-std=c++20)
  fi
  output=$("clang-tidy-$llvm" --quiet "$1" "${flags[@]}" 2>&1) && return
  echo "$output"
  return 1
}

# Prints the built sources of which nothing, nor anything that they include, has changed since the
# commit in utils/dev/tidied. All files passed clang-tidy there.
tidied_sources() {
  local changed
  changed=$(git diff --name-only "$(<utils/dev/tidied)" -- 2>/dev/null && git ls-files --others --exclude-standard) || return 0
  ! grep -qx .clang-tidy <<<"$changed" || return 0
  ninja -C build -t deps | awk -v root="$PWD/" '
    NR == FNR { changed[root $0]; next }
    /^[^ ]/ { source = ""; next }
    !source && /\.cpp$/ { source = $1; built[source] }
    $1 in changed { stale[source] }
    END { for (file in built) if (!(file in stale)) print substr(file, length(root) + 1) }
  ' <(echo "$changed") -
}

check_tidy() {
  [[ -n $cuda ]] || {
    note "clang-tidy needs the CUDA headers; see the message above"
    return 1
  }
  export -f tidy_file
  # shellcheck disable=SC2016 # The inner shell expands it.
  project_files -name '*.c' -o -name '*.cpp' | grep -zvxFf <($only_new && tidied_sources) |
    cuda=$cuda llvm=$llvm xargs -0 -n 1 -P "$(nproc)" bash -c 'tidy_file "$0"'
}

check_shell() {
  shellcheck --external-sources --check-sourced dev .ci/run utils/dev/emulate_arm.sh utils/bundle/{run,bench} test/support/compile_once.sh \
    utils/compiler/driver/{cuda-tool,llvm-offload-binary,sanitized-ld} test/lit/*/Inputs/*.sh
}

check_ruff() {
  provide_ruff && "$ruff" check --quiet && "$ruff" format --quiet --diff
}

check_workflow() {
  provide_actionlint && "$actionlint" .github/workflows/*.yml
}

check_types() {
  project_files -name '*.py' -not -path './test/lit/*' | xargs -0 /usr/bin/mypy --no-error-summary
}

lint() {
  local check headers failed=() only_new=false
  [[ ${1:-} != --new ]] || { only_new=true && shift; }
  (($# == 0)) || die "'lint' takes only --new"
  configure "${lint_packages[@]}"
  build build.ninja
  # clang-tidy reads the precompiled headers.
  mapfile -t headers < <(ninja -C build -t targets all | sed -n 's/\(\.pch\):.*/\1/p')
  build build.ninja "${headers[@]}"
  for check in format tidy shell ruff types workflow; do
    note "lint: $check"
    "check_$check" || failed+=("$check")
  done
  ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
}
