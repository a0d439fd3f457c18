//! Connections and listening sockets.

use super::callee::used_at;
use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(super) static RULE: Rule = Rule {
    id: RuleId::Network,
    severity: Severity::Major,
    summary: "New code that uses the network.",
    advice: "Work with data that the caller provides.",
    check: Check::Mention(check),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    used_at(document, node, |it| it.uses_network)
        .map(|name| Hit::at(document, node, format!("`{name}` uses the network.")))
}

#[test]
fn finds_a_connection_but_not_the_parsing_of_an_address() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            (
                "a.py",
                "from urllib import request\nrequest.urlopen(url).read()",
            ),
            (
                "a.py",
                "def f():\n    import requests as r\n    return r.get(url).json()",
            ),
            ("a.py", "from socket import *\nsocket().connect(address)"),
            ("a.js", "await fetch(url)"),
            ("a.ts", "import https from 'https'; https.get(url)"),
            (
                "a.rs",
                "use std::net::TcpStream;\nTcpStream::connect(address);",
            ),
            ("a.go", "import \"net/http\"\nhttp.Get(url)"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            (
                "a.py",
                "import socket, urllib.parse\nurllib.parse.urlparse(url)\nsocket.inet_aton(text)",
            ),
            ("a.py", "requests = {}\nrequests.get(key)"),
            (
                "a.js",
                "function load(fetch) { return fetch(key) }\ncache.fetch(key); new URL(text)",
            ),
            ("a.js", "const got = compute(); check(got)"),
            ("a.go", "import \"net/http\"\nhttp.StatusText(200)"),
        ],
    );
}
