#!/bin/sh
# The first link opens the pipe `entered`, and then waits for `released` to be opened.
if [ ! -e first ]; then
  : >first
  : >entered
  : <released
fi
exec ./ld.lld "$@"
