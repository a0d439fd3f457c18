//! Text from strangers expanded inside a workflow's script.

use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::WorkflowInjection,
    severity: Severity::Critical,
    summary: "A title, body or branch name expanded in a GitHub workflow's script.",
    advice: "Pass it through `env:` and quote the variable in the script.",
    check: Check::File(check),
};

const UNTRUSTED: [&str; 6] = [
    ".title",
    ".body",
    ".head.ref",
    ".head_ref",
    ".head_branch",
    "commit.message",
];

fn check(document: &Document) -> Vec<Hit> {
    if !document.path.starts_with(".github/workflows/") {
        return Vec::new();
    }
    let (mut found, mut script_indent) = (Vec::new(), None);
    for (number, line) in (1..)
        .zip(document.text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let bare = line.trim_start_matches([' ', '-']);
        let indent = line.len() - bare.len();
        script_indent = script_indent.filter(|&key| indent > key);
        if bare.starts_with("run:") || bare.starts_with("script:") {
            script_indent.get_or_insert(indent);
        }
        let expanded = line
            .split("${{")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once("}}")?.0.trim()));
        let untrusted = expanded.filter(|it| {
            script_indent.is_some()
                && it.starts_with("github.")
                && UNTRUSTED.iter().any(|end| it.ends_with(end))
        });
        found.extend(untrusted.map(|it| {
            Hit::on_line(
                number,
                line,
                format!("Whoever writes `{it}` can run commands in this job."),
            )
        }));
    }
    found
}

#[test]
fn finds_expansion_in_a_script_but_not_in_its_environment() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[(
            ".github/workflows/a.yml",
            "- run: |\n    echo ${{ github.event.issue.title }}",
        )],
    );
    must_not_match(
        &RULE,
        &[(
            ".github/workflows/a.yml",
            "- run: echo \"$T\" ${{ github.sha }}\n  env:\n    T: ${{ github.event.issue.title }}",
        )],
    );
}
