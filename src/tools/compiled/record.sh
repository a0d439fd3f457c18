# Stands between a build tool and each test program that it would run. Instead of running it, writes a
# script that will: the same folder, variables and arguments. Arguments: the program, then its own.
quote() { printf "'%s' " "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

record=$REGREEN_RECORDS/$$
program=$1
shift
if [ -n "$REGREEN_KEEP" ]; then
  cp "$program" "$record.test" || exit
  program=$record.test
fi
printf '%s\n%s' "$PWD" "$program" >"$record.where"
{
  echo "cd $(quote "$PWD") || exit"
  unset REGREEN_RECORDS REGREEN_RECORDER REGREEN_KEEP TMPDIR GOCACHE PWD OLDPWD
  export -p
  printf 'exec '
  for word in "$program" "$@"; do quote "$word"; done
  echo '"$@"'
} >"$record.sh"
