#!/bin/bash
# usage: compile_once.sh COMPILER ARGUMENT...
# Runs the compiler, unless another test or suite of this run has built the same program.
# Compiling takes most of a test's time, and the lazy and eager suites build the same programs.
set -uo pipefail

output='' previous='' inputs=()
for word; do
  if [[ $previous == -o ]]; then
    output=$word
  elif [[ $word == */test/suites/* || $word =~ ^(-c|-S|-E|-M.*|-###|--?save-temps.*)$ ]]; then
    exec "$@" # It reads a test's own files, or writes more than a program.
  elif [[ $word != [-/]* && -e $word ]]; then
    exec "$@" # The same, by a relative path.
  else
    inputs+=("$word")
  fi
  previous=$word
done
[[ $output == /*/test/suites/* ]] || exec "$@"

key=$(printf '%s\0' "${inputs[@]}" "${FERRY_CUDA_ROOT:-}" "${FERRY_ROCM_ROOT:-}" | sha256sum)
kept=$TEST_PROGRAMS/${key%% *}
[[ ! -e $kept ]] || exec cp --remove-destination "$kept" "$output"

"$@" 2>"$kept.$$"
status=$?
cat "$kept.$$" >&2
# A test may be looking for a warning.
if ((status == 0)) && [[ ! -s $kept.$$ ]]; then
  cp --remove-destination "$output" "$kept.$$" && mv "$kept.$$" "$kept"
fi
exit $status
