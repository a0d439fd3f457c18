//! `--format html`, man pages and completions.

use serde_json::json;

use crate::harness::Project;
use crate::review::LOOKUP;
use crate::review_model::{SHARE, claim, claims};
use crate::samples::off_by_one;
use crate::scripted::{Role, Scripted, call};

const AWKWARD: &str = "Divides by 10 <script>alert(1)</script><img src=x onerror=alert(2)>";

/// Writes a page of each kind beside the repository.
fn pages() -> Project {
    let mut project = off_by_one();
    let model = Scripted::for_project(&mut project);
    let save = |args: &[&str]| {
        let page = project
            .regreen(&[args, &["--format", "html"]].concat())
            .stdout;
        project.write(&format!("../{}.html", args[0]), page);
    };
    save(&["fix"]);
    project
        .commit()
        .branch()
        .write("library/share.py", SHARE)
        .write("library/find.py", LOOKUP)
        .commit();
    model.always(
        Role::Review,
        claims(&[claim("library/share.py", 2, AWKWARD)]),
    );
    save(&["review"]);
    let requirement = |status| json!([{ "requirement": "Takes a percentage", "status": status, "file": "library/share.py", "line": 1 }]);
    let compliance = |status| {
        call(
            "submit_compliance",
            json!({ "requirements": requirement(status), "extras": [] }),
        )
    };
    model
        .script(Role::Spec, [compliance("missing")])
        .always(Role::Spec, compliance("met"));
    project.write(
        "../spec.md",
        "Add share(total, percent), and a lookup by title.",
    );
    save(&[
        "gate",
        "--spec",
        "../spec.md",
        "--implementer",
        "grep -q Checked library/share.py || echo '# Checked.' >> library/share.py",
    ]);
    project
        .commit()
        .replace("library/fines.py", "return 25", "return eval('25' * 1)");
    save(&["verify", "--base", "HEAD"]);
    project
}

#[test]
fn each_page_has_its_diff_and_keeps_text_as_text() {
    let project = pages();
    for (name, words) in [
        ("fix", "Evidence"),
        ("review", "&lt;script&gt;"),
        ("gate", "History"),
        ("verify", "dynamic-code"),
    ] {
        let page = project.read(&format!("../{name}.html"));
        assert!(
            page.contains(words) && page.contains("row added") && !page.contains("<script"),
            "{page}"
        );
    }
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_each_page_works_in_chromium_light_and_dark() {
    let project = pages();
    let seen = project.tool(
        "browse.py",
        &[
            "../fix.html",
            "../review.html",
            "../gate.html",
            "../verify.html",
        ],
        "",
    );
    assert_eq!(
        seen,
        "fix: 0 in place\nreview: 2 in place\ngate: 2 in place\nverify: 1 in place\n"
    );
    if let Some(folder) = std::env::var_os("REGREEN_TEST_SCREENSHOTS") {
        project.run(
            "sh",
            &["-c", "cp ../*.png \"$0\"", folder.to_str().unwrap()],
            "",
        );
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn bash_completes_flags_and_every_man_page_is_sound() {
    let mut project = Project::new();
    let script = "source <(regreen completions bash); COMP_WORDS=(regreen fix --dry) COMP_CWORD=2; \
                  _regreen regreen --dry fix; echo $COMPREPLY";
    assert_eq!(
        project
            .with_regreen_on_path()
            .run("bash", &["-c", script], "")
            .stdout,
        "--dry-run\n"
    );
    assert!(project.regreen(&["man"]).stdout.contains(".TH regreen 1"));
    let done = project.run(
        "sh",
        &[
            "-c",
            "regreen man pages && mandoc -W error -T ascii pages/*.1 | col -b",
        ],
        "",
    );
    assert!(
        done.stderr.is_empty() && done.stdout.contains("--max-iterations"),
        "{}",
        done.stderr
    );
}
