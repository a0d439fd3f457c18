//! Each case is sound code, the same after an edit, and whether the edit brought a flaw in.

use super::count;
use crate::lang::{Language, Source};

#[track_caller]
fn assert_flaws(language: Language, frame: &str, cases: &[(&str, &str, bool)]) {
    let flaws = |body: &str| {
        let source = Source::parse(language, frame.replace("BODY", body));
        assert!(!source.root().has_error(), "{body}");
        count(&source)
    };
    for (sound, edited, is_flawed) in cases {
        assert_eq!(flaws(edited) > flaws(sound), *is_flawed, "{edited}");
    }
}

#[test]
#[rustfmt::skip]
fn what_is_said_twice_or_does_nothing_is_a_flaw() {
    assert_flaws(Language::Python, "def f(a, b, c):\n    g(a, b, c)\n    return BODY\n", &[
        ("a.x or a.y", "a.x or a.x", true),
        ("a and b and c", "a and b and not a", true),
        ("c and (a or b)", "a and (a or b)", true),
        ("(a and b) or c", "(a and b) or (a and c)", false),
        ("(a or b) and c", "(a) and c", true),
        ("a.x + a.y", "a.y + a.y", true),
        ("a + 1", "a + 1 - 1", true),
        ("a + 1", "a + 0", true),
        ("a * 2", "a * 1", true),
        ("a * b", "a * a", false),
        ("a + b + c", "a + b + a", false),
        ("max(a, b)", "max(a, a)", true),
        ("g(0, 1)", "g(0, 0)", false),
        ("a.strip()", "a.strip().strip()", true),
        ("int(a)", "int(int(a))", true),
        ("a if c else b", "a if c else a", true),
        ("a if c else b", "a if c and True else b", true),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_value_that_is_no_longer_used_is_a_flaw() {
    assert_flaws(Language::Python, "def f(self, a, b: int = 0):\n    BODY\n", &[
        ("return a + b", "return a + 1", true),
        ("return a + b", "return g(a.b, b=1)", true),
        ("return a", "return b", false),
        ("return self.x + a", "return a", false),
        ("return a, b", "return a, f'{b}'", false),
        ("for x, y in a:\n        b(x, y)", "for x, y in a:\n        b(x, a)", true),
        ("x = a\n    g(x, b)\n    x = b\n    return x", "x = a\n    g(a, b)\n    x = b\n    return x", true),
        ("x = a\n    g(x, b)\n    return x", "x = a\n    x = g(x, b)\n    return x", false),
    ]);
    assert_flaws(Language::Rust, "fn f(a: u8, b: u8) -> String { BODY }", &[
        ("g(a, b)", "g(a, 1)", true),
        ("g(a, b)", "format!(\"{b}\", a)", false),
    ]);
    assert_flaws(Language::Go, "package p\nfunc f(a int, b int) int { BODY }", &[("return a + b", "return a + 1", true)]);
    assert_flaws(Language::JavaScript, "function f(a, b) { BODY }", &[
        ("return a + b", "return a.b", true),
        ("return [a, b]", "return [a, { b }]", false),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_branch_that_cannot_be_taken_is_a_flaw() {
    let chains = [
        (Language::Python, "if BODY: g()\nelif b == a: h()\nelse: i()\n"),
        (Language::JavaScript, "if (BODY) { g() } else if (b === a) { h() } else { i() }"),
        (Language::Go, "package p\nfunc f() { if BODY { g() } else if b == a { h() } else { i() } }"),
        (Language::Rust, "fn f() { if BODY { g() } else if b == a { h() } else { i() } }"),
    ];
    for (language, chain) in chains {
        assert_flaws(language, chain, &[
            ("a < b", "a <= b", true),
            ("a < b", "a != b", true),
            ("a < b", "0 < 1", true),
            ("a < b", "a > b", false),
            ("a < b", "a <= c", false),
        ]);
    }
    assert_flaws(Language::Python, "while BODY: g(a)\n", &[("a", "True", false)]);
}
