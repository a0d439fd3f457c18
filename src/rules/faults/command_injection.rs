//! Values spliced into a shell command.

use crate::lang::{Call, Node, named_children};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId, Taint};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::CommandInjection,
    severity: Severity::Critical,
    summary: "A value in a command line that a shell will interpret.",
    advice: "Pass the program and its arguments as a list, with no shell.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    let command = document.composed(shell_command(document, call)?);
    let (_, code, origin) = command.values.iter().max_by_key(|(.., origin)| *origin)?;
    // A whole command that is handed in may be meant as one.
    let severity = match origin.severity()? {
        _ if command.text.is_empty() && *origin != Taint::Request => Severity::Major,
        severity => severity,
    };
    Some(
        Hit::at(
            document,
            call.node,
            format!("Command injection: a shell interprets `{code}`."),
        )
        .graded(severity),
    )
}

fn shell_command<'a>(document: &'a Document, call: &Call<'a>) -> Option<Node<'a>> {
    let says =
        |node: &Node<'_>, text: &str| document.text_of(*node).replace(' ', "").contains(text);
    let always = [
        "os.system",
        "os.popen",
        "subprocess.getoutput",
        "subprocess.getstatusoutput",
        "asyncio.create_subprocess_shell",
        "child_process.exec",
        "child_process.execSync",
    ];
    if call.is(&always)
        || call.is(&["subprocess.*"]) && call.keyword("shell").is_some_and(|it| says(&it, "True"))
        || call.is(&["child_process.*"]) && call.args.iter().any(|it| says(it, "shell:true"))
    {
        return call.argument(0, "args");
    }
    if call.is(&["Runtime.getRuntime().exec"]) && call.args.first()?.kind() == "binary_expression" {
        return call.args.first().copied();
    }
    // `Command::new("sh").arg("-c").arg(x)`
    if call.method == "arg"
        && says(&call.receiver?, "sh\")")
        && document.text_of(call.receiver?).ends_with("(\"-c\")")
    {
        return call.args.first().copied();
    }
    let starts = [
        "subprocess.*",
        "child_process.*",
        "os/exec.Command*",
        "ProcessBuilder",
        "*.exec",
        "*.args",
    ];
    if !call.is(&starts) {
        return None;
    }
    let spread = |arg: &Node<'a>| match arg.kind() {
        "list" | "array" | "array_expression" => named_children(*arg),
        "array_creation_expression" => arg
            .child_by_field_name("value")
            .map(named_children)
            .unwrap_or_default(),
        _ => vec![*arg],
    };
    let words: Vec<Node<'a>> = call.args.iter().flat_map(spread).collect();
    let flag = words
        .iter()
        .position(|word| document.text_of(*word).trim_matches(['"', '\'']) == "-c")?;
    let program = if flag == 0 {
        call.receiver?
    } else {
        words[flag - 1]
    };
    document
        .text_of(program)
        .trim_end_matches(['"', '\'', ')'])
        .ends_with("sh")
        .then(|| words.get(flag + 1).copied())?
}

#[test]
fn finds_shell_commands_but_not_argument_lists() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "import os\nos.system(\"ping \" + host)"),
            (
                "a.py",
                "from subprocess import run\nrun(f\"ls {d}\", shell=True)",
            ),
            (
                "a.js",
                "const { exec } = require(\"child_process\"); exec(`ls ${dir}`)",
            ),
            (
                "a.go",
                "import \"os/exec\"\nexec.Command(\"sh\", \"-c\", \"ls \"+dir)",
            ),
            (
                "a.rs",
                "Command::new(\"sh\").arg(\"-c\").arg(format!(\"ls {}\", dir));",
            ),
            ("a.rs", "Command::new(\"bash\").args([\"-c\", line]);"),
            ("A.java", "Runtime.getRuntime().exec(\"ls \" + dir);"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "import subprocess\nsubprocess.run([\"ls\", d])"),
            (
                "a.py",
                "import os, shlex\nos.system(\"ls \" + shlex.quote(d))",
            ),
            (
                "a.py",
                "import subprocess\nsubprocess.run([python, \"-c\", code])",
            ),
            ("a.js", "/a/.exec(\"x\" + y)"),
            ("a.go", "import \"os/exec\"\nexec.Command(\"ls\", dir)"),
        ],
    );
}
