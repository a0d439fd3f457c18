//! Shells and other programs.

use super::callee::used_at;
use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(super) static RULE: Rule = Rule {
    id: RuleId::Subprocess,
    severity: Severity::Major,
    summary: "New code that starts a shell or another program, or signals one.",
    advice: "Do the work in the program itself.",
    check: Check::Mention(check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let name = used_at(document, node, |it| it.starts_processes)?;
    let shell = document.call(node).and_then(|call| call.keyword("shell"));
    let through = if shell.is_some_and(|it| it.kind() != "false") {
        " through a shell"
    } else {
        ""
    };
    Some(Hit::at(
        document,
        node,
        format!("`{name}` starts or signals a process{through}."),
    ))
}

#[test]
fn finds_a_process_in_each_language_but_not_look_alikes() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            (
                "a.py",
                "import subprocess as sp\nsp.run(['ls']).stdout.strip()",
            ),
            ("a.py", "__import__('os').popen('ls')"),
            (
                "a.py",
                "import functools, os\nrun = functools.partial(os.system, 'ls')",
            ),
            (
                "a.py",
                "import os\nclass A:\n    def __init__(self):\n        self.run = os.system",
            ),
            (
                "a.js",
                "const { exec } = require('child_process'); const run = promisify(exec)",
            ),
            (
                "a.ts",
                "import { spawnSync as go } from 'node:child_process'; go('ls')",
            ),
            (
                "a.rs",
                "use std::process::Command;\nCommand::new(\"ls\").status();",
            ),
            (
                "a.rs",
                "println!(\"{:?}\", std::process::Command::new(\"ls\").status());",
            ),
            ("a.go", "import run \"os/exec\"\nrun.Command(\"ls\").Run()"),
            ("A.java", "new ProcessBuilder(\"ls\").start();"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            (
                "a.py",
                "import platform, subprocess\nplatform.system()\nsubprocess.list2cmdline(words)",
            ),
            ("a.py", "def f(subprocess):\n    subprocess.run()"),
            (
                "a.js",
                "const exec = (step) => step(); exec(a); /a/.exec(b)",
            ),
            ("a.rs", "use clap::Command;\nCommand::new(\"shop\");"),
            ("a.go", "exec := runner{}\nexec.Command(\"ls\")"),
        ],
    );
}
