# Runs `cargo test` with its messages in JSON and all that it prints in a session, and then prints that.
subcommand=
for word; do
  case $word in
    --) break ;;
    --message-format*) exec "$real" "$@" ;;
    [+-]*) ;;
    *) subcommand=${subcommand:-$word} ;;
  esac
done
case $subcommand in test | t) ;; *) exec "$real" "$@" ;; esac

open_session cargo
write_header "$@" >"$session"
echo "regreen: workspace $("$real" locate-project --workspace --message-format plain 2>/dev/null)" >>"$session"

# Quiet output would not name the tests.
is_added=
for word; do
  shift
  case $word in -q | --quiet | --no-fail-fast) continue ;; esac
  set -- "$@" "$word"
  if [ -z "$is_added" ] && [ "$word" = "$subcommand" ]; then
    set -- "$@" --no-fail-fast --message-format=json
    is_added=1
  fi
done

# A panic's frames, and none for the backtraces that libraries capture and tests may compare.
[ -n "$RUST_BACKTRACE" ] || export RUST_BACKTRACE=1 RUST_LIB_BACKTRACE=0
"$real" "$@" >>"$session" 2>&1
code=$?
sed '1,/^regreen: workspace /d; /^{"reason":/d' "$session"
printf '\nregreen: exit %s\n' "$code" >>"$session"
exit "$code"
