//! Which tests reach each statement, and which way they leave it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::Codebase;
use crate::edits::Site;
use crate::error::Result;
use crate::testing::{Baseline, Coverage, Edge, Request, Suite, TestResult, Worker};

/// Failing tests beyond this many add little but time.
const MAX_TRACED_FAILURES: usize = 60;
/// Passing tests are traced, those nearest the failures first, for about this long.
const PASSING_TIME: Duration = Duration::from_secs(3);
const MAX_TRACED_PASSES: usize = 3000;
/// The first failing test is traced a second time, after this many passing ones.
const WARMING_TESTS: usize = 3;
/// A test that hangs has shown its loop by then.
const HANG_TIME: Duration = Duration::from_millis(500);

/// Traces the failing tests, then the passing ones inside the functions that those reached.
pub(super) fn measure(
    baseline: &Baseline,
    targets: &[&TestResult],
    worker: &mut dyn Worker,
    from_files: impl Fn(&Request) -> Result<Suite>,
) -> Result<Coverage> {
    let mut coverage = Coverage::default();
    let stride = targets.len().div_ceil(MAX_TRACED_FAILURES).max(1);
    let sample = || targets.iter().step_by(stride).copied();
    let traced = |tests: Vec<&TestResult>| Request {
        coverage: true,
        ..baseline.request_for(tests)
    };
    let (unloadable, loadable): (Vec<_>, Vec<_>) = sample()
        .filter(|test| !test.is_problem())
        .partition(|test| !test.is_test());
    let (hanging, ending): (Vec<_>, Vec<_>) = loadable.into_iter().partition(|test| test.cut_short);
    if !unloadable.is_empty() {
        coverage.merge(
            from_files(&traced(unloadable))?
                .coverage
                .unwrap_or_default(),
        );
    }
    let first = ending.first().copied().filter(|test| is_quick(test));
    if !ending.is_empty() {
        let request = Request {
            patience: Some(5 * baseline.patience()),
            ..traced(ending)
        };
        coverage.merge(worker.run(&request)?.coverage.unwrap_or_default());
    }
    // One at a time, since each may take its run down.
    for test in hanging.into_iter().take(5) {
        let request = Request {
            patience: Some(HANG_TIME),
            ..traced(vec![test])
        };
        coverage.merge(worker.run(&request)?.coverage.unwrap_or_default());
    }
    let focus = coverage.places(
        targets
            .iter()
            .filter_map(|test| coverage.tests.get(&test.id))
            .flatten(),
    );
    let shared_start =
        |a: &str, b: &str| a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let mut passing: Vec<&TestResult> = baseline.passing().filter(|test| is_quick(test)).collect();
    passing.sort_by_cached_key(|test| {
        std::cmp::Reverse(
            sample()
                .map(|target| shared_start(&target.id, &test.id))
                .max(),
        )
    });
    passing.truncate(MAX_TRACED_PASSES);
    if !focus.is_empty() && !passing.is_empty() {
        first
            .into_iter()
            .for_each(|test| passing.insert(passing.len().min(WARMING_TESTS), test));
        let in_a_new_process =
            first.and_then(|test| Some((&test.id, coverage.tests.remove(&test.id)?)));
        let request = Request {
            focus,
            budget: Some(PASSING_TIME),
            ..traced(passing)
        };
        coverage.merge(worker.run(&request)?.coverage.unwrap_or_default());
        in_a_new_process
            .into_iter()
            .for_each(|(id, edges)| share_set_up(&mut coverage, id, edges));
    }
    Ok(coverage)
}

fn is_quick(test: &TestResult) -> bool {
    test.seconds < PASSING_TIME.as_secs_f64() / 10.0
}

/// What a test runs in a new process, and no longer after other tests, fills a cache or builds a singleton.
/// Every test depends on that, though only the first is seen to run it.
fn share_set_up(coverage: &mut Coverage, id: &str, in_a_new_process: Vec<Edge>) {
    if let Some(later) = coverage.tests.remove(id) {
        let later: HashSet<Edge> = later.into_iter().collect();
        let set_up: Vec<Edge> = in_a_new_process
            .iter()
            .copied()
            .filter(|edge| !later.contains(edge))
            .collect();
        coverage
            .tests
            .values_mut()
            .for_each(|edges| drop(edges.splice(..0, set_up.iter().copied())));
    }
    coverage.tests.insert(id.into(), in_a_new_process);
}

/// A file's index in the codebase, and a site's index in that file.
pub(super) type SiteId = (usize, usize);

/// Tests are indices into the diagnosis's list.
#[derive(Default)]
pub(super) struct Visits {
    pub tests: BTreeSet<usize>,
    /// For each line that control went on to, the tests that went that way.
    pub exits: BTreeMap<u32, BTreeSet<usize>>,
    /// For each failing test, how late it last came here: 1 for its last step.
    pub lateness: HashMap<usize, f32>,
    /// The site's own lines that a failing test ran.
    pub lines: BTreeSet<usize>,
}

#[derive(Default)]
pub(super) struct Spectrum {
    pub sites: HashMap<SiteId, Visits>,
    pub loading: BTreeSet<SiteId>,
    /// Tests that have coverage. Nothing is known of the others.
    pub traced: BTreeSet<usize>,
}

impl Spectrum {
    pub fn new(coverage: &Coverage, tests: &[Arc<TestResult>], codebase: &Codebase) -> Self {
        let mut at_line: HashMap<(u32, u32), Vec<SiteId>> = HashMap::new();
        for (covered, path) in coverage.files.iter().enumerate() {
            let Some(file) = codebase.index_of(path) else {
                continue;
            };
            for (index, site) in Site::all(&codebase.files[file].source).iter().enumerate() {
                for line in site.lines.clone() {
                    at_line
                        .entry((covered as u32, line as u32))
                        .or_default()
                        .push((file, index));
                }
            }
        }
        let sites_at = |edge: &Edge, line: u32| {
            at_line
                .get(&(edge.file, line))
                .into_iter()
                .flatten()
                .copied()
        };
        let loading = coverage
            .loading
            .iter()
            .flat_map(|edge| sites_at(edge, edge.to))
            .collect();
        let mut spectrum = Self {
            loading,
            ..Self::default()
        };
        for (index, test) in tests.iter().enumerate() {
            let Some(edges) = coverage.tests.get(&test.id) else {
                continue;
            };
            let is_failing = test.outcome == crate::testing::Outcome::Failed;
            spectrum.traced.insert(index);
            for (position, edge) in edges.iter().enumerate() {
                for site in sites_at(edge, edge.to) {
                    let visits = spectrum.sites.entry(site).or_default();
                    visits.tests.insert(index);
                    if is_failing {
                        visits
                            .lateness
                            .insert(index, (position + 1) as f32 / edges.len() as f32);
                        visits.lines.insert(edge.to as usize);
                    }
                }
                for site in sites_at(edge, edge.from) {
                    spectrum
                        .sites
                        .entry(site)
                        .or_default()
                        .exits
                        .entry(edge.to)
                        .or_default()
                        .insert(index);
                }
            }
        }
        spectrum
    }
}
