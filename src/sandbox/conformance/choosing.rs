//! Which back end is chosen, and what holds for only some of them.

use std::sync::{Arc, Mutex};

use super::rig::{BackEnd, Rig, output, quoted, shell};
use crate::config::SandboxKind;
use crate::job::Job;
use crate::sandbox::{Invocation, Sandbox, Trust};

fn without_bubblewrap() -> Rig {
    let mut rig = Rig::new(BackEnd::Overlay);
    rig.write_script(
        "shims/bwrap",
        "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
    );
    rig.settings.sandbox = None;
    rig
}

fn refusal(rig: &Rig, trust: Trust) -> String {
    rig.try_sandbox(trust)
        .err()
        .expect("it should be refused")
        .to_string()
}

#[test]
fn falling_back_to_a_local_copy_warns_and_turns_on_safe_mode() {
    let (mut rig, warnings) = (without_bubblewrap(), Arc::new(Mutex::new(String::new())));
    rig.settings.image = Some("any".into());
    let heard = Arc::clone(&warnings);
    let options = rig
        .options()
        .on_event(move |event| *heard.lock().unwrap() += event.message().unwrap());
    let sandbox = Sandbox::choose(
        &Job::open(&options).unwrap().sandbox_setup(),
        Trust::OwnCheckout,
    )
    .unwrap();
    assert!(sandbox.kind() == SandboxKind::Local && sandbox.safe_mode());
    let warnings = warnings.lock().unwrap();
    assert!(
        warnings.contains("Not using Docker") && warnings.contains("safe mode"),
        "{warnings}"
    );
}

#[test]
fn foreign_code_and_pull_requests_never_fall_back_unasked() {
    let mut rig = without_bubblewrap();
    assert!(refusal(&rig, Trust::Foreign).contains("--sandbox local"));
    rig.env.insert("GITHUB_EVENT_NAME", "pull_request".into());
    assert!(refusal(&rig, Trust::OwnCheckout).contains("uid map"));
}

#[test]
fn a_sandbox_asked_for_by_name_is_never_swapped() {
    let mut rig = without_bubblewrap();
    rig.settings.sandbox = Some(SandboxKind::Bwrap);
    assert!(refusal(&rig, Trust::OwnCheckout).contains("user namespaces"));
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_docker_asked_for_by_name_is_never_swapped() {
    let mut rig = Rig::new(BackEnd::Docker);
    rig.settings.image = Some("absent".into());
    assert!(refusal(&rig, Trust::OwnCheckout).contains("docker pull absent"));
    rig.settings.image = None;
    assert!(refusal(&rig, Trust::OwnCheckout).contains("--image"));
}

#[test]
fn a_bind_must_exist_and_may_not_expose_the_repository() {
    let mut rig = Rig::new(BackEnd::Overlay);
    for bind in ["absent", "..", ".git/hooks"] {
        rig.settings.bind = vec![bind.into()];
        assert!(refusal(&rig, Trust::OwnCheckout).starts_with(&format!("cannot bind {bind}")));
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_sandbox_that_stops_working_is_an_error_and_not_a_failing_test() {
    let rig = Rig::new(BackEnd::BoundCopy);
    let mut workspace = rig.workspace();
    rig.write_script(
        "shims/bwrap",
        "#!/bin/sh\necho 'bwrap: out of namespaces'; exit 1",
    );
    assert!(
        workspace
            .run(&shell("true"))
            .unwrap_err()
            .cause()
            .contains("out of namespaces")
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn abandoned_scratch_is_cleared_and_a_living_jobs_is_not() {
    let rig = Rig::new(BackEnd::Overlay);
    let mut first = rig.workspace();
    rig.write("home/.cache/regreen/scratch/dead/work/file", "");
    let _second = rig.sandbox();
    assert!(rig.scratch().len() == 2 && !rig.scratch().iter().any(|path| path.ends_with("dead")));
    assert_eq!(output(&mut first, "cat a.txt"), "a");
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_cache_folder_inside_the_repository_is_not_used() {
    let mut rig = Rig::new(BackEnd::BoundCopy);
    rig.env.insert(
        "XDG_CACHE_HOME",
        format!("{}/repo/cache", rig.base.display()),
    );
    assert_eq!(output(&mut rig.workspace(), "ls"), "a.txt\npkg\n");
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn tools_under_tmp_are_visible_and_their_neighbours_are_not() {
    for back_end in [BackEnd::Overlay, BackEnd::BoundCopy] {
        let mut rig = Rig::new(back_end);
        rig.write("venv/lib/data", "1")
            .write("sdk/data", "2")
            .write("neighbour", "3");
        rig.write_script(
            "venv/bin/tool",
            "#!/bin/sh\ncat ../venv/lib/data ../sdk/data ../neighbour 2>&-",
        );
        rig.env.insert(
            "PATH",
            format!("{0}/venv/bin:{0}/shims:/usr/bin", rig.base.display()),
        );
        let invocation = Invocation {
            needs: vec![rig.base.join("sdk")],
            ..shell("tool")
        };
        assert_eq!(rig.workspace().run(&invocation).unwrap().output, "12");
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn home_takes_new_files_without_keeping_them() {
    for back_end in [BackEnd::Overlay, BackEnd::BoundCopy] {
        let rig = Rig::new(back_end);
        output(&mut rig.workspace(), "touch ~/new ~/.cache/new");
        assert!(!rig.base.join("home/new").exists() && !rig.base.join("home/.cache/new").exists());
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_local_copy_runs_its_own_code_through_an_editable_install() {
    let rig = Rig::new(BackEnd::Local);
    rig.write("repo/src/value.py", "N = 0").outside(
        "/usr/bin/python3 -m venv --without-pip .venv && echo \"$PWD/src\" >\"$(echo .venv/lib/*/site-packages)/own.pth\"",
    );
    let mut workspace = rig.workspace();
    workspace
        .show(&super::rig::patch(&[("src/value.py", Some("N = 1"))]))
        .unwrap();
    let python = rig.base.join("repo/.venv/bin/python").into();
    let argv = vec![python, "-c".into(), "import value; print(value.N)".into()];
    assert_eq!(
        workspace
            .run(&Invocation {
                argv,
                ..Invocation::default()
            })
            .unwrap()
            .output,
        "1\n"
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_token_in_an_included_git_config_is_hidden() {
    for back_end in [BackEnd::Overlay, BackEnd::BoundCopy] {
        let rig = Rig::new(back_end);
        rig.write(
            "home/job.config",
            "[http]\n\textraheader = hush\n[shop]\n\tname = corner\n",
        );
        rig.outside(&format!(
            "git config include.path {}",
            quoted(&rig.base.join("home/job.config"))
        ));
        let seen = output(&mut rig.workspace(), "git config --list");
        assert!(
            seen.contains("shop.name=corner") && !seen.contains("hush"),
            "{seen}"
        );
    }
}
