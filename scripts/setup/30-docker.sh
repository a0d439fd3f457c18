# A private Docker engine with no network of its own, and an image made from this machine's files,
# so that the tests touch neither your engine nor an image registry. Slow checks only.
[[ -n $slow ]] || return 0

need dockerd docker.io
need docker docker-cli

pack_image() {
  local programs stdlib
  stdlib=$(/usr/bin/python3 -c 'import os; print(os.path.dirname(os.__file__))')
  programs=$(PATH=/usr/bin:/bin which sh env cat ls rm mkdir ln chmod sleep yes head touch setsid git python3)
  mkdir -p "$1/root/usr/"{bin,lib/python3} "$1/root/"{etc,tmp}
  ln -s usr/bin "$1/root/bin"
  # shellcheck disable=SC2086
  {
    cp -L $programs "$1/root/usr/bin"
    ldd $programs "$stdlib"/lib-dynload/*.so | grep -oP '\s\K/\S+' | sort -u | xargs cp -L --parents -t "$1/root"
  }
  cp -r --parents "$stdlib" "$1/root"
  "$tools/venv/bin/pip" install --quiet --disable-pip-version-check --no-compile \
    --target "$1/root/usr/lib/python3/dist-packages" 'pytest>=8.3,<10' exceptiongroup tomli
  tar -C "$1/root" --owner=0 --group=0 --mode=a+rX --exclude='config-3*' --exclude=test -cf "$1/image.tar" .
  rm -rf "$1/root"
}
once docker-image pack_image

engine=$(mktemp -d /tmp/regreen-docker.XXXXXX)
chmod 711 "$engine"
stop_docker() {
  [[ ! -e $engine/pid ]] || as_root kill "$(as_root cat "$engine/pid")"
  wait "$engine_job" || true
  as_root umount "$engine/exec/netns/default" 2>/dev/null || true
  as_root rm -rf "$engine"
}

# Root shares the socket with a group that nobody is in, which the tests' ordinary user then joins.
echo '{}' >"$engine/daemon.json"
as_root env PATH="$PATH:/usr/sbin" setsid --wait dockerd --config-file "$engine/daemon.json" \
  --data-root "$engine/data" --exec-root "$engine/exec" --pidfile "$engine/pid" \
  --host "unix://$engine/socket" --group "$((EUID == 0 ? 64999 : $(id -g)))" \
  --iptables=false --ip6tables=false --bridge=none --ip-forward=false --ip-masq=false &>"$engine/log" &
engine_job=$!
on_exit stop_docker

unset DOCKER_CONTEXT DOCKER_TLS_VERIFY
export DOCKER_HOST=unix://$engine/socket
until docker version &>/dev/null; do
  [[ -e /proc/$engine_job ]] || { tail "$engine/log" >&2; say "the Docker engine did not start"; exit 1; }
  sleep 0.2
done
docker import --change 'ENV PATH=/usr/bin' "$tools/docker-image/image.tar" regreen-test >/dev/null
