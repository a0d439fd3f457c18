//! A landing that is killed at any step, or raced, leaves the tree and the index wholly before or wholly after.

use std::os::unix::process::CommandExt;
use std::process::Stdio;

use crate::harness::{BINARY, Project};
use crate::samples::{FINES, library, off_by_one};

/// A rename that two files have not followed, so that the patch has several files.
fn half_renamed() -> Project {
    let project = library();
    let user = "from library.rates import rate\n\n\ndef due():\n    return rate()\n";
    let test = "from library import desk, till\n\n\ndef test_due():\n    assert desk.due() == till.due()\n";
    project
        .write("library/rates.py", "def rate():\n    return 2 * 10\n")
        .write("library/desk.py", user)
        .write("library/till.py", user)
        .write("tests/test_due.py", test);
    project
        .commit()
        .branch()
        .replace("library/rates.py", "rate()", "daily_rate()")
        .commit();
    project
}

/// Kills regreen as it is about to make its `step`th such call. Returns whether it got that far.
fn kill_at(project: &Project, calls: &str, step: usize, args: &[&str]) -> bool {
    let rule = format!("--inject={calls}:signal=KILL:when={step}");
    let words = [&["-o", "/dev/null", &rule, BINARY], args].concat();
    project.run("strace", &words, "").code != 0
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn apply_and_undo_are_settled_by_the_next_run_wherever_they_were_killed() {
    let project = half_renamed();
    let before = project.state();
    assert_eq!(project.report(&["fix"]).1["metrics"]["files_modified"], 2);
    let after = project.state();
    let mut torn = 0;
    for (killed, opposite) in [("undo", "apply"), ("apply", "undo")] {
        for step in 1.. {
            project.regreen(&[opposite]);
            if !kill_at(&project, "/^rename", step, &[killed]) {
                break;
            }
            torn += usize::from(![&before, &after].contains(&&project.state()));
            // It takes the lock, and then finds no such run.
            project.regreen(&["apply", "none"]);
            assert!(
                [&before, &after].contains(&&project.state()),
                "{killed} at {step}"
            );
        }
    }
    assert_eq!(torn, 2);
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_journal_is_kept_if_it_is_newer_and_given_up_if_its_patch_is_lost() {
    let project = half_renamed();
    project.regreen(&["fix", "--dry-run"]);
    assert!(kill_at(&project, "/^unlink", 1, &["apply"]));
    let in_state = |script: &str| {
        let script = format!("cd .git/regreen && {script}");
        assert_eq!(project.run("sh", &["-c", &script], "").code, 0, "{script}");
    };
    in_state(r#"sed -i 's/"format":1/"format":2/' landing-*.json"#);
    assert!(
        project
            .regreen(&["undo"])
            .stderr
            .contains("a newer regreen")
    );

    in_state(r#"sed -i 's/"format":2/"format":1/' landing-*.json"#);
    in_state("rm runs/*/[0-9a-f][0-9a-f]*");
    assert!(
        project
            .regreen(&["apply", "none"])
            .stderr
            .contains("missing or damaged")
    );
    in_state("! ls landing-*.json");
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_a_commit_is_settled_by_the_next_run_at_whichever_call_of_git_it_was_killed() {
    let mut project = half_renamed();
    let before = project.state();
    let git = project.run("sh", &["-c", "command -v git"], "").stdout;
    // It counts the calls that are made while a journal is open.
    let shim = format!(
        "#!/bin/sh\nif ls .git/regreen/landing-*.json >/dev/null 2>&1 && [ -n \"$STEP\" ]; then
  echo >>../calls; [ $(wc -l <../calls) = \"$STEP\" ] && kill -9 $PPID\nfi\nexec {} \"$@\"\n",
        git.trim()
    );
    project.write_script("../bin/git", &shim);
    let path = format!(
        "{}/../bin:{}",
        project.root.display(),
        project.env["PATH"].display()
    );
    project.set_env("PATH", path);
    let (head, mut outcomes) = (project.git(&["rev-parse", "HEAD"]), Vec::new());
    for step in 1.. {
        project.write("../calls", "");
        let mut run = project.command(BINARY, &["fix", "--commit"]);
        if run
            .env("STEP", step.to_string())
            .output()
            .unwrap()
            .status
            .success()
        {
            break;
        }
        project.regreen(&["apply", "none"]);
        assert_eq!(project.git(&["status", "--porcelain"]), "", "at {step}");
        outcomes.push(project.state() == before);
        project.git(&["reset", "-q", "--hard", head.trim()]);
    }
    outcomes.dedup();
    assert_eq!(outcomes, [true, false]);
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_kill_or_ctrl_c_in_a_commit_hook_leaves_nothing_staged_and_two_runs_make_one_commit() {
    let project = off_by_one();
    let before = project.state();
    let start = || {
        let mut command = project.command(BINARY, &["fix", "--commit"]);
        command
            .process_group(0)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    project.write_script(".git/hooks/pre-commit", "#!/bin/sh\nkill -INT 0\n");
    assert_eq!(
        (start().wait().unwrap().code(), project.state()),
        (Some(130), before)
    );

    // The hook's parent is git, whose parent is regreen.
    project.write_script(
        ".git/hooks/pre-commit",
        "#!/bin/sh\nkill -9 $(ps -o ppid= $PPID); sleep 2\n",
    );
    assert_eq!(start().wait().unwrap().code(), None);
    let next = project.regreen(&["fix"]);
    assert!(next.stderr.contains("its commit stands"), "{next:?}");
    assert_eq!(project.git(&["status", "--porcelain"]), "");

    project.write_script(".git/hooks/pre-commit", "#!/bin/sh\nsleep 2\n");
    project.git(&["reset", "-q", "--hard", "HEAD~"]);
    for mut run in [start(), start()] {
        run.wait().unwrap();
    }
    assert_eq!(project.git(&["show", "HEAD:library/fines.py"]), FINES);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}
