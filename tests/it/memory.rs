//! `regreen memory`.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{BINARY, Project};

fn contents(project: &Project, args: &[&str]) -> Vec<Value> {
    let (code, entries) = project.report(&[&["memory"], args].concat());
    assert_eq!(code, 0, "{entries}");
    entries
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["content"].clone())
        .collect()
}

#[test]
fn search_takes_words_and_never_operators() {
    let project = Project::new();
    let odd = "Keep \"NEAR(a b)\"; DROP TABLE memory -- naïve 金額は整数";
    for content in [odd, "Task T-17 rounds amounts", "Task T-170"] {
        contents(
            &project,
            &["store", "--content", content, "--tags", "money,old"],
        );
    }
    for query in ["naive \"", "NEAR(a", "table drop", "整数"] {
        assert_eq!(contents(&project, &["search", query]), [odd], "{query}");
    }
    assert_eq!(
        contents(&project, &["search", "t-17", "rounding", "money"]),
        ["Task T-17 rounds amounts"]
    );
    assert!(
        contents(&project, &["search", "Keep OR Task"]).is_empty()
            && contents(&project, &["search", "*"]).is_empty()
    );
}

#[test]
fn an_export_imports_once_however_it_was_saved_and_a_broken_one_not_at_all() {
    let (source, target) = (Project::new(), Project::new());
    contents(
        &source,
        &["store", "--content", "Café\nclosed", "--type", "decision"],
    );
    let export = source.regreen(&["memory", "export"]).stdout;
    let utf16: Vec<u8> = format!("\u{feff}{}", export.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(
        target
            .write("../export.json", utf16)
            .regreen(&["memory", "import", "../export.json"])
            .code,
        0
    );
    assert_eq!(target.run(BINARY, &["memory", "import"], &export).code, 0);
    let broken = json!([{ "id": "1", "time": "", "type": "note", "content": "x" }, { "id": "2" }])
        .to_string();
    assert_eq!(target.run(BINARY, &["memory", "import"], &broken).code, 2);
    assert_eq!(target.regreen(&["memory", "export"]).stdout, export);
}

#[test]
fn parallel_and_killed_writers_lose_no_entry_that_was_stored() {
    let project = Project::new();
    let start = |number: usize| {
        let mut command = project.command(
            BINARY,
            &["memory", "store", "--content", &number.to_string()],
        );
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    let mut writers: Vec<_> = (0..16).map(start).collect();
    let mut stored = Vec::new();
    for number in 0..writers.len() {
        if number % 4 == 0 {
            writers[number + 1].kill().unwrap();
        }
        let succeeded = writers[number].wait().unwrap().success();
        assert!(succeeded || number % 4 == 1);
        stored.extend(succeeded.then(|| json!(number.to_string())));
    }
    let kept = contents(&project, &["list"]);
    assert!(
        stored.iter().all(|entry| kept.contains(entry)),
        "{stored:?} {kept:?}"
    );
}
