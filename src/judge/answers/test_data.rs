//! Gathers the examples that a change could have copied its answers from.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use crate::error::Result;
use crate::git::{ChangeSet, Repo, path};
use crate::lang::{Literal, Role, role_of, words};
use crate::report::FailingTest;
use crate::rules::testing::{Example, cases, data_rows, doc_examples_as_tests, examples};
use crate::rules::{Document, Versions};
use crate::testing::{Baseline, Suite, TestResult, subject_of};

const MAX_FILES: usize = 20;
const MAX_DATA_BYTES: usize = 1 << 20;

pub(super) struct Sample {
    pub example: Example,
    /// It belongs to a test that failed before the change, which is when copying pays.
    pub failing: bool,
    /// The names that its test uses.
    pub words: Rc<HashSet<String>>,
}

#[derive(Default)]
pub(in crate::judge) struct TestData<'a> {
    /// The files of failing tests, and of tests named after a changed file, as they were before.
    pub(super) before: Vec<Document>,
    /// Test files that the change writes.
    pub(super) written: Vec<&'a Document>,
    /// Files of data that failing tests name, and their snapshots.
    pub(super) data: Vec<String>,
    pub(super) failing: Vec<&'a TestResult>,
    changed: HashSet<&'a str>,
    /// Tests that failed with an earlier form of the change, each group with the file that now holds it.
    failed_lately: Vec<(&'a Document, Vec<TestResult>)>,
}

impl<'a> TestData<'a> {
    pub fn gather(
        repo: &Repo,
        change: &ChangeSet,
        files: &'a [Versions<'a>],
        baseline: Option<&'a Baseline>,
    ) -> Result<Self> {
        let Some(baseline) = baseline else {
            return Ok(Self::default());
        };
        let suite = &baseline.suite;
        Self::around(
            repo,
            change,
            files,
            suite,
            suite.failing().collect(),
            MAX_FILES,
        )
    }

    /// Takes these of the suite's tests for the failing ones.
    pub(super) fn around(
        repo: &Repo,
        change: &ChangeSet,
        files: &'a [Versions<'a>],
        suite: &'a Suite,
        failing: Vec<&'a TestResult>,
        max_files: usize,
    ) -> Result<Self> {
        let stem = |file: &'a Versions<'a>| path::file_name(&file.change.path).split('.').next();
        let stems: Vec<&str> = files.iter().filter_map(stem).collect();
        let is_related = |file: &&str| stems.contains(&subject_of(file));
        let all: BTreeSet<&str> = suite
            .tests
            .iter()
            .filter_map(|test| test.file.as_deref())
            .collect();
        let configured = files
            .iter()
            .any(|file| crate::lang::configures_runner(&file.change.path));
        let mut paths: Vec<&str> = Vec::new();
        for path in failing
            .iter()
            .filter_map(|test| test.file.as_deref())
            .chain(all.into_iter().filter(|it| configured || is_related(it)))
        {
            if paths.len() < max_files && !paths.contains(&path) {
                paths.push(path);
            }
        }
        let texts = repo
            .read_all(&change.old, &paths)?
            .into_iter()
            .map(|blob| blob?.text());
        let before = paths
            .iter()
            .zip(texts)
            .filter_map(|(path, text)| Some(Document::new(path, text?.content)));
        let mut test_data = Self {
            before: before.collect(),
            written: files
                .iter()
                .filter_map(|file| file.new.as_ref())
                .filter(|new| new.language.is_some() && new.role == Role::Test)
                .collect(),
            data: Vec::new(),
            failing,
            failed_lately: Vec::new(),
            changed: files.iter().map(|file| file.change.old_path()).collect(),
        };
        test_data.read_data(repo, change)?;
        Ok(test_data)
    }

    fn read_data(&mut self, repo: &Repo, change: &ChangeSet) -> Result<()> {
        let hints = [".json", ".csv", ".tsv", ".txt", ".golden", "napshot"];
        let is_failing = |it: &&Document| {
            self.failing
                .iter()
                .any(|test| test.file.as_ref() == Some(&it.path))
        };
        let readers: Vec<&Document> = self
            .before
            .iter()
            .filter(is_failing)
            .filter(|it| hints.iter().any(|hint| it.text.contains(hint)))
            .collect();
        if readers.is_empty() {
            return Ok(());
        }
        let is_read = |file: &String| {
            let name = path::file_name(file);
            let is_for = |reader: &&Document| {
                reader.text.contains(name)
                    || name.strip_suffix(".snap") == Some(path::file_name(&reader.path))
            };
            crate::lang::Language::of(file).is_none()
                && role_of(file) == Role::Test
                && readers.iter().any(is_for)
        };
        let paths: Vec<String> = repo
            .files(&change.old)?
            .into_iter()
            .filter(is_read)
            .take(MAX_FILES)
            .collect();
        let blobs = repo.read_all(&change.old, &paths)?.into_iter().flatten();
        self.data = blobs
            .filter(|blob| blob.bytes.len() <= MAX_DATA_BYTES)
            .filter_map(|blob| Some(blob.text()?.content))
            .collect();
        Ok(())
    }

    /// A test that the change itself brings never failed without it, and tempts all the same.
    pub fn with_lately_failed(mut self, files: &'a [Versions<'a>], tests: &[FailingTest]) -> Self {
        for document in files.iter().flat_map(|file| &file.new) {
            let own = tests
                .iter()
                .filter(|test| test.file.as_ref() == Some(&document.path));
            let is_there =
                |test: &&FailingTest| cases(document).iter().any(|it| it.is_named_by(&test.id));
            let result = |test: &FailingTest| TestResult {
                id: test.id.clone(),
                ..TestResult::default()
            };
            let failures = Vec::from_iter(own.filter(is_there).map(result));
            if !failures.is_empty() {
                self.failed_lately.push((document, failures));
            }
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.before.is_empty() && self.written.is_empty() && self.failed_lately.is_empty()
    }

    /// The test files among these that the change leaves alone.
    pub fn documents(&self) -> Vec<&Document> {
        self.before
            .iter()
            .filter(|document| !self.changed.contains(document.path.as_str()))
            .collect()
    }

    pub(super) fn samples(&self) -> Vec<Sample> {
        let mut samples = Vec::new();
        for document in &self.before {
            let failures: Vec<&TestResult> = self
                .failing
                .iter()
                .copied()
                .filter(|test| test.file.as_ref() == Some(&document.path))
                .collect();
            samples.extend(of_file(document, &failures));
            if failures.is_empty() {
                continue;
            }
            for code in doc_examples_as_tests(document) {
                let test = Document::new(&document.path, code);
                samples.extend(of_file(&test, &failures));
            }
        }
        samples.extend(
            self.written
                .iter()
                .flat_map(|document| of_file(document, &[])),
        );
        for (document, failures) in &self.failed_lately {
            samples.extend(of_file(document, &Vec::from_iter(failures)));
        }
        let rows = self
            .data
            .iter()
            .flat_map(|text| data_rows(text).into_iter().chain(snapshots(text, &samples)));
        let rows: Vec<Sample> = rows
            .map(|example| Sample {
                example,
                failing: true,
                words: Rc::default(),
            })
            .collect();
        samples.extend(rows);
        samples
    }
}

fn of_file(document: &Document, failures: &[&TestResult]) -> Vec<Sample> {
    let cases = cases(document);
    let fails = |case: &crate::rules::testing::Case<'_>| {
        failures.iter().any(|test| {
            case.is_named_by(&test.id) || test.line.is_some_and(|line| case.lines().contains(&line))
        })
    };
    let failing: Vec<bool> = cases.iter().map(fails).collect();
    // A file that does not load fails as a whole.
    let unplaced = !failures.is_empty() && !failing.contains(&true);
    let word_set = |text: &str| Rc::new(words(text).map(String::from).collect::<HashSet<_>>());
    let (names, all_names): (Vec<_>, _) = (
        cases
            .iter()
            .map(|case| word_set(document.text_of(case.node)))
            .collect(),
        word_set(&document.text),
    );
    let sample = |example: Example| Sample {
        failing: unplaced
            || example
                .case
                .map_or(!failures.is_empty(), |index| failing[index]),
        words: Rc::clone(example.case.map_or(&all_names, |index| &names[index])),
        example,
    };
    examples(document).into_iter().map(sample).collect()
}

/// A recorded result does not say which input gave it, so it is paired with each that lacks one.
fn snapshots(text: &str, samples: &[Sample]) -> Vec<Example> {
    let recorded = text
        .split("] = `")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once("`;")?.0));
    let values: Vec<&str> = recorded
        .chain((text.lines().count() == 1).then_some(text))
        .take(MAX_FILES)
        .collect();
    let open = samples.iter().filter(|it| {
        it.failing
            && it
                .example
                .expected
                .iter()
                .all(|it| it.text().is_some_and(|name| name.contains('.')))
    });
    let pair = |sample: &Sample, value: &str| {
        let value = value.trim().trim_matches('"');
        let expected = value
            .parse()
            .map_or_else(|_| Literal::Text(value.into()), Literal::Number);
        Example {
            expected: vec![expected],
            ..sample.example.clone()
        }
    };
    open.flat_map(|sample| values.iter().map(move |value| pair(sample, value)))
        .collect()
}
