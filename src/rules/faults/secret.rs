//! Credentials written into a file.

use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};
use crate::secrets;

pub(crate) static RULE: Rule = Rule {
    id: RuleId::Secret,
    severity: Severity::Critical,
    summary: "A token of a known format or a private key; as `major`, a password or key known only by its name.",
    advice: "Revoke it, remove it from the branch's history, and read it from the environment or a secret store.",
    check: Check::File(check),
};

fn check(document: &Document) -> Vec<Hit> {
    let (mut line, mut counted) = (1, 0);
    let hit = |secret: secrets::Secret| {
        line += document.text[counted..secret.range.start]
            .matches('\n')
            .count();
        counted = secret.range.start;
        let message = format!("Hard-coded {}.", secret.kind.name());
        // Tests carry throwaway keys.
        let severity_in_tests =
            (secret.kind == secrets::SecretKind::PrivateKey).then_some(Severity::Minor);
        let hit = Hit {
            severity_in_tests,
            ..Hit::on_line(line, &document.text[secret.range], message)
        };
        if secret.certain {
            hit
        } else {
            hit.graded(Severity::Major)
        }
    };
    secrets::find(&document.text).into_iter().map(hit).collect()
}

#[test]
fn finds_only_the_secret_that_the_change_adds() {
    let token = |tail: &str| format!("key: ghp_{}{tail}\n", "q7Zk8QwRt5YuPa3SdFgH1jK9LmN2bV4cX");
    let found = crate::rules::examples::hits(
        &RULE,
        "a.yml",
        &token("old"),
        &(token("new") + &token("old")),
    );
    assert_eq!(found.iter().map(|hit| hit.line).collect::<Vec<_>>(), [1]);
}
