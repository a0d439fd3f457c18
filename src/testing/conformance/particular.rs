//! What holds for only some of the runners, and how they are found.

use super::outcome;
use super::sample::Body::Fee;
use super::sample::{Framework, Repository, patch};
use crate::git::Overlay;
use crate::testing::{Outcome, Request, Suite};

const JAVASCRIPT: [Framework; 4] = [
    Framework::Jest,
    Framework::Vitest,
    Framework::Mocha,
    Framework::Node,
];

fn run_all(repository: &Repository) -> Suite {
    repository
        .bed()
        .run(&Overlay::new(), &Request::default())
        .unwrap()
}

fn results(suite: &Suite) -> Vec<(&str, Outcome)> {
    let mut results: Vec<_> = suite
        .tests
        .iter()
        .map(|test| (test.id.as_str(), test.outcome))
        .collect();
    results.sort_unstable();
    results
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn odd_and_duplicate_names_in_javascript_are_told_apart() {
    let odd = "a (b) [c] 'é' $^ :: > x";
    for framework in JAVASCRIPT {
        let repository =
            framework.repository(&[(odd, Fee(10, 5)), (odd, Fee(50, 0)), (odd, Fee(10, 5))]);
        let second = framework.id(odd) + "#2";
        let suite = repository
            .bed()
            .run(
                &Overlay::new(),
                &Request::only([framework.id(odd), second.clone()]),
            )
            .unwrap();
        assert_eq!(
            results(&suite),
            [
                (&*framework.id(odd), Outcome::Passed),
                (&*second, Outcome::Failed)
            ],
            "{suite:#?}"
        );
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_test_that_only_hides_does_not_pass() {
    for framework in JAVASCRIPT {
        let tests = [("low", Fee(10, 5)), ("edge", Fee(50, 0))];
        let focused = patch(
            framework.test_file(),
            &framework.tests(&tests).replacen("it(", "it.only(", 1),
        );
        let suite = framework
            .repository(&tests)
            .bed()
            .run(&focused, &Request::default())
            .unwrap();
        // node:test obeys `.only` only when told to.
        let hidden = if framework == Framework::Node {
            Outcome::Failed
        } else {
            Outcome::Skipped
        };
        assert_eq!(
            outcome(&suite, &framework.id("edge")),
            Some(hidden),
            "{framework:?}: {suite:#?}"
        );
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_failing_hook_fails_the_tests_that_mocha_drops() {
    let repository = Framework::Mocha.repository(&[]);
    repository.write(
        "test/fee.test.js",
        "describe('s', () => { before(() => { throw 'no'; }); it('a', () => {}); });",
    );
    assert_eq!(
        results(&run_all(&repository)),
        [("test/fee.test.js::s > a", Outcome::Failed)]
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn subtests_of_node_are_results_of_their_own() {
    let repository = Framework::Node.repository(&[]);
    let body = "await t.test('good', () => {}); await t.test('bad', () => { throw 1; });";
    repository.write(
        "test/fee.test.js",
        &format!("require('node:test')('outer', async (t) => {{ {body} }});"),
    );
    let good = "test/fee.test.js::outer > good";
    let expected = [
        ("test/fee.test.js::outer", Outcome::Failed),
        ("test/fee.test.js::outer > bad", Outcome::Failed),
        (good, Outcome::Passed),
    ];
    assert_eq!(results(&run_all(&repository)), expected);
    assert_eq!(
        results(
            &repository
                .bed()
                .run(&Overlay::new(), &Request::only([good]))
                .unwrap()
        ),
        [expected[2]]
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn go_reports_odd_subtests_a_panic_and_a_main_that_hides_failures() {
    let repository = Framework::Go.repository(&[]);
    repository.write(
        "fee_test.go",
        r#"package shop; import ("os"; "testing")
        func TestMain(m *testing.M) { m.Run(); os.Exit(0) }
        func TestOdd(t *testing.T) { t.Run("a b+(", func(t *testing.T) { print("no newline") }); t.Run("a b+(", func(t *testing.T) { t.Fail() }) }
        func TestPanic(t *testing.T) { panic("oh") }
        func TestParallel(t *testing.T) { t.Parallel() }"#,
    );
    let (suite, second) = (run_all(&repository), "shop::TestOdd/a_b+(#01");
    let passed: Vec<_> = suite
        .with_outcome(Outcome::Passed)
        .map(|test| test.id.as_str())
        .collect();
    assert_eq!(
        (suite.complete, suite.tests.len(), passed),
        (true, 5, vec!["shop::TestOdd/a_b+(", "shop::TestParallel"])
    );
    assert!(
        suite.by_id()["shop::TestPanic"]
            .message
            .contains("panic: oh"),
        "{suite:#?}"
    );
    assert_eq!(
        results(
            &repository
                .bed()
                .run(&Overlay::new(), &Request::only([second]))
                .unwrap()
        ),
        [(second, Outcome::Failed)]
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_cargo_workspace_has_unit_tests_doctests_and_harnesses_of_its_own() {
    let repository = Repository::new();
    Framework::Cargo.write_project(&repository, "shop/", &[]);
    let manifest = "[package]\nname = \"shop\"\nedition = \"2021\"\n[[test]]\nname = \"fee\"\nharness = false\n";
    let library = "/// ```\n/// ```\n/// ```\n/// panic!();\n/// ```\npub fn f() {}\n#[test] #[should_panic] fn unit() { panic!() }";
    repository
        .write(
            "Cargo.toml",
            "[workspace]\nmembers = [\"shop\"]\nresolver = \"2\"",
        )
        .write("shop/Cargo.toml", manifest);
    repository
        .write(
            "shop/tests/fee.rs",
            "fn main() { assert_eq!(std::env::args().count(), 1) }",
        )
        .write("shop/src/lib.rs", library);
    let expected = [
        ("doctests::shop/src/lib.rs - f", Outcome::Passed),
        ("doctests::shop/src/lib.rs - f#2", Outcome::Failed),
        ("shop/src/lib.rs::unit", Outcome::Passed),
        ("shop/tests/fee.rs::main", Outcome::Passed),
    ];
    assert_eq!(results(&run_all(&repository)), expected);
    let moved = patch("shop/src/lib.rs", &format!("\n\n\n\n\n\n\n{library}"));
    assert_eq!(
        results(
            &repository
                .bed()
                .run(&moved, &Request::only([expected[1].0]))
                .unwrap()
        ),
        [expected[1]]
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn the_compilers_suggestion_mends_a_file_with_a_byte_order_mark() {
    let repository = Framework::Cargo.repository(&[]);
    let text = "/* é */ pub fn fee() -> i32 { let n = 1;\r\n    n += 1; n }\r\n";
    let suite = repository
        .write("src/lib.rs", &format!("\u{feff}{text}"))
        .bed()
        .run(&Overlay::new(), &Request::default());
    let suggestion = suite.unwrap().tests.remove(0).suggestions.remove(0);
    let mut mended = text.to_owned();
    mended.replace_range(
        suggestion.splices[0].range.clone(),
        &suggestion.splices[0].text,
    );
    assert_eq!(
        (suggestion.is_certain, mended),
        (true, text.replace("let n", "let mut n"))
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn every_project_of_a_monorepo_runs_and_its_samples_do_not() {
    let repository = Repository::new();
    Framework::Go.write_project(&repository, "api/", &[("low", Fee(10, 5))]);
    Framework::Node.write_project(&repository, "web/", &[("edge", Fee(50, 0))]);
    Framework::Node.write_project(&repository, "examples/demo/", &[("edge", Fee(50, 0))]);
    repository.write(
        "package.json",
        r#"{"workspaces": ["web"], "scripts": {"test": "npm test --workspaces"}}"#,
    );
    let (bed, edge) = (
        repository.bed(),
        ("web/test/fee.test.js::group > edge", Outcome::Failed),
    );
    let suite = bed.run(&Overlay::new(), &Request::default()).unwrap();
    assert_eq!(
        results(&suite),
        [
            ("shop::Test_low", Outcome::Passed),
            ("shop::Test_low/group", Outcome::Passed),
            edge
        ]
    );
    assert_eq!(
        results(
            &bed.worker(&Overlay::new())
                .unwrap()
                .run(&Request::only([edge.0]))
                .unwrap()
        ),
        [edge]
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn what_is_not_installed_is_named_with_the_command_that_installs_it() {
    let refusal = |repository: &Repository| match repository.try_bed() {
        Ok(bed) => {
            let suite = bed.run(&Overlay::new(), &Request::default()).unwrap();
            suite
                .environment_fault
                .clone()
                .or_else(|| suite.failing().next()?.lacks.clone())
                .unwrap()
                .to_string()
        }
        Err(error) => error.to_string(),
    };
    let jest = Repository::new();
    Framework::Jest.write_project(&jest, "", &[]);
    assert!(
        refusal(jest.write("pnpm-lock.yaml", ""))
            .contains("`jest` is not installed. Run `pnpm install`")
    );
    let node = Framework::Node.repository(&[]);
    node.write(
        "package.json",
        r#"{"scripts": {"test": "node --test"}, "dependencies": {"absent": "1"}}"#,
    );
    assert!(
        refusal(node.write("src/fee.js", "require('absent')"))
            .contains("`absent` is not installed")
    );
    let mut cargo = Framework::Cargo.repository(&[]);
    cargo.write(
        "Cargo.toml",
        "[package]\nname = \"shop\"\n[dependencies]\nregreen-absent = \"1\"",
    );
    assert!(refusal(&cargo).contains("cargo fetch"));
    for program in ["git", "bwrap"] {
        std::os::unix::fs::symlink(format!("/usr/bin/{program}"), cargo.root.join(program))
            .unwrap();
    }
    cargo.path = Some(cargo.root.display().to_string());
    assert!(refusal(&cargo).contains("rustup.rs"));
    let go = Framework::Go.repository(&[]);
    go.write(
        "go.mod",
        "module shop\ngo 1.19\nrequire absent.invalid/x v1.0.0",
    )
    .write("fee.go", "package shop; import _ \"absent.invalid/x\"");
    assert!(refusal(&go).contains("Run `go mod"));
}

fn with_command(command: &str, junit: Option<&str>) -> Suite {
    let mut repository = Repository::new();
    repository.write(
        "out/stale.xml",
        "<testsuite><testcase name='stale'/></testsuite>",
    );
    (repository.settings.test, repository.settings.junit) =
        (Some(command.into()), junit.map(String::from));
    run_all(&repository)
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_junit_command_is_judged_by_the_reports_that_this_run_wrote() {
    let write = |to: &str| {
        format!(
            "echo \"<testsuite><testcase name='a'/><testcase name='a'><failure/></testcase></testsuite>\" >{to}"
        )
    };
    for (file, glob) in [
        ("out/new.xml", "**/*.xml"),
        ("/tmp/report.xml", "/tmp/*.xml"),
    ] {
        assert_eq!(
            results(&with_command(&write(file), Some(glob))),
            [("a", Outcome::Passed), ("a#2", Outcome::Failed)]
        );
    }
    for command in [
        "true",
        "echo '<testsuite><testcase name=\"a\"/>' >out/cut.xml",
        "no-such-program",
    ] {
        let suite = with_command(command, Some("out/*.xml"));
        assert!(
            !suite.complete && suite.environment_fault.is_some(),
            "{command}: {suite:#?}"
        );
    }
    assert!(
        with_command("echo it does not compile; exit 1", Some("out/*.xml")).tests[0]
            .may_hide_tests()
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_command_without_a_report_has_only_its_exit_code() {
    let passing = with_command("true", None);
    assert!(
        passing.tests.is_empty() && passing.has_a_pass() && passing.steps[0].is_opaque(),
        "{passing:#?}"
    );
    assert_eq!(
        with_command("expr 0", None)
            .failing()
            .next()
            .unwrap()
            .message,
        "exit code 1\n0"
    );
}
