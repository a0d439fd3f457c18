//! `--post` and `--open-pr`, on GitHub and on GitLab.

mod github;
mod gitlab;
mod labels;
mod mock;
mod pipelines;
mod push;

use serde_json::{Value, json};

use self::mock::{Comment, Forge, Kind};
use crate::harness::Project;
use crate::review::{LOOKUP, faulty};
use crate::review_model::{claim, claims, with_model};
use crate::samples::{FINES, library};
use crate::scripted::Role;

const BOTH: [Kind; 2] = [Kind::GitHub, Kind::GitLab];

#[track_caller]
fn post(project: &Project, expected: i32) -> Value {
    let (code, report) = project.report(&["review", "--post"]);
    assert_eq!(code, expected, "{report:#}");
    report
}

/// A branch on which one test fails, and one token mends it.
fn broken_branch() -> Project {
    let project = library();
    project.replace("library/fines.py", "<=", "<").commit();
    project.branch().write("NOTES.md", "Fines.\n").commit();
    project
}

/// Five findings, so that every list has several pages; then a rerun; then two are mended.
fn review_three_times(kind: Kind) -> (Project, Forge) {
    let mut project = faulty();
    (1..5).for_each(|number| _ = project.write(&format!("library/find_{number}.py"), LOOKUP));
    project.commit();
    let forge = Forge::host(kind, &mut project);
    let pasted = Comment {
        author: "visitor".into(),
        body: "<!-- regreen:review -->".into(),
        ..Comment::default()
    };
    forge.state().comments.extend(vec![pasted; 3]);

    post(&project, 1);
    let places: Vec<_> = forge
        .comments(true)
        .into_iter()
        .filter_map(|it| it.place)
        .collect();
    assert_eq!(
        (places.len(), &places[0]),
        (5, &("library/find.py".to_owned(), 2))
    );
    let writes = forge.writes();
    post(&project, 1);
    assert_eq!(forge.writes(), writes, "a rerun wrote again");

    project
        .remove("library/find.py")
        .remove("library/find_4.py")
        .commit();
    forge.push(&mut project);
    post(&project, 1);
    (project, forge)
}

#[test]
fn a_rerun_repeats_nothing_edits_its_own_summary_and_resolves_what_was_mended() {
    for kind in BOTH {
        let (_project, forge) = review_three_times(kind);
        let resolved: Vec<bool> = forge.comments(true).iter().map(|it| it.resolved).collect();
        assert_eq!(resolved, [true, false, false, false, true], "{kind:?}");
        let summaries = forge.comments(false);
        assert_eq!(
            (summaries.len(), summaries[0].body.as_str()),
            (4, "<!-- regreen:review -->")
        );
        assert!(
            summaries[3].body.contains("found 3 issues"),
            "{}",
            summaries[3].body
        );
    }
}

#[test]
fn a_finding_that_a_setting_hides_is_not_taken_for_mended() {
    let mut project = library();
    project
        .branch()
        .write("library/stop.py", "breakpoint()\n")
        .commit();
    let forge = Forge::host(Kind::GitHub, &mut project);
    project.regreen(&["review", "--post"]);
    let (_, report) = project.report(&["review", "--post", "--min-severity", "critical"]);
    assert_eq!(report["findings"], json!([]));
    assert!(!forge.comments(true)[0].resolved);
}

#[test]
fn a_replacement_is_one_click_and_a_model_s_words_stay_words() {
    for (kind, tag) in BOTH
        .into_iter()
        .zip(["```suggestion\n", "```suggestion:-1+0\n"])
    {
        let (mut project, model) = with_model();
        let mut finding = claim(
            "library/share.py",
            2,
            "Wrong divisor, @everyone.\n/close\n<img src=x> #12",
        );
        (finding["end_line"], finding["replacement"]) =
            (3.into(), "    return total * percent / 100".into());
        model.always(Role::Review, claims(&[finding]));
        project.commit();
        let forge = Forge::host(kind, &mut project);
        post(&project, 0);
        let inline = &forge.comments(true)[0];
        assert!(
            inline
                .body
                .contains(&format!("{tag}    return total * percent / 100\n```")),
            "{}",
            inline.body
        );
        assert_eq!(inline.place, Some(("library/share.py".into(), 3)));
        for comment in &forge.state().comments {
            assert!(
                !["@everyone", "\n/close", "<img", "#12"]
                    .iter()
                    .any(|it| comment.body.contains(it)),
                "{}",
                comment.body
            );
        }
    }
}

#[test]
fn findings_outside_the_diff_go_to_a_summary_that_fits() {
    for kind in BOTH {
        let mut project = library();
        project
            .write(
                "library/desk.py",
                "from library.fines import fine\n\nprint(fine(4))\n",
            )
            .commit()
            .branch();
        project.replace(
            "library/fines.py",
            "fine(days_late)",
            "fine(days_late, member)",
        );
        let many: String = (0..600)
            .map(|number| LOOKUP.replace("book", &format!("book_{number}")))
            .collect();
        project.write("library/find.py", many).commit();
        let forge = Forge::host(kind, &mut project);
        post(&project, 1);
        let summary = &forge.comments(false)[0].body;
        assert!(summary.contains("The rest does not fit") && forge.comments(true).len() == 40);

        project.remove("library/find.py").commit();
        forge.push(&mut project);
        project.regreen(&["review", "--post"]);
        assert!(
            forge.comments(false)[0].body.contains("library/desk.py:3"),
            "{}",
            forge.comments(false)[0].body
        );
    }
}

#[test]
fn a_token_that_cannot_write_gets_annotations_and_the_step_summary() {
    let mut project = faulty();
    let forge = Forge::host(Kind::GitHub, &mut project);
    forge.state().read_only = true;
    for _ in 0..2 {
        let done = project
            .write("../summary.md", "")
            .regreen(&["review", "--post"]);
        assert!(
            done.code == 1 && done.stdout.contains("::error file=library/find.py,line=2"),
            "{done:?}"
        );
        assert!(project.read("../summary.md").contains("SQL injection"));
        project.env.remove("GITHUB_TOKEN");
    }
}

#[test]
fn a_rate_limit_is_waited_out_and_a_failure_keeps_the_report() {
    for kind in BOTH {
        let mut project = faulty();
        let forge = Forge::host(kind, &mut project);
        let limited = json!({ "message": "API rate limit exceeded" });
        forge.state().mishaps = vec![(403, limited.clone()), (429, limited), (502, Value::Null)];
        post(&project, 1);
        assert_eq!(forge.comments(true).len(), 1);

        forge.state().mishaps = vec![(401, json!({ "message": "Bad credentials" }))];
        let report = post(&project, 2);
        assert!(
            report["errors"][0].as_str().unwrap().contains("_TOKEN")
                && report["findings"][0].is_object()
        );
    }
}

fn propose_twice(kind: Kind) -> (Project, Forge) {
    let mut project = broken_branch();
    let forge = Forge::host(kind, &mut project);
    for _ in 0..2 {
        let (code, report) = project.report(&["fix", "--open-pr", "--post"]);
        assert_eq!(
            (code, &report["pull_request"]),
            (0, &"https://forge.test/pull/8".into()),
            "{report:#}"
        );
        assert_eq!(project.regreen(&["undo"]).code, 0);
    }
    (project, forge)
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_fix_becomes_one_pull_request_with_its_evidence() {
    for kind in BOTH {
        let (project, forge) = propose_twice(kind);
        assert!(forge.comments(false)[0].body.contains("regreen fix"));
        let state = forge.state();
        let [opened] = &state.opened[..] else {
            panic!("{:?}", state.opened)
        };
        let field = |names: [&str; 2]| names.iter().find_map(|name| opened[name].as_str()).unwrap();
        assert_eq!(field(["base", "target_branch"]), "change");
        assert!(field(["body", "description"]).contains("0 failed, 4 passed"));
        let fixed = state.git(&[
            "show",
            &format!("{}:library/fines.py", field(["head", "source_branch"])),
        ]);
        assert_eq!(fixed, FINES.trim_end());
        assert_eq!(
            project.git(&["branch", "--format=%(refname:short)"]),
            "change\nmain\n"
        );
    }
}

#[test]
fn a_saved_report_cannot_push_a_change_to_a_workflow() {
    let mut project = broken_branch();
    let forge = Forge::host(Kind::GitHub, &mut project);
    let (_, mut report) = project.report(&["fix", "--dry-run"]);
    report["patch"] =
        "--- /dev/null\n+++ b/.github/workflows/x.yml\n@@ -0,0 +1 @@\n+on: push\n".into();
    let done = project.write("../fix.json", report.to_string()).regreen(&[
        "merge",
        "../fix.json",
        "--open-pr",
    ]);
    assert!(
        done.code == 2 && done.stderr.contains("which a repair may not"),
        "{done:?}"
    );
    assert_eq!(forge.state().git(&["branch", "--list", "regreen/*"]), "");
}

#[test]
fn a_gate_posts_its_report_and_outside_ci_a_missing_token_is_an_error() {
    let mut project = faulty();
    let forge = Forge::host(Kind::GitLab, &mut project);
    assert_eq!(
        project
            .write("../spec.md", "Add a lookup.")
            .regreen(&["gate", "--spec", "../spec.md", "--post"])
            .code,
        3
    );
    assert!(
        forge.comments(false)[0]
            .body
            .contains("no model is configured")
    );
    project
        .env
        .retain(|name, _| !["GITLAB_CI", "GITLAB_TOKEN"].contains(&name.as_str()));
    assert!(
        post(&project, 2)["errors"][0]
            .as_str()
            .unwrap()
            .contains("Set GITLAB_TOKEN")
    );
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_calls_and_the_mock_s_answers_fit_github_s_published_descriptions() {
    let ((mut project, reviewed), (_project, proposed)) = (
        review_three_times(Kind::GitHub),
        propose_twice(Kind::GitHub),
    );
    let descriptions = "REGREEN_TEST_GITHUB_DESCRIPTIONS";
    project.set_env(
        descriptions,
        std::env::var(descriptions).expect("run scripts/test --slow"),
    );
    let (_project, waived) = labels::waive_in_turn(Kind::GitHub);
    let mut calls = [&reviewed, &proposed, &waived]
        .map(|it| it.state().log.clone())
        .concat();
    assert_eq!(
        project.tool("check_github.py", &[], &json!(calls).to_string()),
        ""
    );
    calls.retain(|call| call["body"].is_object());
    for call in &mut calls {
        (call["body"]["body"], call["body"]["query"]) = (7.into(), "{ invented }".into());
    }
    assert_eq!(
        project
            .tool("check_github.py", &[], &json!(calls).to_string())
            .lines()
            .count(),
        calls.len()
    );
}

#[test]
fn a_forge_that_hangs_up_in_mid_reply_fails_the_run_and_keeps_the_report() {
    let mut project = faulty();
    let _forge = Forge::host(Kind::GitHub, &mut project);
    project.set_env("GITHUB_API_URL", crate::outages::half_a_reply(false));
    let report = post(&project, 2);
    assert!(
        report["errors"][0].is_string() && report["findings"][0].is_object(),
        "{report:#}"
    );
}
