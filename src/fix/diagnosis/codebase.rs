//! The source files that a fault could be in, parsed, and the code of the failing tests.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::edits::words;
use crate::error::Result;
use crate::fix::RepairCase;
use crate::git::path;
use crate::lang::{Language, Role, Source, line_of, role_of};
use crate::rules::Document;
use crate::rules::testing::embedded_tests;
use crate::testing::{Coverage, Subject, TestResult};

const MAX_FILES: usize = 200;
/// A larger file is not searched: it is generated, and parsing it would take more memory than all the rest.
const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_TOTAL_BYTES: usize = 3 << 20;
/// How many lines up to the failing one count as the test's code.
const TEST_LINES: usize = 8;

pub(in crate::fix) struct SourceFile {
    pub subject: Arc<Subject>,
    pub source: Source,
    /// The lines of the tests that stand inside it.
    pub test_lines: Vec<RangeInclusive<usize>>,
}

#[derive(Default)]
pub(in crate::fix) struct Codebase {
    pub files: Vec<SourceFile>,
    test_code: HashMap<String, String>,
}

impl Codebase {
    /// Files that the failing tests ran, that their traces name or that the change touched. Without
    /// coverage, the project's other files too, those beside the tests first.
    pub(super) fn gather(
        case: &RepairCase,
        project: &str,
        targets: &[Arc<TestResult>],
        coverage: &Coverage,
    ) -> Result<Self> {
        let (branch, language) = (&case.history.branch, case.bed.runner.language());
        let mut codebase = Self::default();
        for test in targets.iter().take(50) {
            codebase
                .test_code
                .insert(test.id.clone(), code_of(case, test)?.unwrap_or_default());
        }
        let ran = coverage.places(
            targets
                .iter()
                .filter_map(|test| coverage.tests.get(&test.id))
                .flatten(),
        );
        let traced = targets
            .iter()
            .flat_map(|test| &test.frames)
            .chain(&ran)
            .map(|place| place.file.clone());
        let changed = branch
            .iter()
            .flat_map(|branch| &branch.files)
            .map(|file| file.path.clone());
        let mut paths: Vec<String> = traced.chain(changed.filter(|_| ran.is_empty())).collect();
        let are_placed = targets.iter().all(|it| it.is_problem());
        if ran.is_empty() && coverage.loading.is_empty() && !are_placed {
            let mut others = case.repo.files(&case.snapshot())?;
            others.retain(|file| path::is_under(file, project));
            others.sort_by_cached_key(|file| {
                std::cmp::Reverse(targets.first().map(|test| kinship(file, test)))
            });
            paths.extend(others);
        }
        let is_same_language =
            |found: Language| language.is_none_or(|own| own.family() == found.family());
        paths.retain(|file| Language::of(file).is_some_and(is_same_language));
        codebase.add(case, paths, |_| true)?;

        // Constants and tables are only run at import, wherever they are used.
        let mut used: HashSet<&str> = codebase
            .test_code
            .values()
            .flat_map(|code| words(code))
            .collect();
        for file in &codebase.files {
            let lines: BTreeSet<usize> = ran
                .iter()
                .filter(|at| at.file == file.subject.path)
                .map(|at| at.line)
                .collect();
            used.extend(
                file.source
                    .text
                    .lines()
                    .zip(1..)
                    .filter(|(_, at)| lines.contains(at))
                    .flat_map(|(line, _)| words(line)),
            );
        }
        let used: HashSet<String> = used.into_iter().map(Into::into).collect();
        let defines = |line: &str| {
            let name = line
                .strip_prefix("    ")
                .filter(|rest| rest.starts_with(char::is_uppercase))
                .unwrap_or(line);
            name.split_once(['=', ':'])
                .is_some_and(|(name, _)| used.contains(name.trim_end()))
        };
        let loaded = coverage
            .places(&coverage.loading)
            .into_iter()
            .map(|place| place.file)
            .collect();
        codebase.add(case, loaded, |text| text.lines().any(defines))?;
        Ok(codebase)
    }

    fn add(
        &mut self,
        case: &RepairCase,
        paths: Vec<String>,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let mut seen: HashSet<String> = self
            .files
            .iter()
            .map(|file| file.subject.path.clone())
            .collect();
        let snapshot = case.snapshot();
        let mut total: usize = self.files.iter().map(|file| file.source.text.len()).sum();
        for path in paths
            .into_iter()
            .filter(|path| seen.insert(path.clone()) && role_of(path) == Role::Source)
        {
            if self.files.len() >= MAX_FILES || total > MAX_TOTAL_BYTES {
                break;
            }
            // A runner's report is the tests' word, so its paths are confined like any other input.
            let Some(language) =
                Language::of(&path).filter(|_| path::normalize(&path).as_ref() == Some(&path))
            else {
                continue;
            };
            let Some(blob) = case.repo.read(&snapshot, &path)? else {
                continue;
            };
            if blob.bytes.len() > MAX_FILE_BYTES {
                case.events.warn(format!(
                    "{path} is over 1 MiB, so no line of it is suspected or searched"
                ));
            } else if let Some(text) = blob.text().filter(|text| wanted(&text.content)) {
                total += text.content.len();
                let source = Source::parse(language, text.content.clone());
                let test_lines = if language.spec().tests.product_may_look_like_tests() {
                    Vec::new()
                } else {
                    test_lines(&path, &text.content)
                };
                self.files.push(SourceFile {
                    subject: Arc::new(Subject { path, blob, text }),
                    source,
                    test_lines,
                });
            }
        }
        Ok(())
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.files.iter().position(|file| file.subject.path == path)
    }

    /// The lines of the test that lead up to its failure.
    pub fn test_code(&self, test: &TestResult) -> &str {
        self.test_code.get(&test.id).map_or("", String::as_str)
    }
}

fn test_lines(path: &str, text: &str) -> Vec<RangeInclusive<usize>> {
    let document = Document::new(path, text);
    embedded_tests(&document)
        .into_iter()
        .map(|test| line_of(test)..=test.end_position().row + 1)
        .collect()
}

fn code_of(case: &RepairCase, test: &TestResult) -> Result<Option<String>> {
    let (Some(file), Some(line)) = (test.file.as_deref().and_then(path::normalize), test.line)
    else {
        return Ok(None);
    };
    let Some(text) = case
        .repo
        .read(&case.snapshot(), &file)?
        .and_then(|blob| blob.text())
    else {
        return Ok(None);
    };
    let before: Vec<&str> = text
        .content
        .lines()
        .take(line)
        .skip(line.saturating_sub(TEST_LINES))
        .collect();
    let start = before
        .iter()
        .rposition(|line| line.trim_start().starts_with("def "))
        .unwrap_or(0);
    Ok(Some(
        before[start..]
            .iter()
            .rev()
            .copied()
            .collect::<Vec<_>>()
            .join("\n"),
    ))
}

/// Whether the test is named after the file, and how much of their paths they share.
fn kinship(file: &str, test: &TestResult) -> (bool, usize) {
    let stem = words(path::file_name(file)).next().unwrap_or_default();
    let own = test.file.as_deref().unwrap_or(&test.id);
    (
        test.id.contains(stem) || own.contains(stem),
        file.split('/')
            .zip(own.split('/'))
            .take_while(|(a, b)| a == b)
            .count(),
    )
}
