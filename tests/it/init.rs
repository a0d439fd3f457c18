//! `init`.

use serde_json::{Value, json};

use crate::harness::{BINARY, Project};
use crate::review::token;
use crate::samples::library;

fn settings_in(project: &Project, file: &str) -> Value {
    serde_json::from_str(project.read(file).trim_start_matches('\u{feff}')).unwrap()
}

#[test]
fn init_adds_to_what_is_there_and_overwrites_nothing() {
    let project = library();
    project.write(
        ".claude/settings.json",
        "\u{feff}{\"model\": \"x\", \"hooks\": {\"Stop\": [{\"hooks\": []}]}}\r\n",
    );
    let (code, report) = project.report(&["init", "--quick", "--hook", "--workflow"]);
    let written = json!([
        "regreen.toml",
        ".github/workflows/regreen-review.yml",
        ".claude/settings.json"
    ]);
    assert_eq!((code, &report["written"]), (0, &written));
    let settings = settings_in(&project, ".claude/settings.json");
    assert!(
        settings["model"] == "x"
            && settings["hooks"]["Stop"][1]["hooks"][0]["command"] == "regreen hook stop"
    );

    // Every example in the file is a real setting.
    let lines = project.read("regreen.toml");
    let active = lines.lines().map(|line| {
        if line.contains(" = ") {
            line.trim_start_matches("# ")
        } else {
            line
        }
    });
    let before = project
        .write("regreen.toml", active.collect::<Vec<_>>().join("\n"))
        .state();
    assert!(
        project
            .regreen(&["doctor", "--quick"])
            .stdout
            .contains("every setting is understood")
    );
    assert_eq!(
        project
            .report(&["init", "--quick", "--hook", "--workflow"])
            .1["kept"],
        written
    );
    assert_eq!(project.state(), before);

    let before = project
        .remove("regreen.toml")
        .write(".claude/settings.json", "{ // mine\n}")
        .state();
    assert_eq!(
        (
            project.regreen(&["init", "--quick", "--hook"]).code,
            project.state()
        ),
        (2, before)
    );
}

#[test]
fn it_runs_the_plan_offers_what_fits_and_changes_nothing_the_second_time() {
    let project = library();
    let hooks = "# Ours.\r\nrepos:\r\n-   repo: meta\r\n    hooks: [{id: identity}]\r\n";
    project
        .write("CLAUDE.md", "")
        .write(".codex/config.toml", "model = \"x\" # Ours.")
        .write(".cursor/mcp.json", r#"{"mcpServers": {"other": {}}}"#)
        .write(".gemini/settings.json", "")
        .write(".pre-commit-config.yaml", hooks)
        .write(".gitlab-ci.yml", "test:\n  script: [python -m pytest]\n")
        .commit();
    let before = project.state();
    let (_, setup) = project.report(&["init", "--dry-run"]);
    let offers = setup["offers"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(offers.iter().map(|it| &it["flags"])),
        [
            "--agent claude",
            "--agent codex",
            "--agent cursor",
            "--agent gemini",
            "--pre-commit",
            "--workflow gitlab"
        ]
    );
    assert!(
        offers[1]["patch"]
            .as_str()
            .unwrap()
            .contains("+[mcp_servers.regreen]")
    );
    assert!(
        setup["checks"].to_string().contains("0 failed, 4 passed"),
        "{setup:#}"
    );
    assert_eq!(project.state(), before);

    assert_eq!(project.regreen(&["init", "--yes", "--quick"]).code, 0);
    let stop =
        &settings_in(&project, ".gemini/settings.json")["hooks"]["AfterAgent"][0]["hooks"][0];
    assert_eq!(
        *stop,
        json!({ "type": "command", "command": "regreen hook stop", "timeout": 300_000 })
    );
    assert_eq!(
        settings_in(&project, ".cursor/hooks.json")["hooks"]["stop"][0]["command"],
        "regreen hook stop"
    );
    assert_eq!(
        settings_in(&project, ".cursor/mcp.json")["mcpServers"]
            .as_object()
            .unwrap()
            .len(),
        2
    );
    assert!(
        project
            .read(".codex/config.toml")
            .starts_with("model = \"x\" # Ours.\n\n[mcp")
    );
    assert!(
        project
            .read(".gitlab-ci.yml")
            .ends_with("include:\n  - local: .gitlab/regreen.yml\n")
    );
    let merged = project.read(".pre-commit-config.yaml");
    assert!(
        merged.starts_with("# Ours.\r\nrepos:\r\n- repo: local\r\n")
            && merged.ends_with(&hooks[17..]),
        "{merged}"
    );

    let after = project.state();
    let (_, again) = project.report(&["init", "--yes", "--quick"]);
    assert_eq!(
        (&again["written"], &again["offers"], project.state()),
        (&json!([]), &json!([]), after)
    );
}

#[test]
fn a_hook_that_an_installed_package_owns_is_left_alone() {
    let project = library();
    let (hook, script) = ("node_modules/hooks/pre-commit", "#!/bin/sh\nexec lint\n");
    project.write(".gitignore", "node_modules/\n");
    project.write_script(hook, script);
    project.git(&["config", "core.hooksPath", "node_modules/hooks"]);
    let setup = project.regreen(&["init", "--quick", "--yes"]);
    assert!(
        setup.code == 0 && setup.stdout.contains("`--pre-commit` cannot be set up"),
        "{setup:?}"
    );
    assert_eq!(project.read(hook), script);
}

#[test]
fn git_s_own_hook_keeps_what_it_did_and_stops_a_leak() {
    let mut project = library();
    project
        .with_regreen_on_path()
        .write_script(".git/hooks/pre-commit", "#!/bin/sh\nexec touch ../ran\n");
    assert_eq!(
        project
            .run(BINARY, &["init", "--quick", "--pre-commit"], "")
            .code,
        0
    );
    assert_eq!(project.commit().read("../ran"), "");
    project.write("key.txt", token()).git(&["add", "key.txt"]);
    let refused = project.run("git", &["commit", "-m", "Work"], "");
    assert!(
        refused.code == 1 && refused.stderr.contains("Hard-coded"),
        "{refused:?}"
    );
}
