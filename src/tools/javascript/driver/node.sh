# `node --test` takes its reporter before any file is loaded, so that one is added here.
is_test= reporters=0 destinations=0
for word; do
  case $word in
    --test) is_test=1 ;;
    --test-reporter | --test-reporter=*) reporters=$((reporters + 1)) ;;
    --test-reporter-destination | --test-reporter-destination=*) destinations=$((destinations + 1)) ;;
    -*) ;;
    # The words after a script are its own.
    *) case $previous in -*) ;; *) break ;; esac ;;
  esac
  previous=$word
done
[ -n "$is_test" ] || exec "$real" "$@"

open_session javascript
export REGREEN_SESSION="$session"
NODE_OPTIONS=${NODE_OPTIONS%"--require \"$hooks/javascript/preload.cjs\""}
[ -n "$NODE_OPTIONS" ] || unset NODE_OPTIONS

# The files that hold the wanted tests take the place of the command's own.
if [ -s "$hooks/files" ]; then
  previous=
  for word; do
    shift
    case $previous:$word in
      -r:* | -C:* | --require:* | --import:* | --*loader:* | --env-file:* | --conditions:* | --test-*:* | *:-*)
        case $previous:$word in *=*:[!-]*) ;; *) set -- "$@" "$word" ;; esac
        ;;
    esac
    previous=$word
  done
  while IFS= read -r file; do set -- "$@" "$file"; done <"$hooks/files"
fi

[ "$reporters" -gt 0 ] || set -- --test-reporter=spec "$@"
[ "$destinations" -gt 0 ] || set -- --test-reporter-destination=stdout "$@"
exec "$real" --require "$hooks/javascript/node.cjs" \
  --test-reporter="$hooks/javascript/node-reporter.cjs" --test-reporter-destination=stdout "$@"
