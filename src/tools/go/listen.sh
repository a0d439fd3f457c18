# Runs one test program so that it names each test, in a session of its own, and then prints its output.
session=${0%/go/*}/sessions/$$.go-program
program=$1
shift
printf 'folder %s\noutput\n' "$PWD" >"$session"

"$program" -test.v=true "$@" >>"$session" 2>&1
code=$?
sed 1,2d "$session"
printf '\nregreen: exit %s\n' "$code" >>"$session"
exit "$code"
