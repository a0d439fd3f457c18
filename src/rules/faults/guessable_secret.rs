//! Secrets drawn from a predictable generator.

use crate::lang::{Call, Node, ancestors};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::GuessableSecret,
    severity: Severity::Major,
    summary: "A token, password or nonce made with a predictable random generator.",
    advice: "Use `secrets`, `crypto.randomBytes`, `crypto/rand` or `SecureRandom`.",
    check: Check::Call(check),
};

fn check(document: &Document, call: &Call<'_>) -> Option<Hit> {
    if !call.is(&[
        "random.rand*",
        "random.choice*",
        "random.getrandbits",
        "Math.random",
        "math/rand.*",
        "java.util.Random.next*",
    ]) {
        return None;
    }
    let named = |node: Node<'_>| {
        document
            .field(node, "left")
            .filter(|_| !node.kind().starts_with("binary"))
            .or_else(|| document.field(node, "name"))
    };
    let name = ancestors(call.node).find_map(named)?;
    let bare = name.to_lowercase().replace('_', "");
    let words = [
        "password",
        "secret",
        "nonce",
        "salt",
        "apikey",
        "sessionid",
        "authtoken",
        "resettoken",
        "accesstoken",
        "sessiontoken",
        "csrftoken",
    ];
    (words.iter().any(|word| bare.ends_with(word)) || ["token", "otp"].contains(&&*bare)).then(
        || {
            Hit::at(
                document,
                call.node,
                format!("`{name}` comes from a generator whose output can be predicted."),
            )
        },
    )
}

#[test]
fn finds_secrets_from_a_plain_generator() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.js", "const resetToken = Math.random().toString(36)"),
            (
                "a.py",
                "import random\ndef new_password():\n return \"\".join(random.choices(LETTERS, k=9))",
            ),
        ],
    );
    must_not_match(
        &RULE,
        &[(
            "a.py",
            "import random\ndelay = random.random()\nnext_token = random.choice(words)",
        )],
    );
}
