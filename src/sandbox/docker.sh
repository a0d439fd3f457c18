# The end of a container's first process: runs the command, then leaves a file in the run's folder for
# each limit that the kernel enforced. That part must not fork: it may not be able to.
[ -w "$HOME" ] || export HOME=/tmp
"$@"
code=$?

note() {
  for file in "/sys/fs/cgroup/$1.events" "/sys/fs/cgroup/$1/$1.$2"; do
    [ -r "$file" ] || continue
    while read -r event count; do
      [ "$event" = "$3" ] && [ "$count" != 0 ] && : >"$regreen_run/$1"
    done <"$file"
  done
}
note memory oom_control oom_kill
note pids events max
: >"$regreen_run/ended"
exit "$code"
