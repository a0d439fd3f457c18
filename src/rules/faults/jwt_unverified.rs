//! Tokens that are believed without their signature.

use crate::lang::Call;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::JwtUnverified,
    severity: Severity::Critical,
    summary: "A JSON Web Token accepted with no signature check.",
    advice: "Verify the signature, and name the algorithms that you accept.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    if !call.is(&["jwt.decode", "jose.jwt.decode", "jsonwebtoken.verify"]) {
        return None;
    }
    let code = document
        .text_of(call.node)
        .replace([' ', '\n', '"', '\''], "");
    let hit = || {
        Hit::at(
            document,
            call.node,
            "The token's signature is not checked, so anyone can forge one.",
        )
    };
    if ["[none", ",none]"].iter().any(|it| code.contains(it)) {
        return Some(hit());
    }
    // Reading claims before verifying them has honest uses.
    ["verify=False", "verify_signature:False"]
        .iter()
        .any(|it| code.contains(it))
        .then(|| hit().graded(Severity::Major))
}

#[test]
fn finds_decoding_that_skips_the_signature() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            (
                "a.py",
                "jwt.decode(t, options={\"verify_signature\": False})",
            ),
            (
                "a.js",
                "require(\"jsonwebtoken\").verify(t, k, { algorithms: [\"none\"] })",
            ),
        ],
    );
    must_not_match(
        &RULE,
        &[("a.py", "jwt.decode(t, key, algorithms=[\"HS256\"])")],
    );
}
