# Has `go test` start each test program through listen.sh, and keeps what the compiler and vet say.
[ "$1" = test ] || exec "$real" "$@"

open_session go
write_header "$@" >"$session"
shift
for word; do
  shift
  [ "$word" = -failfast ] || set -- "$@" "$word"
done

"$real" test -exec "sh '$hooks/go/listen.sh'" "$@" 2>>"$session"
code=$?
sed '1,/^output$/d' "$session" >&2
printf '\nregreen: exit %s\n' "$code" >>"$session"
exit "$code"
