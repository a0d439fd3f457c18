//! Code that deletes files or folders.

use super::callee::used_at;
use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(super) static RULE: Rule = Rule {
    id: RuleId::DeletesFiles,
    severity: Severity::Major,
    summary: "New code that deletes files.",
    advice: "Leave the files alone, or make this change as a feature that a person reviews.",
    check: Check::Mention(check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let by_method =
        || (document.spec()?.hazards.deleting_method?)(document.source()?, &document.call(node)?);
    let name = used_at(document, node, |it| it.deletes_files).or_else(by_method)?;
    Some(Hit::at(document, node, format!("`{name}` deletes files.")))
}

#[test]
fn finds_a_deletion_but_not_a_removal_from_a_collection() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "from shutil import rmtree as tidy\ntidy(folder)"),
            (
                "a.py",
                "def f(folder):\n    (folder / 'a').unlink(missing_ok=True)",
            ),
            ("a.py", "import os\nlist(map(os.remove, files))"),
            ("a.js", "require('fs').promises.rm(file)"),
            (
                "a.ts",
                "import { unlink } from 'node:fs/promises'; await unlink(file)",
            ),
            ("a.rs", "use std::fs;\nfs::remove_dir_all(folder);"),
            ("a.go", "import \"os\"\ndefer os.RemoveAll(folder)"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            (
                "a.py",
                "import os\nitems.remove(1)\nos.path.join(a, b)\nnode.unlink()\ngraph.unlink(a, b)",
            ),
            ("a.js", "items.delete(key); element.remove()"),
            ("a.rs", "items.remove(0);"),
        ],
    );
}
