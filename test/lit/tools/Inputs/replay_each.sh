#!/bin/sh
# usage: replay_each.sh FERRY PROGRAM FOLDER KERNEL...
set -ex
ferry=$1 program=$2 folder=$3
shift 3
for kernel; do
  "$ferry" run --record "$folder/$kernel" --kernel "$kernel*, line" -- "$program"
  test -f "$folder/$kernel/results"
  "$ferry" replay "$folder/$kernel"
done
