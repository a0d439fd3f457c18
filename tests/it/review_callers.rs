//! Calls and imports that a change breaks in files that it did not touch.

use crate::harness::Project;
use crate::review::{found, review};

/// The places of broken callers after `edit`, which is a path, its old text and the new. An empty text deletes the file.
fn broken(files: &[(&str, &str)], edit: (&str, &str, &str)) -> Vec<String> {
    let project = Project::new();
    files
        .iter()
        .fold(&project, |project, (path, text)| project.write(path, text))
        .commit()
        .branch();
    match edit {
        (path, "", "") => project.remove(path),
        (path, old, new) => project.replace(path, old, new),
    };
    found(&review(&project, &[]).1)
        .iter()
        .map(|it| it.replace("broken-caller ", ""))
        .collect()
}

#[test]
fn python_callers_are_followed_through_packages_aliases_and_instances() {
    let files = [
        ("src/app/__init__.py", "from .fees import fee\n"),
        (
            "src/app/fees.py",
            "def fee(days):\n    pass\n\nclass Desk:\n    def lend(self, book):\n        pass\n",
        ),
        (
            "src/app/desk.py",
            "from . import fees\n\ndesk = fees.Desk()\ndesk.lend(book=1)\n",
        ),
        ("main.py", "from app import fee as due\n\ndue(1)\n"),
        ("other.py", "from elsewhere.fees import fee\n\nfee(1)\n"),
    ];
    let after = |old, new| broken(&files, ("src/app/fees.py", old, new));
    assert_eq!(after("fee(days)", "fee(days, rate)"), ["main.py:3"]);
    assert_eq!(after("self, book", "self, title"), ["src/app/desk.py:4"]);
    assert_eq!(after("def fee", "def charge"), ["src/app/__init__.py:1"]);
    assert_eq!(
        after("", ""),
        ["src/app/__init__.py:1", "src/app/desk.py:1"]
    );
    assert!(after("fee(days)", "fee(days, rate=1)").is_empty());
    assert!(after("def fee(days):\n    pass", "from .moved import fee").is_empty());
}

#[test]
fn script_callers_are_followed_through_modules_of_both_kinds() {
    let files = [
        ("src/fees.ts", "export function fee(days: number) {}\n"),
        (
            "src/ui/desk.ts",
            "import { fee } from '../fees.js';\nfee(1);\n",
        ),
        (
            "lib/rate.js",
            "function rate(a) { return a }\nmodule.exports = { rate }\n",
        ),
        (
            "lib/use.js",
            "const { rate } = require('./rate')\nrate(1)\n",
        ),
    ];
    assert_eq!(
        broken(&files, ("src/fees.ts", "number", "number, rate: number")),
        ["src/ui/desk.ts:2"]
    );
    assert_eq!(
        broken(&files, ("src/fees.ts", "export ", "")),
        ["src/ui/desk.ts:1"]
    );
    assert!(broken(&files, ("src/fees.ts", "number", "number, rate?: number")).is_empty());
    assert_eq!(
        broken(
            &files,
            ("lib/rate.js", "(a) { return a", "(a, b) { return a * b")
        ),
        ["lib/use.js:2"]
    );
    assert!(
        broken(
            &files,
            ("lib/rate.js", "(a) { return a", "(a, b) { return b || a")
        )
        .is_empty()
    );
    assert_eq!(broken(&files, ("lib/rate.js", "", "")), ["lib/use.js:1"]);
}

#[test]
fn rust_go_and_java_callers_are_found() {
    let files = [
        ("src/fees.rs", "pub fn fee(days: u32) {}\n"),
        ("src/desk.rs", "use crate::fees::fee;\nfn f() { fee(1) }\n"),
        ("fees/fee.go", "package fees\nfunc Fee(days int) {}\n"),
        ("fees/near.go", "package fees\nfunc f() { Fee(1) }\n"),
        (
            "main.go",
            "package main\nimport \"example.org/app/fees\"\nfunc main() { fees.Fee(1) }\n",
        ),
        (
            "java/app/Fees.java",
            "package app;\npublic class Fees { public void fee(int days) {} }\n",
        ),
        (
            "java/ui/Desk.java",
            "package ui;\nimport app.Fees;\nclass Desk { void f(Fees all) { all.fee(1); } }\n",
        ),
    ];
    assert_eq!(
        broken(&files, ("src/fees.rs", "u32", "u32, rate: u32")),
        ["src/desk.rs:2"]
    );
    assert_eq!(
        broken(&files, ("src/fees.rs", "fn fee", "fn charge")),
        ["src/desk.rs:1"]
    );
    assert_eq!(
        broken(&files, ("fees/fee.go", "days", "days, rate")),
        ["fees/near.go:2", "main.go:3"]
    );
    assert_eq!(
        broken(&files, ("fees/fee.go", "Fee", "Charge")),
        ["fees/near.go:2", "main.go:3"]
    );
    assert_eq!(
        broken(
            &files,
            ("java/app/Fees.java", "int days", "int days, int rate")
        ),
        ["java/ui/Desk.java:3"]
    );
    assert!(broken(&files, ("java/app/Fees.java", "{} }", "{} void fee() {} }")).is_empty());
}

#[test]
fn a_java_class_may_move_to_another_source_root() {
    let class = "package app;\npublic class Fees { public static void fee() {} }\n";
    let user = (
        "src/main/java/app/Desk.java",
        "package app;\nclass Desk { void lend() { Fees.fee(); } }\n",
    );
    let files = [
        user,
        ("src/main/java/app/Fees.java", class),
        ("src/free/java/app/Fees.java", class),
    ];
    assert_eq!(
        broken(&files[..2], (files[1].0, "", "")),
        ["src/main/java/app/Desk.java:2"]
    );
    assert!(broken(&files, (files[1].0, "", "")).is_empty());
}
