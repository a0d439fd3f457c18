use proptest::prelude::*;
use proptest::sample::select;

use super::Choices;
use super::examples::{read, steps};
use crate::fuzz;

const SOUND: [(&str, &str); 9] = [
    (
        "package.json",
        r#"{"workspaces": ["a/*"], "main": "d/a.js", "scripts": {"pretest": "run-s l:*", "l:a": "(cd a && eslint .)",
            "test": "A=1 yarn workspaces foreach -At run test && jest | cat", "build": "npx -y tsc"}}"#,
    ),
    (
        "Makefile",
        "A := b\nexport B = $(A)\nifdef C\nendif\n.PHONY: test\ntest: a ; @x $@\n\t-pytest ${A} \\\n\tb\na:",
    ),
    (
        "tox.ini",
        "[tox]\nenvlist = py{3,4}-a\n[testenv]\nsetenv = A={env:B:{toxinidir}}\ncommands = a: pytest {[tox]envlist}",
    ),
    (
        "noxfile.py",
        "@nox.session(name='tests')\ndef a(session):\n  session.run('pytest', *session.posargs, env={})",
    ),
    (
        "hatch.toml",
        "[envs.default.scripts]\ntest = ['a {args:b}', '- c']\na = 'pytest {env:A:b}'",
    ),
    (
        ".github/workflows/a.yml",
        "on: push\njobs:\n a:\n  strategy: {matrix: {a: [b], include: [{c: d}]}}\n  env: {A: b}\n  steps:\n  \
         - run: tox -e ${{ matrix.a || 'b' }}; nox; hatch run test; make; npm run build\n  \
         - run: test -z \"$(gofmt -l .)\"\n  - {uses: psf/black@a, with: {src: b}}",
    ),
    (
        ".gitlab-ci.yml",
        ".a: &a {script: [mypy]}\nb: {<<: *a, extends: .a, script: [!reference [.a, script]]}",
    ),
    (
        ".pre-commit-config.yaml",
        "repos: [{repo: local, hooks: [{id: a, entry: ruff check, files: ^a, args: [b]}]}]",
    ),
    ("test_a.py", "import pytest"),
];

fn damaged_file() -> impl Strategy<Value = (&'static str, String)> {
    select(&SOUND[..]).prop_flat_map(|(name, text)| (Just(name), fuzz::text(text)))
}

proptest! {
    #![proptest_config(fuzz::seeded())]

    #[test]
    fn damaged_input_never_panics(
        (name, text) in damaged_file(),
        test in fuzz::text("export A='b c'; cd . && (make -C . test A=b) && tox -epy -- a && uv run -m nox"),
    ) {
        let files = [&SOUND[..], &[(name, &text)]].concat();
        _ = read(&files, Choices::default());
        _ = read(&files, Choices { test: Some(&test), no_checks: true, ..Choices::default() });
    }
}

#[test]
fn scripts_that_multiply_come_to_an_end() {
    let calls_next = |level: usize| {
        (
            format!("s{level}"),
            format!("npm run s{0} && npm run s{0}", level + 1).into(),
        )
    };
    let mut scripts: serde_json::Map<_, _> = (0..40).map(calls_next).collect();
    scripts.insert("test".into(), "npm run s0".into());
    let manifest = serde_json::json!({ "scripts": scripts }).to_string();
    assert!(steps(&[("package.json", &manifest)]).len() < 5000);
}
