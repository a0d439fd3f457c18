//! The Python that sample projects run their tests in.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, iter};

const PYTEST: &str = "pytest>=8.3,<10";

/// `scripts/test` brings one that also has the linters and Django.
static VENV: LazyLock<PathBuf> =
    LazyLock::new(|| env::var_os("REGREEN_TEST_VENV").map_or_else(own_venv, PathBuf::from));

/// The user's `PATH`, behind a Python that has pytest.
pub fn path() -> OsString {
    let rest = env::var_os("PATH").unwrap();
    env::join_paths(iter::once(VENV.join("bin")).chain(env::split_paths(&rest))).unwrap()
}

/// Made once, under `target/`.
fn own_venv() -> PathBuf {
    let venv = Path::new(env!("CARGO_TARGET_TMPDIR")).join("venv");
    // nextest runs each test in a process of its own.
    let lock = File::create(venv.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    // The link to Python breaks when that is upgraded.
    let (python, done) = (venv.join("bin/python"), venv.join(PYTEST));
    if !(python.exists() && done.exists()) {
        run(Command::new("python3")
            .args(["-m", "venv", "--clear"])
            .arg(&venv));
        run(Command::new(python).args(["-m", "pip", "install", PYTEST]));
        File::create(done).unwrap();
    }
    venv
}

fn run(command: &mut Command) {
    let done = command
        .output()
        .unwrap_or_else(|error| panic!("the tests need Python: {command:?}: {error}"));
    assert!(
        done.status.success(),
        "the tests could not install pytest: {command:?}\n{}{}",
        String::from_utf8_lossy(&done.stdout),
        String::from_utf8_lossy(&done.stderr)
    );
}
