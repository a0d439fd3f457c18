# The first process of a container. Arguments: the run's folder, then the command.
# Leaves a file there for each limit that the kernel enforced. It must not fork: it may not be able to.
folder=$1
shift
: >"$folder/started" || exit
"$@"
code=$?

note() {
  for file in "/sys/fs/cgroup/$1.events" "/sys/fs/cgroup/$1/$1.$2"; do
    [ -r "$file" ] || continue
    while read -r event count; do
      [ "$event" = "$3" ] && [ "$count" != 0 ] && : >"$folder/$1"
    done <"$file"
  done
}
note memory oom_control oom_kill
note pids events max
: >"$folder/ended"
exit "$code"
