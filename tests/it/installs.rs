//! Each way to install, tried outside the checkout by fixing a project. Debug builds keep this to minutes.

use std::path::Path;

use crate::harness::{Project, SOURCE};
use crate::samples::{FINES, off_by_one};

/// Builds need the user's registry settings, so they keep the environment. They reuse the compiled dependencies.
#[track_caller]
fn build(project: &Project, script: &str) {
    let tools = std::env::var("REGREEN_TEST_PACKAGING").expect("run scripts/test --slow");
    let done = std::process::Command::new("bash")
        .args(["-ec", script])
        .current_dir(project.root.parent().unwrap())
        .env("SOURCE", SOURCE)
        .env("CARGO_BUILD_BUILD_DIR", Path::new(SOURCE).join("target"))
        .env("CARGO_TARGET_DIR", project.root.with_file_name("target"))
        .env(
            "PATH",
            format!("{}:{tools}", std::env::var("PATH").unwrap()),
        )
        .output()
        .unwrap();
    assert!(
        done.status.success(),
        "{}",
        String::from_utf8_lossy(&done.stderr)
    );
}

#[track_caller]
fn assert_fixes(project: &Project, program: &str, args: &[&str]) {
    let done = project.run(program, &[args, &["fix"]].concat(), "");
    assert_eq!(
        (done.code, project.read("library/fines.py").as_str()),
        (0, FINES),
        "{done:?}"
    );
    project.git(&["checkout", "."]);
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_the_crate_a_git_address_the_wheel_npm_s_packages_and_the_archive_all_install() {
    let project = off_by_one();
    let beside = |name: &str| project.root.with_file_name(name).display().to_string();
    // The files as they stand, committed or not.
    build(
        &project,
        "mkdir source; git -C \"$SOURCE\" ls-files -zco --exclude-standard | tar -C \"$SOURCE\" --null -T - -c | tar -C source -x
         cd source; git init -q; git add -A; git -c user.name=Dev -c user.email=dev@example.invalid commit -qm Work
         export CARGO_INCREMENTAL=0
         maturin build --out ../dist
         scripts/package ../dist/*.whl here; scripts/seal ../dist https://forge.test/regreen
         cargo install --debug --locked --root ../from-git --git \"file://$PWD\" regreen
         cd ../dist; sha256sum --check SHA256SUMS; cd ..
         tar -xf dist/*.crate; cargo install --debug --locked --root from-crate --path regreen-[0-9]*/
         key=$(sed -n 's/^pubkey = .\\(.*\\).$/\\1/p' regreen-[0-9]*/Cargo.toml)
         minisign -V -P \"$key\" -m dist/regreen-here.tar.gz -x dist/regreen-here.tar.gz.sig
         tar -xf dist/regreen-here.tar.gz
         npm install --offline --silent --prefix from-npm ./dist/*.tgz
         mv dist/*.whl .; ls *.whl >wheel
         PIPX_HOME=$PWD/pipx PIPX_BIN_DIR=$PWD/from-pipx PIPX_MAN_DIR=$PWD/man pipx install ./*.whl",
    );
    for program in [
        "from-crate/bin/regreen",
        "from-git/bin/regreen",
        "from-pipx/regreen",
        "from-npm/node_modules/.bin/regreen",
        "regreen-here/regreen",
    ] {
        assert_fixes(&project, &beside(program), &[]);
    }
    let uvx = format!("{}/uvx", std::env::var("REGREEN_TEST_PACKAGING").unwrap());
    let wheel = beside(project.read("../wheel").trim());
    assert_fixes(
        &project,
        &uvx,
        &[
            "--offline",
            "--cache-dir",
            &beside("uv"),
            "--from",
            &wheel,
            "regreen",
        ],
    );
}
