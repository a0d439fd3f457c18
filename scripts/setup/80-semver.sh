# For scripts/semver. It is built without optimisation, which costs more than so small an interface saves.
# Slow checks only.
install_semver_checks() {
  CARGO_INCREMENTAL=0 cargo install --quiet --debug --locked --root "$1" cargo-semver-checks@0.51.0 \
    --config profile.dev.debug=false --config 'profile.dev.package."*".opt-level=0'
}
[[ -z $slow ]] || once semver-checks install_semver_checks
# In every tier, since another PATH makes cargo build the C dependencies again.
export PATH=$PATH:$tools/semver-checks/bin
