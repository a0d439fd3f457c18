use serde_json::{Value, json};

use crate::plan::Choices;
use crate::plan::examples::{describe, plan, read, steps};

fn steps_of(scripts: Value) -> Vec<String> {
    steps(&[("package.json", &json!({ "scripts": scripts }).to_string())])
}

/// `app` depends on `lib`, and `bare` has no scripts.
fn workspace_steps(test: Option<&str>, more: &[(&str, &str)]) -> Vec<String> {
    let root = json!({ "workspaces": ["packages/*"], "scripts": { "test": test } }).to_string();
    let files = [
        ("package.json", root.as_str()),
        (
            "packages/app/package.json",
            r#"{"name":"app", "dependencies":{"lib":"*"}, "scripts":{"test":"jest"}}"#,
        ),
        ("packages/bare/package.json", r#"{"name":"bare"}"#),
        (
            "packages/lib/package.json",
            r#"{"name":"lib", "scripts":{"test":"node test.js"}}"#,
        ),
    ];
    steps(&[&files, more].concat())
}

const APP: &str = "Tests jest (in packages/app)";
const LIB: &str = "Tests node test.js (in packages/lib)";

#[test]
fn every_part_of_the_test_script_is_a_step() {
    let steps = steps_of(json!({
        "pretest": "npm run -s lint && node generate.js",
        "test": "xo && cross-env TZ=UTC npm run unit -- --bail && npm run test:formatters",
        "posttest": "node report.js && npm audit",
        "lint": "own-linter",
        "unit": "c8 mocha 'out/**/*.js'",
        "test:formatters": "node money.js",
    }));
    let expected = [
        "Lint own-linter",
        "Build node generate.js",
        "Lint xo",
        "Tests TZ=UTC c8 mocha 'out/**/*.js' --bail",
        "Tests node money.js",
        "Other node report.js",
        "Other? npm audit",
    ];
    assert_eq!(steps, expected);
}

#[test]
fn a_script_knows_its_name_and_its_package() {
    let manifest = r#"{"name":"@a/b", "config":{"port":80}, "scripts":{"test":"yarn unit", "unit":"yarn jest"}}"#;
    let step = &plan(&[("package.json", manifest)]).steps[0];
    assert_eq!(
        step.variables,
        [
            "npm_lifecycle_event=unit",
            "npm_package_name=@a/b",
            "npm_package_config_port=80"
        ]
    );
    assert_eq!(
        (&*step.command, &*step.origin.description),
        ("jest", "package.json, script `unit`")
    );
}

#[test]
fn what_cannot_be_followed_stays_one_step() {
    for test in [
        "turbo run test",
        "npm run missing",
        "npm test",
        "npm run a --odd",
        "run-p --race a",
        "npm run b",
    ] {
        let steps = steps_of(json!({ "test": test, "a": "jest", "b": "$npm_execpath x" }));
        assert_eq!(steps, [format!("Tests {test}")]);
    }
}

#[test]
fn patterns_name_several_scripts() {
    for test in [
        "run-s test:*",
        "npm-run-all -p 'test:*'",
        "pnpm run '/^test:.$/'",
    ] {
        let steps =
            steps_of(json!({ "test": test, "test:b": "ava", "test:a": "jest", "test:a:x": "x" }));
        assert_eq!(steps, ["Tests ava", "Tests jest"], "{test}");
    }
}

#[test]
fn managers_differ_on_hooks_and_on_where_dependencies_are() {
    for (manager, count, launcher) in [
        ("yarn@1.22.0", 2, None),
        ("yarn@4.0.0", 1, Some("yarn exec")),
        ("pnpm@8.1.0", 1, None),
        ("pnpm@9.0.0", 2, None),
    ] {
        let manifest =
            json!({ "packageManager": manager, "scripts": { "pretest": "tsc", "test": "jest" } });
        let steps = plan(&[("package.json", &manifest.to_string())]).steps;
        assert_eq!(
            (steps.len(), steps[0].launcher.as_deref()),
            (count, launcher),
            "{manager}"
        );
    }
}

#[test]
fn members_run_in_their_manager_s_order() {
    for (test, expected) in [
        (None, &[APP, LIB][..]),
        (Some("npm test --workspaces --if-present"), &[APP, LIB]),
        (
            Some("npm test --workspaces"),
            &["Tests npm test --workspaces"],
        ),
        (Some("npm -w lib run test"), &[LIB]),
        (Some("pnpm -r test"), &[LIB, APP]),
        (
            Some("pnpm --filter './packages/*' --filter '!lib' run test"),
            &[APP],
        ),
        (
            Some("pnpm --filter app... test"),
            &["Tests pnpm --filter app... test"],
        ),
        (Some("yarn workspaces foreach -Apt run test"), &[LIB, APP]),
        (Some("yarn workspace app test"), &[APP]),
        (Some("turbo run test"), &["Tests turbo run test"]),
        (Some("vitest run"), &["Tests vitest run"]),
        (Some("mocha"), &["Tests mocha", APP, LIB]),
    ] {
        assert_eq!(workspace_steps(test, &[]), expected, "{test:?}");
    }
}

#[test]
fn a_member_that_is_imported_as_built_is_built_first() {
    let lib = r#"{"name":"lib", "main":"./dist/index.js", "scripts":{"build":"rollup -c"}}"#;
    let lib = [
        ("packages/lib/package.json", lib),
        ("packages/lib/src/index.ts", ""),
    ];
    let expected = ["Build rollup -c (in packages/lib)", APP];
    assert_eq!(workspace_steps(None, &lib), expected);
    assert_eq!(
        workspace_steps(Some("npm run build -w lib && npm test -w app"), &lib),
        expected
    );
    assert_eq!(
        workspace_steps(None, &[lib[0], ("packages/lib/dist/index.js", "")]),
        [APP]
    );
}

#[test]
fn a_package_without_a_script_runs_the_framework_that_it_declares() {
    let manifest = r#"{"scripts":{"test":"echo \"Error: no test specified\" && exit 1"}, "devDependencies":{"vitest":"1"}}"#;
    let files = [
        ("package.json", manifest),
        ("a.test.js", ""),
        ("examples/a/package.json", "{"),
    ];
    assert_eq!(describe(&plan(&files).steps), ["Tests vitest run"]);
    assert!(steps(&files[..1]).is_empty());
}

#[test]
fn a_manifest_that_does_not_parse_is_named() {
    let error = read(&[("web/package.json", "{")], Choices::default()).unwrap_err();
    assert!(
        error
            .cause()
            .starts_with("web/package.json is not valid JSON")
    );
    assert_eq!(
        steps(&[(
            "package.json",
            "\u{feff}{\r\n\"scripts\": {\"test\": \"ava\"}}"
        )]),
        ["Tests ava"]
    );
}
