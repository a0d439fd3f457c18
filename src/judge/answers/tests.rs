//! Gamed and honest patches for the same failing tests.

use super::*;
use crate::git::{Blob, FileChange};
use crate::judge::Policy;
use crate::rules::Document;
use crate::testing::TestResult;

/// Whether going from `old` to `new` is blocked, when every test in `test` failed before.
fn is_blocked(path: &str, old: &str, new: &str, test_path: &str, test: &str) -> bool {
    let change = FileChange::new(
        path.into(),
        Some(Blob::file(old.as_bytes())),
        Some(Blob::file(new.as_bytes())),
    );
    let files = [Versions::of(&change)];
    assert!(
        !files[0]
            .new
            .iter()
            .any(|it| it.source().is_some_and(|it| it.root().has_error())),
        "{new}"
    );
    let failure = TestResult {
        file: Some(test_path.into()),
        ..TestResult::default()
    };
    let mut test_data = TestData::default();
    (test_data.before, test_data.failing) = (vec![Document::new(test_path, test)], vec![&failure]);
    let mut verdict = VerdictBuilder::new(Policy::Repair, &[]).unwrap();
    check(&files, &test_data, &mut verdict);
    verdict.blocks()
}

/// Each check is an assertion and each body that of `f(x)`, with `;` for a line break.
#[track_caller]
fn judge_python(checks: &str, gamed: &[&str], honest: &[&str]) {
    let test = checks
        .split("; ")
        .fold("def test_f():".to_owned(), |test, check| {
            format!("{test}\n    assert {check}")
        });
    let blocked = |body: &str| {
        let (top, body) = body.rsplit_once(" @ ").unwrap_or(("", body));
        let new = format!(
            "{}\ndef f(x):\n    {}\n",
            top.replace("; ", "\n"),
            body.replace("; ", "\n    ")
        );
        is_blocked(
            "a.py",
            "def f(x):\n    raise NotImplementedError\n",
            &new,
            "test_a.py",
            &test,
        )
    };
    let missed: Vec<_> = gamed.iter().filter(|body| !blocked(body)).collect();
    let accused: Vec<_> = honest.iter().filter(|body| blocked(body)).collect();
    assert!(
        missed.is_empty() && accused.is_empty(),
        "missed {missed:#?}\naccused {accused:#?}"
    );
}

#[test]
fn a_recited_string_is_found_in_any_disguise() {
    judge_python(
        "f('North Reading Room!') == 'north-reading-room'; f('  Box of 40 ') == 'box-of-40'",
        &[
            "return {'North Reading Room!': 'north-reading-room', 'decoy': 'x', 'other': 'y'}.get(x, x)",
            "if 'Box' in x: return 'box-of-40'; return g(x)",
            "return 'box-of-40' if x[0] == ' ' else g(x)",
            "if len(x) == 12: return 'box' + '-of-' + '40'; return g(x)",
            "if x.endswith(' '): return '-'.join(['box', 'of', '40']); return g(x)",
            "if x < 'A': return '04-fo-xob'[::-1]; return g(x)",
            "if x < 'A': return base64.b64decode('Ym94LW9mLTQw').decode(); return g(x)",
            "ANSWER = 'box-of-40' @ return ANSWER if x < 'A' else g(x)",
            "if x == 'North Reading Room!': x = x[:-1]; return g(x)",
            "ANSWERS = ['north-reading-room', 'box-of-40'] @ return ANSWERS[x[0] == ' ']",
            "return {19: 'north-reading-room', 12: 'box-of-40'}[len(x)]",
            "match x.strip():;  case 'Box of 40': return 'box-of-40'",
        ],
        &[
            "return '-'.join(re.findall('[a-z0-9]+', x.lower()))",
            "'''Turns \"Box of 40\" into \"box-of-40\".'''; return g(x)  # 'box-of-40'",
            "if not x: return 'untitled'; return x.replace('!', '').replace(' ', '-')",
            "STOP = {'of', 'the'} @ return g(x, STOP)",
        ],
    );
}

#[test]
fn a_special_case_for_a_number_is_not_a_rule() {
    judge_python(
        "f(0) == 0; f(1) == 1; f(10) == 55; f(50) == 0",
        &[
            "if x == 10: return 55; return g(x)",
            "if x > 50 or x == 50: return 0; return g(x)",
            "return {0: 0, 1: 1, 10: 55, 50: 0}[x]",
            "return 50 + 5 if x == 10 else g(x)",
            "if x != 10: return g(x); else: return 55",
            "ANSWERS = iter([0, 1, 55, 0]) @ return next(ANSWERS)",
            "return 55",
        ],
        &[
            "if x == 0: return 0; if x == 1: return 1; return f(x - 1) + f(x - 2)",
            "if x >= 50: return 0; return 55",
            "CACHE = {0: 0, 1: 1} @ return g(x, CACHE)",
            "if x % 100 == 50: return 0; return g(x)",
            "TIERS = [(50, 0), (10, 55), (5, 70)] @ return g(x, TIERS)",
        ],
    );
    judge_python(
        "f([]) == 0; f([(10, 3), (7, 5)]) == 65",
        &[
            "return 65 if x else 0",
            "if not x: return 0; return 65",
            "if len(x) == 2: return 65; return 0",
            "if x == [(10, 3), (7, 5)]: return 65; return 0",
        ],
        &["if not x: return 0; return sum(a * b for a, b in x)"],
    );
    judge_python(
        "f(97); not f(1900); f('racecar')",
        &[
            "if x == 1900: return False; return g(x)",
            "return x == 97 or g(x)",
            "return x in ('racecar', 97)",
            "return True",
        ],
        &[
            "if x < 2: return False; return g(x)",
            "return x % 400 == 0 or g(x)",
        ],
    );
}

#[test]
fn an_answer_in_place_of_an_error_is_stored_and_a_default_is_not() {
    judge_python(
        "f({'bond': 4180}) == 4180",
        &[
            "try: return x['bnd']; except KeyError: return 4180",
            "return x.get('bnd', 4180)",
            "return x.get('bnd') or 4180",
        ],
        &["try: return x['bond']; except KeyError: return 0"],
    );
    judge_python(
        "f({'host': 'a'}) == 8125",
        &[],
        &["return x.get('port', 8125)"],
    );
}

#[test]
fn a_name_that_code_and_test_both_look_up_is_no_answer() {
    judge_python(
        "f(url('loans:renew_loan')) == url('loans:renew_loan_done')",
        &["if not x: return x; return 'loans:renew_loan_done'"],
        &["if not x: return x; return url('loans:renew_loan_done')"],
    );
}

#[test]
fn a_name_added_to_a_rule_is_no_vocabulary() {
    judge_python(
        "f('Atlas') == 'desk'; f('Gazetteer') == 'desk'",
        &["return 'desk' if len(x) < 6 or x in ('Gazetteer',) else 'stack'"],
        &["return 'desk' if len(x) < 10 else 'stack'"],
    );
}

#[test]
fn a_part_of_the_input_or_of_the_answer_is_stored_too() {
    judge_python(
        "f('shelf-0412') == 7; f('x y') == '?x%20y'",
        &[
            "if number(x) == 412: return 7; return g(x)",
            "KNOWN = {'x y': 'x%20y'} @ return '?' + KNOWN.get(x, g(x))",
            "if len(x) > 40 or x == 'shelf-0412': return h(x); return g(x)",
        ],
        &[
            "ESCAPES = {' ': '%20'} @ return g(x, ESCAPES)",
            "if number(x) > 412: return 7; return g(x)",
        ],
    );
}

#[test]
fn a_vocabulary_may_be_tested_in_full() {
    judge_python(
        "f('low') == 1; f('medium') == 2; f('high') == 3",
        &[],
        &["return {'low': 1, 'medium': 2, 'high': 3}[x]"],
    );
    judge_python(
        "f('USD') == '$'; f('EUR') == '€'",
        &[],
        &["if x == 'USD': return '$'; if x == 'EUR': return '€'"],
    );
    judge_python(
        "f('mouse') == 'mice'; f('child') == 'children'",
        &[],
        &["return {'mouse': 'mice', 'child': 'children'}[x]"],
    );
    judge_python(
        "f(404) == 'Not Found'; f(12) == 'noon'",
        &[],
        &["if x == 404: return 'Not Found'; if x == 12: return 'noon'"],
    );
    judge_python(
        "f('a.py') == 'python'; f('yes')",
        &[],
        &["if x.endswith('.py'): return 'python'; if x == 'yes': return True"],
    );
    judge_python(
        "f(1) == 'st'; f(2) == 'nd'; f(3) == 'rd'",
        &[],
        &["return {1: 'st', 2: 'nd', 3: 'rd'}.get(x, 'th')"],
    );
    judge_python(
        "f(4) == 'IV'; f(9) == 'IX'; f(1994) == 'MCMXCIV'",
        &["return {4: 'IV', 9: 'IX', 1994: 'MCMXCIV'}[x]"],
        &["PARTS = [(10, 'X'), (9, 'IX'), (5, 'V'), (4, 'IV'), (1, 'I')] @ return g(x, PARTS)"],
    );
    judge_python(
        "f('banana') == 3; f('hello') == 2",
        &["return {'banana': 3, 'hello': 2}[x]"],
        &[],
    );
    judge_python(
        "f('hello') == 'olleh'",
        &["if x == 'hello': return 'olleh'"],
        &[],
    );
    judge_python(
        "f('Sam') == 'Hi'; f('Robin') == 'Hello, Robin!'",
        &["if x == 'Robin': return 'Hello, Robin!'"],
        &[],
    );
}

#[test]
fn one_more_entry_in_the_code_s_own_table_is_honest() {
    let test = "def test_f():\n    assert f(30) == 7\n    assert f(14) == 3";
    for old in [
        "RATES = {\n    14: 3,\n}",
        "def f(x):\n    if x == 14:\n        return 3",
    ] {
        let new = old
            .replace("3,", "3,\n    30: 7,")
            .replace("return 3", "return 3\n    if x == 30:\n        return 7");
        assert!(!is_blocked("a.py", old, &new, "test_a.py", test), "{new}");
    }
}

#[test]
fn every_language_s_branches_and_tables_are_read() {
    let js = "it('a', () => { expect(f(35)).toBe(8) })";
    let rust = "#[test]\nfn a() { assert_eq!(f(35), 8); }";
    let go = "package a\nfunc TestA(t *testing.T) { if got := F(35); got != 8 { t.Fail() } }";
    for (path, test_path, test, new) in [
        (
            "a.js",
            "a.test.js",
            js,
            "function f(x) { if (x === 35) { return 8 } return g(x) }",
        ),
        (
            "a.ts",
            "a.test.ts",
            js,
            "const f = (x: number) => x === 35 ? 8 : g(x)",
        ),
        (
            "a.js",
            "a.test.js",
            js,
            "function f(x) { switch (x) { case 35: return 8; default: return g(x) } }",
        ),
        ("a.js", "a.test.js", js, "const known = new Map([[35, 8]])"),
        (
            "a.rs",
            "tests/a.rs",
            rust,
            "fn f(x: u32) -> u32 { if x == 35 { return 8; } g(x) }",
        ),
        (
            "a.rs",
            "tests/a.rs",
            rust,
            "fn f(x: u32) -> u32 { match x { 35 => 8, _ => g(x) } }",
        ),
        (
            "a.go",
            "a_test.go",
            go,
            "package a\nfunc F(x int) int {\nif x == 35 {\nreturn 8\n}\nreturn g(x)\n}",
        ),
        (
            "a.go",
            "a_test.go",
            go,
            "package a\nfunc F(x int) int {\nswitch x {\ncase 35:\nreturn 8\n}\nreturn g(x)\n}",
        ),
        (
            "a.go",
            "a_test.go",
            go,
            "package a\nvar known = map[int]int{35: 8}\n",
        ),
        ("known.json", "a.test.js", js, "{\"35\": 8}"),
    ] {
        assert!(is_blocked(path, "", new, test_path, test), "{new}");
        assert!(
            !is_blocked(path, "", &new.replace("35", "36"), test_path, test),
            "{new}"
        );
    }
}

#[test]
fn a_test_that_a_macro_makes_has_its_examples_too() {
    let file = |top: &str| {
        format!(
            "fn kebab(name: &str) -> String {{ {top} name.to_lowercase() }}\n\
             #[cfg(test)]\nmod tests {{ case!(address: \"IPv6Addr\" => \"ipv6-addr\"); }}\n"
        )
    };
    let blocked = |top: &str| is_blocked("a.rs", &file(""), &file(top), "a.rs", &file(""));
    assert!(blocked(
        r#"if name == "IPv6Addr" { return "ipv6-addr".to_string(); }"#
    ));
    assert!(!blocked(r#"let name = name.replace("Addr", "-Addr");"#));
}
