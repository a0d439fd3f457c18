//! Shells and other programs.

use super::callee::{self, Callees};
use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule};

pub(super) static RULE: Rule = Rule {
    id: "subprocess",
    severity: Severity::Major,
    summary: "New code that starts a shell or another program, or signals one.",
    advice: "Do the work in the program itself.",
    check: Check::Node(callee::KINDS, check),
};

const CALLEES: Callees = Callees {
    python: "subprocess.{run,call,check_call,check_output,Popen,getoutput,getstatusoutput} \
        os.{system,popen,fork,forkpty,startfile,kill,killpg,posix_spawn,posix_spawnp} \
        os.{execl,execle,execlp,execlpe,execv,execve,execvp,execvpe} \
        os.{spawnl,spawnle,spawnlp,spawnlpe,spawnv,spawnve,spawnvp,spawnvpe} *.os.{system,popen} posix.system \
        asyncio.{create_subprocess_exec,create_subprocess_shell} \
        asyncio.subprocess.{create_subprocess_exec,create_subprocess_shell} \
        pty.{spawn,fork} pexpect.{spawn,run} webbrowser.{open,open_new,open_new_tab}",
    script: "child_process.{exec,execSync,execFile,execFileSync,spawn,spawnSync,fork} process.kill cross-spawn \
        execa execa.{execa,execaSync,execaCommand,$} shelljs.exec zx.$ Bun.{spawn,spawnSync,$} Deno.{run,Command}",
    rust: "*process.Command.new duct.{cmd,cmd!} libc.{system,popen,fork,execv,execve,execvp,kill}",
    go: "os/exec.{Command,CommandContext} os.StartProcess syscall.{Exec,ForkExec,Kill}",
    java: "Runtime.getRuntime().exec Runtime.exec ProcessBuilder",
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let name = CALLEES.used_at(document, node)?;
    let shell = document.call(node).and_then(|call| call.keyword("shell"));
    let through = if shell.is_some_and(|it| it.kind() != "false") { " through a shell" } else { "" };
    Some(Hit::at(document, node, format!("`{name}` starts or signals a process{through}.")))
}

#[test]
fn finds_a_process_in_each_language_but_not_look_alikes() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "import subprocess as sp\nsp.run(['ls']).stdout.strip()"),
            ("a.py", "__import__('os').popen('ls')"),
            ("a.py", "import functools, os\nrun = functools.partial(os.system, 'ls')"),
            ("a.py", "import os\nclass A:\n    def __init__(self):\n        self.run = os.system"),
            ("a.js", "const { exec } = require('child_process'); const run = promisify(exec)"),
            ("a.ts", "import { spawnSync as go } from 'node:child_process'; go('ls')"),
            ("a.rs", "use std::process::Command;\nCommand::new(\"ls\").status();"),
            ("a.rs", "println!(\"{:?}\", std::process::Command::new(\"ls\").status());"),
            ("a.go", "import run \"os/exec\"\nrun.Command(\"ls\").Run()"),
            ("A.java", "new ProcessBuilder(\"ls\").start();"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "import platform, subprocess\nplatform.system()\nsubprocess.list2cmdline(words)"),
            ("a.py", "def f(subprocess):\n    subprocess.run()"),
            ("a.js", "const exec = (step) => step(); exec(a); /a/.exec(b)"),
            ("a.rs", "use clap::Command;\nCommand::new(\"shop\");"),
            ("a.go", "exec := runner{}\nexec.Command(\"ls\")"),
        ],
    );
}
