//! Go locks that are held into the loop's next round.

use crate::lang::{Node, ancestors};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::UnlockDeferredInLoop,
    severity: Severity::Major,
    summary: "`defer mu.Unlock()` directly in a loop, on the same lock each round.",
    advice: "Unlock at the end of each round, or move the body into a function.",
    check: Check::Node(&["defer_statement"], check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let lock = document
        .text_of(node)
        .strip_prefix("defer ")?
        .strip_suffix(".Unlock()")?;
    let repeat = ancestors(node)
        .find(|it| !matches!(it.kind(), "block" | "statement_list"))
        .filter(|it| it.kind() == "for_statement")?;
    let owner = lock.split(['.', '[']).next()?;
    let own_lock = document.text[repeat.start_byte()..node.start_byte()]
        .matches(owner)
        .count()
        > 1
        || lock.contains('[');
    (!own_lock).then(|| {
        Hit::at(
            document,
            node,
            "`defer` waits for the function to return, so the second round deadlocks.",
        )
    })
}

#[test]
fn finds_a_lock_that_is_taken_twice() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[("a.go", "for range jobs {\nmu.Lock()\ndefer mu.Unlock()\n}")],
    );
    must_not_match(
        &RULE,
        &[(
            "a.go",
            "for _, shard := range all {\nshard.Lock()\ndefer shard.Unlock()\n}",
        )],
    );
}
