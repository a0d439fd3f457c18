//! Counts the forms of real fixes, for [`crate::weights::counts`].

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::{Edit, Editor, Hints, Site};
use crate::lang::{Language, Source};
use crate::weights::counts;

/// An edit of more than this is no fix of one statement.
const MAX_COMPARED_BYTES: usize = 3000;
const TOLERANCE: f32 = 0.25;

#[derive(Deserialize)]
struct Fault {
    faulty: String,
    fixed: String,
    /// The faulty lines. Where the fix only adds lines, `last` is the line before `first`.
    first: usize,
    last: usize,
}

impl Fault {
    fn is_at(&self, site: &Site) -> bool {
        let slack = if self.last < self.first { 2 } else { 0 };
        *site.lines.start() <= self.last + slack && self.first <= *site.lines.end() + slack
    }

    fn is_fixed_by(&self, edit: &Edit) -> bool {
        let Self { faulty, fixed, .. } = self;
        let start_of = |line| -> usize {
            let before = faulty.split_inclusive('\n').take(line - 1);
            before.map(str::len).sum()
        };
        let line_start = faulty[..edit.range.start]
            .rfind('\n')
            .map_or(0, |at| at + 1);
        let rest_of_line = faulty[edit.range.end..].split_inclusive('\n').next();
        let from = start_of(self.first).min(line_start);
        let to = start_of(self.last + 1).max(edit.range.end + rest_of_line.map_or(0, str::len));
        let (before, after) = (&faulty[from..edit.range.start], &faulty[edit.range.end..to]);
        to - from < MAX_COMPARED_BYTES
            && without_layout(&[before, &edit.text, after].concat())
                == without_layout(&fixed[from..fixed.len() + to - faulty.len()])
    }
}

fn without_layout(code: &str) -> String {
    static LAYOUT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)(^\s*|  )#.*|[\s(),]").unwrap());
    LAYOUT.replace_all(code, "").replace('\'', "\"")
}

fn open_faults() -> Vec<Fault> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/bench/corpus/open_faults.py");
    let done = crate::process::command("python3", &std::env::vars_os().collect())
        .args(["-B", script])
        .output()
        .unwrap();
    assert!(done.status.success(), "{done:?}");
    serde_json::from_slice(&done.stdout).unwrap()
}

/// By the name of each form: how many fixes have it, and how many the uncorrected rates expect.
fn count(faults: &[Fault]) -> BTreeMap<String, (f32, f32)> {
    let mut table: BTreeMap<String, (f32, f32)> = BTreeMap::new();
    for fault in faults {
        let (source, hints) = (
            Source::parse(Language::Python, &fault.faulty),
            Hints::default(),
        );
        let editor = Editor::new(&source, &hints).unwrap();
        let mut sites = Site::all(&source);
        sites.retain(|site| fault.is_at(site));
        let of_site = |site| editor.edits(site, &|_| 1.0);
        let mut edits: Vec<Edit> = sites.iter().flat_map(of_site).collect();
        edits.sort_by(|a, b| b.prior.total_cmp(&a.prior));
        for edit in &edits {
            let uncorrected = edit.prior / counts::correction(edit.form);
            table.entry(format!("{:?}", edit.form)).or_default().1 +=
                uncorrected / sites.len() as f32;
        }
        if let Some(fix) = edits.iter().find(|edit| fault.is_fixed_by(edit)) {
            table.entry(format!("{:?}", fix.form)).or_default().0 += 1.0;
        }
    }
    let found: f32 = table.values().map(|it| it.0).sum();
    let expected: f32 = table.values().map(|it| it.1).sum();
    table.values_mut().for_each(|it| it.1 *= found / expected);
    table
}

#[test]
#[ignore = "downloads the corpus; scripts/test --slow runs it"]
fn slow_the_counts_are_those_of_the_open_faults() {
    let counted = count(&open_faults());
    let is_stated = |name: &str, found: f32, expected: f32| {
        counts::FIXES.iter().any(|it| {
            format!("{:?}", it.0) == name && it.1 == found && (it.2 - expected).abs() < TOLERANCE
        })
    };
    let rows: Vec<String> = counted
        .iter()
        .map(|(name, (found, expected))| format!("(Form::{name}, {found:.1}, {expected:.1}),"))
        .collect();
    assert!(
        counted.iter().all(|(name, it)| is_stated(name, it.0, it.1)),
        "The counts are now:\n{}",
        rows.join("\n")
    );
}
