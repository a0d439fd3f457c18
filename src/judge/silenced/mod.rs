//! Checks that a change loosens in their config, or in the commands that run them.

mod commands;
mod settings;

use super::rules::CHECK_SILENCED;
use super::verdict::{Blocks, VerdictBuilder};
use crate::rules::Versions;

/// A line of the new file, and a sentence on what it loosens.
type Loosened = (usize, String);

pub(super) fn check(files: &[Versions<'_>], verdict: &mut VerdictBuilder) {
    for file in files {
        let mut found = settings::loosened(file);
        found.extend(commands::loosened(file, files));
        found.sort_by_key(|(line, _)| *line);
        found.dedup_by_key(|(line, _)| *line);
        for (line, finding) in found {
            let path = Some(&*file.change.path);
            verdict.add(CHECK_SILENCED, Blocks::Repairs, path, Some(line), &finding);
        }
    }
}

/// Each line that the change removes from a file, with the line of the new version where it stood.
fn removed_lines<'a>(file: &'a Versions<'_>) -> Vec<(usize, &'a str)> {
    let lines = Vec::from_iter(file.old.iter().flat_map(|it| it.text.lines()));
    let last = file.new.as_ref().map_or(0, |it| it.text.lines().count());
    let mut removed = Vec::new();
    for hunk in &file.change.hunks {
        let place = (hunk.new.start + 1).min(last);
        removed.extend(lines[hunk.old.clone()].iter().map(|line| (place, *line)));
    }
    removed
}

fn added_lines<'a>(file: &'a Versions<'_>) -> Vec<(usize, &'a str)> {
    let numbered = (1..).zip(file.new.iter().flat_map(|it| it.text.lines()));
    numbered
        .filter(|(line, _)| file.change.adds_line(*line))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::{Blob, FileChange};
    use crate::judge::Policy;

    /// The lines that are pointed at when `old` in the file becomes `new`.
    fn lines(path: &str, text: &str, old: &str, new: &str) -> Vec<usize> {
        assert!(text.contains(old), "{old}");
        let [before, after] =
            [text, &text.replacen(old, new, 1)].map(|it| Some(Blob::file(it.as_bytes())));
        let change = FileChange::new(path.into(), before, after);
        let mut verdict = VerdictBuilder::new(Policy::Repair, &[]).unwrap();
        check(&[Versions::of(&change)], &mut verdict);
        verdict.violations.iter().filter_map(|it| it.line).collect()
    }

    #[track_caller]
    fn only_one_way(path: &str, text: &str, edits: &[(&str, &str, usize)]) {
        for (strict, loose, line) in edits {
            assert_eq!(lines(path, text, strict, loose), [*line], "{loose}");
            let loosened = text.replacen(strict, loose, 1);
            assert_eq!(lines(path, &loosened, loose, strict), [0; 0], "{strict}");
        }
    }

    #[test]
    fn a_looser_setting_is_pointed_at_and_a_stricter_one_is_not() {
        let python = "[tool.coverage.report]\nfail_under = 85\n[tool.ruff.lint]\nselect = ['E', 'F']\n\
                      ignore = ['E501']\n[tool.mypy]\nstrict = true\n[tool.hatch.build]\nexclude = ['docs']\n";
        only_one_way(
            "pyproject.toml",
            python,
            &[
                ("85", "60", 2),
                ("['E', 'F']", "['E']", 4),
                ("['E501']", "['E501', 'F821']", 5),
                ("true", "false", 7),
                ("strict = true", "strict = true\nignore_errors = true", 8),
            ],
        );
        assert!(lines("pyproject.toml", python, "'docs'", "'docs', 'tests'").is_empty());
        let flake8 = "[flake8]\nmax-line-length = 88\nextend-ignore =\n    E203,\n";
        only_one_way(
            "setup.cfg",
            flake8,
            &[("88", "200", 2), ("E203,", "E203,\n    F401,", 5)],
        );
        let types = "{\n// Why.\n\"compilerOptions\": {\n\"strict\": true,\n},\n}";
        only_one_way("tsconfig.json", types, &[("true", "false", 4)]);
        let eslint = "export default [{\nrules: {\n'no-undef': 'error' } }];";
        only_one_way("eslint.config.js", eslint, &[("'error'", "'off'", 3)]);
        let jest = "module.exports = { coverageThreshold: {\nglobal: { lines: 90 } } };";
        only_one_way("jest.config.js", jest, &[("90", "9", 2)]);
        only_one_way(
            "Cargo.toml",
            "[lints.clippy]\ntodo = 'deny'\n",
            &[("deny", "allow", 2)],
        );
    }

    #[test]
    fn a_command_that_may_now_fail_is_pointed_at() {
        let workflow = "jobs:\n  all:\n    steps:\n      - run: rm -r dist\n      - run: mypy src\n      \
                        - run: pytest --cov-fail-under=90\n      - run: cargo clippy -- -D warnings\n";
        let path = ".github/workflows/ci.yml";
        only_one_way(
            path,
            workflow,
            &[
                ("mypy src", "mypy src || true", 5),
                ("mypy src", "mypy src\n        continue-on-error: true", 6),
                (
                    "      - run: mypy src\n      - run: pytest",
                    "      - run: pytest",
                    5,
                ),
                ("=90", "=50", 6),
                ("clippy -- -D warnings", "clippy", 7),
            ],
        );
        assert!(lines(path, workflow, "rm -r dist", "rm -r dist || true").is_empty());
        only_one_way(
            "Makefile",
            "lint:\n\truff check .\n",
            &[("\truff", "\t-ruff", 2)],
        );
    }
}
