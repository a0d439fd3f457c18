//! `fix --push`.

use base64::Engine;
use serde_json::json;

use super::mock::{Forge, Kind, TOKEN};
use super::{BOTH, broken_branch};
use crate::harness::Project;
use crate::samples::FINES;

/// The branch adds `fines.py`'s faulty line itself, so the request's diff shows it.
pub fn faulty_in_its_diff() -> Project {
    let project = broken_branch();
    project
        .replace(
            "library/fines.py",
            "< GRACE_DAYS:",
            "< GRACE_DAYS:  # Grace.",
        )
        .commit();
    project
}

fn save_a_fix(project: &Project) {
    let (code, report) = project.report(&["fix", "--dry-run"]);
    assert_eq!(code, 0, "{report:#}");
    project.write("../fix.json", report.to_string());
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_fix_is_one_more_commit_and_nothing_is_forced_or_repeated() {
    for kind in BOTH {
        let mut project = broken_branch();
        let forge = Forge::host(kind, &mut project);
        let before = project.state();
        let (code, report) = project.report(&["fix", "--push"]);
        let tip = forge.state().git(&["rev-parse", "change"]);
        assert_eq!((code, &report["commit"]), (0, &json!(tip)), "{report:#}");
        assert_eq!(
            forge.state().git(&["show", "change:library/fines.py"]),
            FINES.trim_end()
        );
        assert!(forge.comments(false)[0].body.contains(&tip));
        assert_eq!(project.state(), before);

        let late = project.write("../fix.json", report.to_string()).regreen(&[
            "merge",
            "../fix.json",
            "--push",
        ]);
        assert!(late.stderr.contains("has moved on"), "{late:?}");
        assert_eq!(forge.state().git(&["rev-parse", "change"]), tip);
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn on_top_of_its_own_commit_it_only_suggests_and_only_once() {
    for (kind, tag) in BOTH
        .into_iter()
        .zip(["```suggestion\n", "```suggestion:-0+0\n"])
    {
        let mut project = faulty_in_its_diff();
        project.git(&["commit", "--amend", "-qm", "Fix\n\nGenerated-by: regreen"]);
        let forge = Forge::host(kind, &mut project);
        save_a_fix(&project);
        for _ in 0..2 {
            let done = project.regreen(&["merge", "../fix.json", "--push"]);
            assert!(
                done.stderr.contains("the last commit is regreen's"),
                "{done:?}"
            );
        }
        let [comment] = &forge.comments(true)[..] else {
            panic!("{:?}", forge.comments(true))
        };
        let line = "    if days_late <= GRACE_DAYS:  # Grace.\n```";
        assert!(
            comment.body.contains(&format!("{tag}{line}")),
            "{}",
            comment.body
        );
        assert_eq!(comment.place, Some(("library/fines.py".into(), 5)));
        assert_eq!(
            forge.state().git(&["rev-parse", "change"]),
            project.git(&["rev-parse", "HEAD"]).trim()
        );
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn the_push_offers_regreen_s_token_and_not_the_one_that_ci_left_in_git_s_config() {
    let mut project = broken_branch();
    let forge = Forge::host(Kind::GitLab, &mut project);
    save_a_fix(&project);
    let server = forge.root().replace("/api/v4", "");
    let with_job_token = server.replace("://", "://gitlab-ci-token:job@");
    project.git(&[
        "remote",
        "set-url",
        "origin",
        &format!("{server}/town/library.git"),
    ]);
    project.git(&[
        "config",
        &format!("url.{with_job_token}.insteadOf"),
        &server,
    ]);
    project.git(&[
        "config",
        &format!("http.{server}/.extraheader"),
        "Authorization: job",
    ]);
    // The mock refuses git whatever it offers.
    assert_eq!(project.regreen(&["merge", "../fix.json", "--push"]).code, 2);
    let own = base64::prelude::BASE64_STANDARD.encode(format!("x-access-token:{TOKEN}"));
    let offered = forge.state().git_credentials.clone();
    assert_eq!(offered.last(), Some(&format!("Basic {own}")), "{offered:?}");
}
