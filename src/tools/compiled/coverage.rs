//! Per-test coverage of compiled code: one build with probes, then one process for each test.

use std::fs;
use std::time::{Duration, Instant};

use super::shell::Shell;
use super::{Build, CompiledRunner, SEPARATOR};
use crate::error::{IoContext, Result};
use crate::sandbox::Workspace;
use crate::testing::instrument::{COVERAGE_VARIABLE, Probes};
use crate::testing::shell::quote;
use crate::testing::{Coverage, Outcome, Request, Suite};

/// After this long, the remaining passing tests go without.
const PASSING_TESTS_TIME: Duration = Duration::from_secs(10);

impl CompiledRunner {
    pub(super) fn run_with_coverage(
        &self,
        workspace: &mut Workspace,
        request: &Request,
    ) -> Result<Suite> {
        let base = workspace.shown().clone();
        let mut probes = Probes::new(workspace, &self.sources, &request.focus);
        for _ in 0..3 {
            workspace.show(
                &base
                    .clone()
                    .into_iter()
                    .chain(probes.overlay.clone())
                    .collect(),
            )?;
            let build = self.build_for(workspace, request)?;
            if build.suite.failing().next().is_none() {
                let mut suite = self.run_built(workspace, &build, request)?;
                suite.coverage = Some(self.trace(workspace, &build, &suite, &probes, request)?);
                workspace.show(&base)?;
                return Ok(suite);
            }
            if !probes.spare(build.errors.into_iter().flatten()) {
                break;
            }
        }
        workspace.show(&base)?;
        let build = self.build_for(workspace, request)?;
        self.run_built(workspace, &build, request)
    }

    fn trace(
        &self,
        workspace: &mut Workspace,
        build: &Build,
        suite: &Suite,
        probes: &Probes,
        request: &Request,
    ) -> Result<Coverage> {
        let log = workspace.exchange().join("coverage");
        let variables = format!("{COVERAGE_VARIABLE}={} RUST_BACKTRACE=0", quote(&log));
        let (mut coverage, mut shell, started) = (
            probes.coverage(),
            Shell::new(self, workspace),
            Instant::now(),
        );
        let mut passing: Vec<_> = suite.with_outcome(Outcome::Passed).collect();
        passing.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let time = request
            .budget
            .map_or(PASSING_TESTS_TIME, |budget| budget.min(PASSING_TESTS_TIME));
        for test in suite
            .failing()
            .chain(passing.into_iter().take_while(|_| started.elapsed() < time))
        {
            let Some((program, name)) = test.id.split_once(SEPARATOR) else {
                continue;
            };
            let Some(program) = build.programs.iter().find(|other| other.name == program) else {
                continue;
            };
            if program.is_slow && test.outcome == Outcome::Passed {
                continue;
            }
            // Made afresh, in case a test has left a link in its place.
            let _ = fs::remove_file(&log);
            fs::File::create_new(&log).when(|| "start a coverage log")?;
            let seconds = if test.cut_short {
                1.0
            } else {
                20.0 + 20.0 * test.seconds
            };
            shell.run(
                program,
                &[name],
                &variables,
                Duration::from_secs_f64(seconds),
            )?;
            let reached = fs::read_to_string(&log).unwrap_or_default();
            coverage.tests.insert(
                test.id.clone(),
                probes.steps(reached.lines().filter_map(|line| line.parse().ok())),
            );
        }
        Ok(coverage)
    }
}
