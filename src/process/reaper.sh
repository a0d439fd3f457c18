# Outlives a killed regreen just long enough to clear up after it.
# Arguments: the leading digits of its process trees' marks, its scratch folder, and a Docker label or "".
# Each line of input lists the process groups that now run. The line "done" dismisses the reaper.
trap '' HUP INT TERM
groups=
while read -r line; do
  [ "$line" = done ] && exit
  groups=$line
done

for group in $groups; do kill -s KILL -- "-$group"; done
for round in 1 2 3 4 5 6 7 8 9 10; do
  marked=$(grep -lE "^Max file locks +$1[0-9]{6} " /proc/[0-9]*/limits)
  [ -z "$marked" ] && break
  for file in $marked; do
    file=${file#/proc/}
    kill -s KILL "${file%/limits}"
  done
done

if [ -n "$3" ]; then
  # The engine may still be creating a container that was asked for just before the end.
  for pause in 0 2; do
    sleep "$pause"
    containers=$(docker ps --all --quiet --filter "label=$3")
    [ -n "$containers" ] && docker rm --force --volumes $containers
  done
fi
chmod -R u+rwX "$2"
rm -rf "$2"
