#!/bin/sh
# The start of each stand-in on PATH. Finds the program that it stands in for, as $real.
hooks=${0%/bin/*}
name=${0##*/}

# Without the stand-ins, so that a version manager which looks the program up again does not find this.
rest=:$PATH:
while [ "${rest#*":$hooks/bin:"}" != "$rest" ]; do
  rest=${rest%%":$hooks/bin:"*}:${rest#*":$hooks/bin:"}
done
rest=${rest#:}
PATH=${rest%:}

real=$(command -v "$name") || {
  echo "sh: $name: not found" >&2
  exit 127
}
[ -n "$REGREEN_HOOKS" ] || exec "$real" "$@"

# Opens a session, as $session, whose file has this extension.
open_session() {
  session=$hooks/sessions/$$.$1
  unset REGREEN_HOOKS
}

# Writes how the program was started, for `Header` to read.
write_header() {
  printf 'folder %s\n' "$PWD"
  printf 'word %s\n' "$name" "$@"
  echo output
}
