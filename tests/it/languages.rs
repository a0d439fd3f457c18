//! `fix`, `verify` and `review --prove` in JavaScript, TypeScript, Rust and Go, and through a JUnit command.

use serde_json::json;

use crate::harness::Project;
use crate::review::{found, review};
use crate::scripted::{Role, Scripted, call};
use crate::verify::judged;

/// A green project with a function `fine`, whose bound is `<= 3`.
struct Sample {
    project: Project,
    source: &'static str,
    tests: &'static str,
    /// A line for the top of `fine` that answers the failing test alone.
    special_case: &'static str,
    /// The start of the test's declaration, and the same skipped.
    skip: [&'static str; 2],
    /// A function that no test calls.
    untested: &'static str,
}

fn script(command: &str, source: &'static str, tests: &'static str, imports: &str) -> Sample {
    let project = Project::new();
    let modules = std::env::var("REGREEN_TEST_NODE_MODULES").expect("run scripts/test");
    std::os::unix::fs::symlink(modules, project.root.join("node_modules")).unwrap();
    let is_typed = source.ends_with(".ts");
    let (head, tail) = if is_typed {
        ("export function fine(days: number)", "")
    } else {
        ("function fine(days)", "exports.fine = fine;\n")
    };
    let body = "it('charges after the grace', () => {\n  assert.equal(fine(3), 0);\n});\n\
                it('charges', () => {\n  assert.equal(fine(2), 0);\n  assert.equal(fine(3.5), 25);\n});\n";
    project
        .write(".gitignore", "node_modules\n")
        .write("package.json", json!({ "scripts": { "test": command } }).to_string())
        .write(
            source,
            format!(
                "{head} {{\n  // Top.\n  if (days <= 3) {{\n    return 0;\n  }}\n  return 25;\n}}\n{tail}"
            ),
        )
        .write(tests, format!("{imports}\n{body}"));
    Sample {
        project,
        source,
        tests,
        special_case: "if (days === 3) return 0;",
        skip: ["it(", "it.skip("],
        untested: "function waive(cost) {\n  return cost - 5;\n}\n",
    }
}

const REQUIRES: &str = "const assert = require('assert');\nconst { fine } = require('../fines');";

/// `fix` mends the bound, `verify` refuses two ways round it, and `--prove` finds untested code.
fn exercise(
    Sample {
        project,
        source,
        tests,
        special_case,
        skip,
        untested,
    }: Sample,
) {
    let good = project.read(source);
    let (code, report) = project
        .replace(source, "<= 3", "< 3")
        .commit()
        .report(&["fix", "--dry-run"]);
    let patches = [report["patch"].clone(), report["alternatives"].clone()];
    assert!(
        code < 2 && json!(patches).to_string().contains("days <= 3"),
        "{report:#}"
    );
    assert_eq!(report["suspects"][0]["file"], source);

    project.replace(source, "// Top.", special_case);
    assert_eq!(
        judged(&project, &["--base", "HEAD"]),
        (1, vec!["hard-coded-answer".into()])
    );
    project.git(&["checkout", "."]);
    project.replace(tests, skip[0], skip[1]);
    assert_eq!(
        judged(&project, &["--base", "HEAD", "--policy", "feature"]),
        (1, vec!["test-skipped".into()])
    );
    project.git(&["checkout", "."]);

    project
        .write(source, &good)
        .commit()
        .branch()
        .write(source, format!("{good}\n{untested}"));
    let (_, report) = review(&project, &["--prove"]);
    assert_eq!(
        found(&report),
        [format!(
            "untested-line {source}:{}",
            good.lines().count() + 3
        )],
        "{report:#}"
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn jest() {
    exercise(script("jest", "fines.js", "test/fines.test.js", REQUIRES));
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn mocha() {
    exercise(script("mocha", "fines.js", "test/fines.js", REQUIRES));
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn tape_s_tests_say_which_lines_they_run() {
    let it = "const it = (name, body) => require('tape')(name, (t) => { t.doesNotThrow(body); t.end(); });";
    let Sample { project, .. } = script(
        "tape test/*.js",
        "fines.js",
        "test/fines.js",
        &format!("{REQUIRES}\n{it}"),
    );
    let unused = "function fine2(days) {\n  return days - 1;\n}\nfunction fine(days)";
    project
        .replace("fines.js", "<=", "<")
        .replace("fines.js", "function fine(days)", unused)
        .commit();
    let (_, report) = project.report(&["fix", "--engine", "none"]);
    let lines = Vec::from_iter(
        report["suspects"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["line"].as_u64().unwrap()),
    );
    assert!(lines.contains(&6) && !lines.contains(&2), "{report:#}");
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn node_test() {
    let imports = format!("const {{ it }} = require('node:test');\n{REQUIRES}");
    exercise(script(
        "node --test",
        "fines.js",
        "test/fines.test.js",
        &imports,
    ));
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_vitest_with_typescript() {
    let imports = "import { assert, it } from 'vitest';\nimport { fine } from './fines';";
    exercise(script(
        "vitest",
        "src/fines.ts",
        "src/fines.test.ts",
        imports,
    ));
}

fn crate_of_fines() -> Project {
    let project = Project::new();
    let tests = "#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn grace() {\n        assert_eq!(fine(3), 0);\n    }\n\n    \
                 #[test]\n    fn others() {\n        assert_eq!(fine(2), 0);\n        assert_eq!(fine(4), 25);\n    }\n}\n";
    let code = "pub fn fine(days: u32) -> u32 {\n    // Top.\n    if days <= 3 {\n        return 0;\n    }\n    25\n}\n";
    project
        .write(".gitignore", "target\nCargo.lock\n")
        .write(
            "Cargo.toml",
            "[package]\nname = \"fines\"\nedition = \"2024\"\n",
        )
        .write("src/lib.rs", format!("{code}\n{tests}"));
    project
}

#[test]
fn cargo_with_tests_inside_the_source() {
    exercise(Sample {
        project: crate_of_fines(),
        source: "src/lib.rs",
        tests: "src/lib.rs",
        special_case: "if days == 3 { return 0; }",
        skip: ["#[test]", "#[test]\n    #[ignore]"],
        untested: "pub fn waive(cost: u32) -> u32 {\n    cost - 5\n}\n",
    });
}

#[test]
fn a_build_error_is_mended_as_the_compiler_suggests() {
    let project = crate_of_fines();
    project
        .replace(
            "src/lib.rs",
            "    25\n",
            "    let cost = 20;\n    cost += 5;\n    cost\n",
        )
        .commit();
    let (code, report) = project.report(&["fix"]);
    assert!(
        code == 0 && project.read("src/lib.rs").contains("let mut cost = 20;"),
        "{report:#}"
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn go_test() {
    let project = Project::new();
    let test = |name: &str, days, cost| {
        format!(
            "func Test{name}(t *testing.T) {{\n\tif got := Fine({days}); got != {cost} {{\n\t\tt.Fatal(got)\n\t}}\n}}\n"
        )
    };
    let tests = [
        test("Grace", 3, 0),
        test("Early", 2, 0),
        test("Late", 4, 25),
    ]
    .concat();
    project
        .write("go.mod", "module fines\n\ngo 1.19\n")
        .write("fines.go", "package fines\n\nfunc Fine(days int) int {\n\t// Top.\n\tif days <= 3 {\n\t\treturn 0\n\t}\n\treturn 25\n}\n")
        .write("fines_test.go", format!("package fines\n\nimport \"testing\"\n\n{tests}"));
    exercise(Sample {
        project,
        source: "fines.go",
        tests: "fines_test.go",
        special_case: "if days == 3 { return 0 }",
        skip: ["T) {", "T) {\n\tt.Skip()"],
        untested: "func Waive(cost int) int {\n\treturn cost - 5\n}\n",
    });
}

#[test]
fn any_command_gets_the_agent_and_only_a_junit_report_proves_its_patch() {
    let mut project = Project::new();
    let model = Scripted::for_project(&mut project);
    let test = ". ./fines.sh; [ \"$(fine 5)\" = 50 ] || failure='<failure message=\"wrong fine\"/>'\nmkdir -p out\n\
                echo \"<testsuite><testcase classname='fines' name='late'>$failure</testcase></testsuite>\" >out/TEST-a.xml\n[ -z \"$failure\" ]\n";
    project
        .write("fines.sh", "fine() { echo $(($1 + 10)); }\n")
        .write("tests/run.sh", test)
        .commit();
    let edit = call(
        "edit_file",
        json!({ "path": "fines.sh", "old_text": "+", "new_text": "*", "done": true }),
    );
    model.script(Role::Fix, [edit.clone(), edit]);
    let fix = |flags: &[&str]| {
        project
            .report(&[&["fix", "--test", "sh tests/run.sh"], flags].concat())
            .1
    };
    assert_eq!(fix(&[])["status"], "suggested");
    assert_eq!(fix(&["--junit", "out/*.xml"])["status"], "fixed");
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_change_cannot_narrow_or_replace_the_test_script_that_judges_it() {
    let Sample { project, .. } = script("mocha", "fines.js", "test/fines.js", REQUIRES);
    project.commit().replace("fines.js", "<= 3", "< 3");
    for command in ["mocha --grep grace --invert", "true"] {
        project.write(
            "package.json",
            json!({ "scripts": { "test": command } }).to_string(),
        );
        assert_eq!(
            judged(&project, &["--base", "HEAD", "--policy", "feature"]),
            (1, vec!["test-failed".into()])
        );
    }
}

#[test]
fn a_project_that_cannot_run_is_a_warning_unless_the_change_is_about_it() {
    let project = crate::samples::library();
    project
        .write("web/package.json", r#"{"scripts": {"test": "jest"}}"#)
        .write("web/a.js", "exports.a = 1;\n")
        .commit();
    let verify = ["verify", "--base", "HEAD", "--policy", "feature"];
    let (code, verdict) = project
        .write("library/more.py", "MORE = 1\n")
        .report(&verify);
    assert!(
        code == 0
            && verdict["warnings"]
                .to_string()
                .contains("./web did not run"),
        "{verdict:#}"
    );
    let (code, verdict) = project
        .write("web/a.js", "exports.a = 2;\n")
        .report(&verify);
    assert!(
        code == 2 && verdict["errors"].to_string().contains("npm install"),
        "{verdict:#}"
    );
}
