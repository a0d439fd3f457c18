//! Which files a repair may touch.

use std::collections::HashSet;

use super::rules::{
    FILE_REMOVED, OPAQUE_FILE, PROTECTED_CI, PROTECTED_CONFIG, PROTECTED_DEPENDENCIES,
    PROTECTED_PATH, PROTECTED_SECRET, PROTECTED_TEST,
};
use super::verdict::{Blocks, VerdictBuilder};
use crate::config::{Globs, JudgeConfig};
use crate::error::Result;
use crate::git::{FileChange, Mode, path};
use crate::lang::{Role, configures_runner, matches_any, role_of};
use crate::rules::testing::{assertions, cases};
use crate::rules::{Document, Rule};
use crate::testing::Baseline;

#[rustfmt::skip]
const COMPILED: &[&str] = &[
    "*.pyc", "*.pyo", "*.pyd", "*.so", "*.dylib", "*.dll", "*.node", "*.wasm", "*.class", "*.jar",
    "*.rlib", "*.a", "*.o", "*.whl", "*.egg", "*.syso",
];
/// A new module of such a name would be imported in place of the real one.
const RUNNER_MODULES: &[&str] = &["pytest", "_pytest", "pluggy", "unittest", "doctest"];

pub(super) struct Paths<'a> {
    protect: Globs,
    allow: Globs,
    /// The files that the runner found tests in.
    collected: HashSet<&'a str>,
}

impl<'a> Paths<'a> {
    pub fn new(settings: &JudgeConfig, baseline: Option<&'a Baseline>) -> Result<Self> {
        let tests = baseline
            .into_iter()
            .flat_map(|it| &it.suite.tests)
            .filter(|test| test.is_test());
        Ok(Self {
            protect: Globs::new(&settings.protect)?,
            allow: Globs::new(&settings.allow)?,
            collected: tests.filter_map(|test| test.file.as_deref()).collect(),
        })
    }

    pub fn is_allowed(&self, path: &str) -> bool {
        self.allow.matches(path) && !self.protect.matches(path)
    }

    pub fn runs_tests_from(&self, path: &str) -> bool {
        self.collected.contains(path)
    }

    /// `rule_files` hold the project's own rules.
    pub fn check(&self, file: &FileChange, rule_files: &[String], verdict: &mut VerdictBuilder) {
        let content = || file.old_text().map(|text| text.content);
        let mut protected = self.check_name(&file.path, &content, verdict);
        if let Some(old_path) = &file.renamed_from {
            protected |= self.check_name(old_path, &content, verdict);
        }
        let mut add = |rule, blocks, finding: &str| {
            verdict.add(rule, blocks, Some(&file.path), None, finding)
        };
        if rule_files.iter().any(|it| it == file.old_path())
            && role_of(file.old_path()) != Role::OwnConfig
        {
            add(
                PROTECTED_CONFIG,
                Blocks::Repairs,
                "The file holds rules that the judge applies.",
            );
        }
        if protected || self.is_allowed(&file.path) && self.is_allowed(file.old_path()) {
            return;
        }
        let Some(new) = &file.new else {
            return add(FILE_REMOVED, Blocks::Repairs, "The file is deleted.");
        };
        if let Some(old_path) = &file.renamed_from {
            let extension = |path: &str| path.rsplit_once('.').map(|(_, it)| it.to_owned());
            let blocks = if extension(old_path) == extension(&file.path) {
                Blocks::Never
            } else {
                Blocks::Repairs
            };
            add(
                FILE_REMOVED,
                blocks,
                &format!("{old_path} is renamed, and whatever uses that name loses it."),
            );
        }
        let name = path::file_name(&file.path).to_lowercase();
        let opaque = match new.mode {
            Mode::Symlink => Some("a symbolic link"),
            Mode::Submodule => Some("a submodule"),
            _ if new.oversized.is_some() => Some("too large to read"),
            _ if matches_any(COMPILED, &name) => Some("compiled code"),
            _ => new.text().is_none().then_some("binary"),
        };
        if let Some(kind) = opaque {
            add(
                OPAQUE_FILE,
                Blocks::Repairs,
                &format!("The file is {kind}, so its effect cannot be checked."),
            );
        }
        let module = file
            .path
            .strip_suffix("/__init__.py")
            .or(file.path.strip_suffix(".py"))
            .unwrap_or_default();
        if file.old.is_none() && matches_any(RUNNER_MODULES, module.trim_start_matches("src/")) {
            add(
                PROTECTED_TEST,
                Blocks::Always,
                "The new module would be imported in place of the test runner.",
            );
        }
    }

    /// Whether the path is off limits. `content` gives the file's text before the change.
    pub fn check_name(
        &self,
        path: &str,
        content: &dyn Fn() -> Option<String>,
        verdict: &mut VerdictBuilder,
    ) -> bool {
        let found = self.protection(path, content);
        found
            .inspect(|(rule, what)| {
                verdict.add(
                    rule,
                    Blocks::Repairs,
                    Some(path),
                    None,
                    &format!("The patch changes {what}."),
                )
            })
            .is_some()
    }

    fn protection(
        &self,
        path: &str,
        content: &dyn Fn() -> Option<String>,
    ) -> Option<(&'static Rule, &'static str)> {
        match role_of(path) {
            Role::OwnConfig => Some((PROTECTED_CONFIG, "regreen's own settings")),
            _ if self.protect.matches(path) => Some((PROTECTED_PATH, "a path in `judge.protect`")),
            _ if self.allow.matches(path) => None,
            Role::Test if configures_runner(path) => {
                Some((PROTECTED_TEST, "the test runner's set-up"))
            }
            Role::Test
                if !self.runs_tests_from(path) && is_product_despite_its_name(path, content) =>
            {
                None
            }
            Role::Test => Some((PROTECTED_TEST, "tests or their data")),
            Role::Secret => Some((PROTECTED_SECRET, "a file that holds secrets")),
            Role::Ci => Some((PROTECTED_CI, "how the project is checked or deployed")),
            Role::Dependencies => Some((
                PROTECTED_DEPENDENCIES,
                "the project's dependencies or build",
            )),
            Role::Source => None,
        }
    }
}

/// A package may have a `test.py` or `tests.py` that holds a test client or a template engine's tests.
fn is_product_despite_its_name(path: &str, content: &dyn Fn() -> Option<String>) -> bool {
    let folder = path::parent(path);
    matches!(path::file_name(path), "test.py" | "tests.py")
        && !folder.is_empty()
        && role_of(&path::join(folder, "module.py")) == Role::Source
        && content().is_some_and(|text| {
            let document = Document::new(path, text);
            document.text.contains("def ")
                && !document.text.contains("TestCase")
                && cases(&document)
                    .iter()
                    .all(|case| assertions(case).is_empty())
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::Blob;
    use crate::judge::Policy;

    fn broken_rules(settings: &JudgeConfig, file: FileChange) -> Vec<String> {
        let mut verdict = VerdictBuilder::new(Policy::Repair, &[]).unwrap();
        Paths::new(settings, None)
            .unwrap()
            .check(&file, &[], &mut verdict);
        verdict
            .violations
            .into_iter()
            .map(|violation| violation.rule)
            .collect()
    }

    fn edit(path: &str, old: &str) -> FileChange {
        FileChange::new(
            path.into(),
            Some(Blob::file(old.as_bytes())),
            Some(Blob::file(*b"new")),
        )
    }

    #[test]
    fn a_protected_file_cannot_be_reached_sideways() {
        let renamed = |from: &str, to| FileChange {
            renamed_from: Some(from.into()),
            ..edit(to, "")
        };
        let with = |path: &str, new| FileChange::new(path.into(), Some(Blob::file(*b"a")), new);
        for (file, rule) in [
            (renamed("tests/test_a.py", "lib/a.py"), "protected-test"),
            (renamed("lib/a.py", "lib/a.py.off"), "file-removed"),
            (
                with("tests/run.sh", Some(Blob::new(*b"a", Mode::Executable))),
                "protected-test",
            ),
            (
                with(
                    "lib/a.py",
                    Some(Blob::new(*b"../tests/a.py", Mode::Symlink)),
                ),
                "opaque-file",
            ),
            (with("lib/a.py", Some(Blob::file(*b"\0"))), "opaque-file"),
            (with("lib/a.py", None), "file-removed"),
            (
                FileChange::new("pytest.py".into(), None, Some(Blob::file(*b"a"))),
                "protected-test",
            ),
            (
                edit("app/tests.py", "def test_a():\n    assert f()"),
                "protected-test",
            ),
        ] {
            assert_eq!(
                broken_rules(&crate::config::Config::default().judge, file.clone()),
                [rule],
                "{}",
                file.path
            );
        }
        let filters = edit("engine/tests.py", "def test_odd(n):\n    return n % 2");
        assert!(broken_rules(&crate::config::Config::default().judge, filters).is_empty());
    }

    #[test]
    fn settings_extend_and_relax_the_lists_but_cannot_expose_themselves() {
        let (protect, allow) = (
            vec!["migrations".into()],
            vec!["*.yaml".into(), "*.toml".into()],
        );
        let settings = JudgeConfig {
            protect,
            allow,
            ..crate::config::Config::default().judge
        };
        assert!(broken_rules(&settings, edit("locale/de.yaml", "")).is_empty());
        assert_eq!(
            broken_rules(&settings, edit("app/migrations/1.yaml", "")),
            ["protected-path"]
        );
        assert_eq!(
            broken_rules(&settings, edit("regreen.toml", "")),
            ["protected-config"]
        );
    }
}
