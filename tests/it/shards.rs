//! `--shard` and `merge`.

use serde_json::Value;

use crate::harness::Project;
use crate::review_model::{claim, claims, with_model};
use crate::samples::library;
use crate::scripted::Role;

fn in_shards(project: &Project, command: &str) -> Value {
    for shard in 1..=3 {
        let (_, report) = project.report(&[
            command,
            "--shard",
            &format!("{shard}/3"),
            "--model",
            "openai/scripted",
        ]);
        project.write(&format!("../shards/{shard}.json"), report.to_string());
    }
    project.report(&["merge", "../shards"]).1
}

#[test]
fn a_review_in_shards_is_the_review_of_one_run_and_needs_every_shard() {
    let (mut project, model) = with_model();
    (0..110).for_each(|number| _ = project.write(&format!("notes/{number}.txt"), "A note.\n"));
    project.write("library/find.py", crate::review::LOOKUP);
    model.always(
        Role::Review,
        claims(&[claim(
            "library/share.py",
            2,
            "Divides by 10 instead of 100.",
        )]),
    );
    let merged = in_shards(&project, "review");
    let (_, whole) = project
        .set_env("REGREEN_STATE", "../other-state")
        .report(&["review"]);
    for field in ["success", "findings", "files", "files_reviewed", "summary"] {
        assert_eq!(merged[field], whole[field], "{field}");
    }
    assert_eq!(merged["findings"].as_array().unwrap().len(), 2);

    for (shards, cause) in [(["1", "3"], "shard 2/3 is missing"), (["1", "1"], "twice")] {
        let [one, other] = shards.map(|shard| format!("../shards/{shard}.json"));
        let done = project.regreen(&["merge", &one, &other]);
        assert!(done.code == 2 && done.stderr.contains(cause), "{done:?}");
    }
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_a_search_in_shards_finds_the_patch_of_one_run_and_applies_nothing() {
    let project = library();
    project
        .write("regreen.toml", "budget = \"4s\"\n")
        .replace("library/fines.py", "<= GRACE_DAYS:", "< GRACE_DAYS:")
        .commit();
    let before = project.state();
    let merged = in_shards(&project, "fix");
    assert_eq!(project.state(), before);
    let (_, whole) = project.report(&["fix", "--dry-run"]);
    assert_eq!(
        (&merged["status"], &merged["patch"]),
        (&"fixed".into(), &whole["patch"]),
        "{merged:#}"
    );
}
