//! One suite that every back end must pass. A back end that is missing fails it.

mod choosing;
mod files;
mod isolation;
mod limits;
mod rig;

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

use rig::BackEnd;

macro_rules! for_every_back_end {
    ($($group:ident::$case:ident),* $(,)?) => {
        for_every_back_end!(@one overlay Overlay "needs tools: scripts/test" $($group::$case)*);
        for_every_back_end!(@one bound_copy BoundCopy "needs tools: scripts/test" $($group::$case)*);
        for_every_back_end!(@one local Local "needs tools: scripts/test" $($group::$case)*);
        for_every_back_end!(@one slow_docker Docker "slow: scripts/test --slow" $($group::$case)*);
    };
    (@one $module:ident $back_end:ident $tier:literal $($group:ident::$case:ident)*) => {
        mod $module {
            $(#[test]
            #[ignore = $tier]
            fn $case() {
                super::$group::$case(super::rig::Rig::new(super::BackEnd::$back_end));
            })*

            #[test]
            #[ignore = $tier]
            fn an_ordinary_user_gets_the_same() {
                super::rerun_as_ordinary_user(stringify!($module));
            }
        }
    };
}

for_every_back_end! {
    files::a_patch_is_seen_and_the_real_tree_never_changes,
    files::showing_a_patch_undoes_earlier_runs_but_keeps_caches,
    files::quick_edits_of_the_same_size_never_run_stale_bytecode,
    files::only_what_the_last_run_wrote_is_reported,
    files::nothing_is_written_through_a_link,
    isolation::tests_get_only_allowed_variables_and_no_credentials,
    isolation::only_bound_paths_are_written_outside,
    isolation::the_network_is_closed_exactly_when_that_is_claimed,
    isolation::a_server_answers_in_lines_after_its_starting_thread_has_ended,
    limits::each_limit_stops_a_run_and_is_named,
    limits::a_run_ends_with_its_command_and_leaves_no_daemon,
    limits::cancelling_interrupts_a_run,
    limits::killing_the_job_leaves_no_process_container_or_folder,
}

/// Root runs a back end's cases again under another user id. For anyone else they have already run that
/// way, and run again as root of a user namespace, which Docker's engine would not recognise.
fn rerun_as_ordinary_user(module: &str) {
    const NOBODY: u32 = 65534;
    // The build folder may be closed to others.
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
    let (own, program) = (env::current_exe().unwrap(), folder.path().join("tests"));
    assert!(
        Command::new("cp")
            .arg(own)
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );

    let engine = env::var("DOCKER_HOST").unwrap_or_default();
    let mut command = Command::new("unshare");
    if rustix::process::geteuid().is_root() {
        let socket = fs::metadata(engine.trim_start_matches("unix://"));
        command
            .uid(NOBODY)
            .gid(socket.map_or(NOBODY, |socket| socket.gid()));
    } else if module != "slow_docker" {
        command.arg("--map-root-user");
    }
    command.arg(program).args([
        &format!("conformance::{module}::"),
        "--ignored",
        "--skip",
        "ordinary_user",
    ]);
    let done = command
        .current_dir("/")
        .env_clear()
        .env("PATH", rig::PATH)
        .env("DOCKER_HOST", engine);
    let done = done.output().unwrap();
    let said = String::from_utf8_lossy(&done.stdout);
    assert!(
        done.status.success() && !said.contains(" 0 passed"),
        "{said}{}",
        done.stderr.escape_ascii()
    );
}
