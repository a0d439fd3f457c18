//! Connections that trust any certificate or host key.

use crate::lang::{Node, ancestors, named_children};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::TlsVerificationOff,
    severity: Severity::Major,
    summary: "Certificate or host key checks switched off.",
    advice: "Keep verification on; for a private authority, trust its certificate.",
    check: Check::Node(
        &[
            "call",
            "call_expression",
            "method_invocation",
            "field_access",
            "pair",
            "keyed_element",
            "assignment",
            "assignment_expression",
            "assignment_statement",
        ],
        check,
    ),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let off = match document.call(node) {
        Some(call) => {
            let is = |value: Option<Node<'_>>, text| {
                value.is_some_and(|it| document.text_of(it) == text)
            };
            let http = || {
                call.is(&["requests.*", "httpx.*", "boto3.*"])
                    || ["get", "post", "put", "patch", "delete", "request"].contains(&call.method)
            };
            is(call.keyword("verify"), "False") && http()
                || is(call.keyword("verify_ssl"), "False")
                || call.method.starts_with("danger_accept_invalid_")
                    && is(call.args.first().copied(), "true")
                || matches!(
                    call.method,
                    "_create_unverified_context" | "InsecureIgnoreHostKey" | "AutoAddPolicy"
                )
                || call.method.ends_with("HostnameVerifier")
                    && call
                        .args
                        .iter()
                        .any(|it| document.text_of(*it).ends_with("-> true"))
        }
        None if node.kind() == "field_access" => {
            let name = document.text_of(node);
            name == "NoopHostnameVerifier.INSTANCE"
                || name.ends_with(".ALLOW_ALL_HOSTNAME_VERIFIER")
        }
        None => {
            let parts = named_children(node);
            let [key, value] = [parts.first()?, parts.last()?].map(|it| document.text_of(*it));
            matches!(
                (
                    key.rsplit('.').next()?.trim_matches(['"', '\'']),
                    value.trim_matches(['"', '\''])
                ),
                ("rejectUnauthorized", "false")
                    | ("InsecureSkipVerify", "true")
                    | ("NODE_TLS_REJECT_UNAUTHORIZED", "0")
                    | ("verify_mode", "ssl.CERT_NONE")
            ) || key.ends_with("session.verify") && value == "False"
        }
    };
    // Under a condition that asks for it, it is an option that the user chose.
    let optional = || {
        let conditions = ancestors(node).filter_map(|it| document.field(it, "condition"));
        conditions.map(str::to_lowercase).any(|it| {
            ["insecure", "verif", "skip", "invalid"]
                .iter()
                .any(|word| it.contains(word))
        })
    };
    (off && !optional()).then(|| {
        Hit::at(
            document,
            node,
            "TLS verification is off, so anyone on the path can pose as the server.",
        )
    })
}

#[test]
fn finds_checks_switched_off_but_not_an_option_to_do_so() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "requests.get(url, verify=False)"),
            ("a.js", "new https.Agent({ rejectUnauthorized: false })"),
            ("a.go", "c := &tls.Config{InsecureSkipVerify: true}"),
            ("a.rs", "builder.danger_accept_invalid_certs(true);"),
            ("A.java", "c.setHostnameVerifier((h, s) -> true);"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            (
                "a.py",
                "requests.get(url, verify=bundle)\nload(data, verify=False)",
            ),
            ("a.py", "if not verify:\n ctx.verify_mode = ssl.CERT_NONE"),
            ("a.go", "c := &tls.Config{InsecureSkipVerify: flag}"),
        ],
    );
}
