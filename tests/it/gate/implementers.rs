//! The loop in which a command, the built-in agent or a coding agent mends what was found.

use serde_json::json;

use super::{
    FILE, RENEW, REVISE, SPEC, compliance, gate, issue, resume, says, stages, untested, with_task,
};
use crate::harness::{Project, SOURCE};
use crate::samples::library;
use crate::scripted::{Role, call, text};

#[test]
fn a_quality_fix_that_breaks_the_spec_fails_the_gate() {
    let (project, model) = untested();
    model
        .script(Role::Spec, [compliance("met")])
        .always(Role::Spec, compliance("missing"))
        .script(Role::Review, [issue("critical")]);
    let (code, report) = gate(&project, &["--implementer", REVISE]);
    assert_eq!(
        (
            code,
            stages(&report).as_str(),
            report["history"].as_array().unwrap().len()
        ),
        (1, "fail 3, fail 1", 4)
    );
    assert!(says(&report["escalation"], "Refuses more than 28 days"));
    assert!(
        [SPEC, "Negative days", "missing: Refuses"]
            .iter()
            .all(|said| project.read("../told.txt").contains(said))
    );
    project.write(FILE, RENEW);
    assert_eq!(
        resume(&project, &report).1["history"],
        report["history"],
        "the count outlasts the call"
    );
}

#[test]
fn an_implementer_that_idles_fails_or_hangs_ends_the_loop() {
    let (project, model) = untested();
    model.always(Role::Spec, compliance("missing"));
    let cases = [
        ("git commit -q --allow-empty -m None", "changed nothing"),
        ("echo broke >&2; exit 7", "exited with 7: broke"),
        ("sleep 600", "did not finish"),
    ];
    for (command, said) in cases {
        let time = if command.starts_with("sleep") {
            "200ms"
        } else {
            "60s"
        };
        let (code, report) = gate(
            &project,
            &["--implementer", command, "--agent-timeout", time],
        );
        assert!(
            (code, stages(&report).as_str()) == (1, "fail 1, skipped 0")
                && says(&report["escalation"], said),
            "{report:#}"
        );
    }
}

#[test]
fn the_builtin_implementer_may_write_tests_and_only_judged_work_lands() {
    for project in [library(), Project::new()] {
        let (project, model) = with_task(project);
        let write = |path: &str, content: &str| {
            call("write_file", json!({ "path": path, "content": content }))
        };
        let (capped, test) = (
            "def renew(days):\n    return min(days, 28)\n",
            "from library.renewal import renew\n\n\ndef test_cap():\n    assert renew(99) == 28\n",
        );
        model.script(Role::Spec, [compliance("missing")]);
        if project.root.join("tests").exists() {
            model.script(
                Role::Fix,
                [
                    write("tests/test_renewal.py", test),
                    write("junk.py", ""),
                    text("Done."),
                    write("tests/test_renewal.py", test),
                ],
            );
        }
        model.script(Role::Fix, [write(FILE, capped)]);
        let (code, report) = gate(&project, &["--implementer", "builtin"]);
        assert_eq!(
            (code, stages(&report).as_str(), project.read(FILE).as_str()),
            (0, "pass 2, pass 1", capped),
            "{report:#}"
        );
        assert!(model.seen(Role::Fix).contains(SPEC) && !project.root.join("junk.py").exists());
    }
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_each_recipe_of_the_manual_lets_its_real_coding_agent_mend_the_task() {
    let manual = include_str!("../../../docs/gate.md")
        .split_once("| Coding agent |")
        .unwrap()
        .1;
    let recipes: Vec<&str> = manual
        .lines()
        .take_while(|it| !it.is_empty())
        .filter(|it| it.starts_with("| "))
        .filter_map(|it| it.split('`').nth(1))
        .collect();
    assert_eq!(recipes.len(), 4);
    let agents = std::env::var("REGREEN_TEST_CODING_AGENTS").expect("run scripts/test --slow");
    for recipe in recipes {
        let (mut project, model) = untested();
        model.script(Role::Spec, [compliance("missing")]);
        project
            .set_env(
                "PATH",
                format!("{agents}:{}", std::env::var("PATH").unwrap()),
            )
            .write("../recipe", recipe);
        let offline = format!(
            "bwrap --dev-bind / / --unshare-net python3 -B '{SOURCE}/tests/tools/run_agent.py' \"$(cat ../recipe)\" 'Refuses more'"
        );
        let (code, report) = gate(&project, &["--implementer", &offline]);
        assert_eq!(
            (code, stages(&report).as_str()),
            (0, "pass 2, pass 1"),
            "{recipe}: {report:#}"
        );
        assert_eq!(
            &project.git(&["status", "--porcelain"])[3..],
            "mended.txt\n",
            "{recipe}"
        );
    }
}
