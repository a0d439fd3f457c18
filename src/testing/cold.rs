//! The worker for any runner: it writes each candidate to a file and starts a fresh process.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{
    DecidingTests, Group, Request, Runner, Screening, Suite, Survivor, TestResult, Worker,
};
use crate::error::Result;
use crate::git::Overlay;
use crate::sandbox::Workspace;

pub(super) struct ColdWorker {
    pub runner: Arc<dyn Runner>,
    pub workspace: Workspace,
    /// The code that candidates are edits of.
    pub overlay: Overlay,
    /// Failures that only show after other tests need the whole suite run for each candidate.
    pub whole_suite: bool,
}

impl ColdWorker {
    fn run_with(&mut self, overlay: &Overlay, tests: &[Arc<TestResult>]) -> Result<Suite> {
        let slowest = tests
            .iter()
            .filter(|test| !test.cut_short)
            .map(|test| test.seconds)
            .fold(0.0, f64::max);
        let mut request = Request::only(tests.iter().map(|test| &test.id));
        if self.whole_suite {
            request.tests = None;
        } else {
            request.patience = Some(Duration::from_secs_f64(2.0 + 5.0 * slowest));
        }
        self.workspace.show(overlay)?;
        self.runner.run(&mut self.workspace, &request)
    }

    /// The failing tests that the candidate mends, and whether it breaks a passing one.
    fn try_one(
        &mut self,
        overlay: &Overlay,
        deciding: &DecidingTests,
    ) -> Result<(Vec<usize>, bool)> {
        let mended = |suite: &Suite| -> Vec<usize> {
            let passes = |index: &usize| !suite.mended([&*deciding.failing[*index]]).is_empty();
            (0..deciding.failing.len()).filter(passes).collect()
        };
        let mut suite = self.run_with(overlay, &deciding.failing[..deciding.first_tried])?;
        if mended(&suite).is_empty() {
            return Ok((Vec::new(), false));
        }
        if !self.whole_suite {
            suite = self.run_with(
                overlay,
                &[&deciding.failing[..], &deciding.passing[..]].concat(),
            )?;
        }
        let breaks = suite
            .mended(deciding.passing.iter().map(|test| &**test))
            .len()
            < deciding.passing.len();
        Ok((mended(&suite), breaks))
    }
}

impl Worker for ColdWorker {
    fn run(&mut self, request: &Request) -> Result<Suite> {
        self.workspace.show(&self.overlay)?;
        self.runner.run(&mut self.workspace, request)
    }

    fn batch_size(&self) -> usize {
        1
    }

    fn screen(&mut self, batch: &[Group], deadline: Instant) -> Result<Screening> {
        let mut screening = Screening::default();
        for (group_index, group) in batch.iter().enumerate() {
            for (splice_index, splice) in group
                .splices
                .iter()
                .enumerate()
                .take_while(|_| Instant::now() < deadline)
            {
                let Some(blob) = group.subject.spliced(&[splice]) else {
                    continue;
                };
                let mut overlay = self.overlay.clone();
                overlay.insert(group.subject.path.clone(), Some(blob));
                let (mends, breaks) = self.try_one(&overlay, &group.deciding)?;
                screening.tried += 1;
                if !mends.is_empty() {
                    let found = if breaks {
                        &mut screening.near_misses
                    } else {
                        &mut screening.survivors
                    };
                    found.push(Survivor {
                        group: group_index,
                        splice: splice_index,
                        mends,
                    });
                }
            }
        }
        Ok(screening)
    }
}
