//! What an unfinished merge leaves behind.

use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::ConflictMarker,
    severity: Severity::Critical,
    summary: "The markers of an unresolved merge conflict.",
    advice: "Keep the right side of the conflict and delete the marker lines.",
    check: Check::File(check),
};

fn check(document: &Document) -> Vec<Hit> {
    if !document.text.contains("<<<<<<< ") && !document.text.contains(">>>>>>> ") {
        return Vec::new();
    }
    // Where the file still parses, the markers stand in a string or a comment.
    let broken = document.source().map(|source| source.root().has_error());
    let prose = [".md", ".markdown", ".mdx"]
        .iter()
        .any(|end| document.path.ends_with(end));
    let (mut found, mut open, mut fenced) = (Vec::new(), None, false);
    let hit = |line, end_line, text| Hit {
        end_line,
        ..Hit::on_line(line, text, "Unresolved merge conflict.")
    };
    for (number, line) in (1..).zip(document.text.lines()) {
        fenced ^= prose && open.is_none() && line.starts_with("```");
        if fenced || broken == Some(false) {
            continue;
        }
        if line.starts_with("<<<<<<< ") {
            open = Some(number);
        } else if line.starts_with(">>>>>>> ") {
            found.extend(
                open.take()
                    .or(broken.map(|_| number))
                    .map(|start| hit(start, number, line)),
            );
        }
    }
    found.extend(
        open.filter(|_| broken.is_some())
            .map(|start| hit(start, start, "")),
    );
    found
}

#[test]
fn finds_a_conflict_but_not_one_that_is_quoted() {
    use crate::rules::examples::{must_match, must_not_match};
    let conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic";
    must_match(&RULE, &[("a.txt", conflict)]);
    assert_eq!(check(&Document::new("a.py", conflict)).len(), 1);
    must_not_match(
        &RULE,
        &[
            ("a.md", &format!("```\n{conflict}\n```")),
            ("a.py", &format!("x = '''\n{conflict}\n'''")),
            ("a.rst", "Title\n======="),
        ],
    );
}
