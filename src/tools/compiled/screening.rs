//! Tries each arm of a switched build, in a process of its own.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::shell::Shell;
use super::{Build, CompiledRunner, SEPARATOR, by_program};
use crate::error::Result;
use crate::sandbox::Workspace;
use crate::testing::instrument::ARM_VARIABLE;
use crate::testing::switching::{ArmResult, Switchable, Trial, Tried};
use crate::testing::{DecidingTests, TestResult};

/// The name of the program that holds a Rust project's doctests ends like this.
pub(crate) const DOCTESTS: &str = "doctests";

/// What a candidate's tests get on top of several times what they took on the original code.
const SLACK: Duration = Duration::from_millis(150);

fn is_quick(test: &TestResult) -> bool {
    test.id
        .split_once(SEPARATOR)
        .is_some_and(|(program, _)| !program.ends_with(DOCTESTS))
}

/// Some tests, and how long a candidate may take over them.
struct Round {
    ids: Vec<String>,
    limit: Duration,
}

struct ArmRunner<'a> {
    shell: Shell<'a>,
    build: &'a Build,
    /// The tests of the last round that gave no result.
    unheard: Vec<String>,
}

impl ArmRunner<'_> {
    /// The tests that pass on this arm, and how long the slowest program took.
    fn run(&mut self, arm: usize, round: &Round) -> Result<(HashSet<String>, Duration)> {
        let (mut passed, mut took) = (HashSet::new(), Duration::ZERO);
        self.unheard.clear();
        for (name, tests) in by_program(&round.ids).unwrap_or_default() {
            let Some(program) = self
                .build
                .programs
                .iter()
                .find(|program| program.name == name)
            else {
                continue;
            };
            let variables = format!("{ARM_VARIABLE}={arm} RUST_BACKTRACE=0");
            let tally = self.shell.run(program, &tests, &variables, round.limit)?;
            passed.extend(
                tests
                    .iter()
                    .filter(|test| tally.passed(test))
                    .map(|test| program.id_of(test)),
            );
            self.unheard.extend(
                tests
                    .iter()
                    .filter(|test| tally.get(test).is_none())
                    .map(|test| program.id_of(test)),
            );
            took = took.max(self.shell.last_took);
        }
        Ok((passed, took))
    }

    /// Times these tests on the original code, and says which of them pass there.
    fn control(&mut self, tests: &[Arc<TestResult>]) -> Result<(Round, HashSet<String>)> {
        let quick = || tests.iter().filter(|test| is_quick(test));
        let ending = quick().filter(|test| !test.cut_short);
        let expected = Duration::from_secs_f64(ending.clone().map(|test| test.seconds).sum());
        let round = Round {
            ids: ending.map(|test| test.id.clone()).collect(),
            limit: Duration::from_secs(10) + 10 * expected,
        };
        let (passed, took) = self.run(0, &round)?;
        Ok((
            Round {
                ids: quick().map(|test| test.id.clone()).collect(),
                limit: SLACK + 5 * took,
            },
            passed,
        ))
    }

    fn try_one(
        &mut self,
        arm: usize,
        deciding: &DecidingTests,
        first_tried: &Round,
        passing: &mut Option<Round>,
    ) -> Result<ArmResult> {
        let mut passed = self.run(arm, first_tried)?.0;
        if passed.is_empty() {
            return Ok(ArmResult::Ran {
                mends: Vec::new(),
                breaks: false,
            });
        }
        let rest = || deciding.failing.iter().filter(|test| is_quick(test));
        let allowance = |test: &Arc<TestResult>| {
            Duration::from_secs_f64(if test.cut_short {
                0.0
            } else {
                5.0 * test.seconds
            })
        };
        let (hanging, ending): (Vec<_>, Vec<_>) = rest()
            .filter(|test| !passed.contains(&test.id))
            .partition(|test| test.cut_short);
        let limit = first_tried.limit + ending.iter().copied().map(allowance).sum();
        let (also, took) = self.run(
            arm,
            &Round {
                ids: ending.iter().map(|test| test.id.clone()).collect(),
                limit,
            },
        )?;
        if took >= limit {
            // It makes a test hang that used to end.
            return Ok(ArmResult::Ran {
                mends: Vec::new(),
                breaks: true,
            });
        }
        passed.extend(also);
        // A test that panics may take those after it along, so each of them gets a run of its own.
        let unheard = std::mem::take(&mut self.unheard);
        for test in ending
            .into_iter()
            .filter(|test| unheard.contains(&test.id))
            .chain(hanging)
        {
            let limit = first_tried.limit + allowance(test);
            passed.extend(
                self.run(
                    arm,
                    &Round {
                        ids: vec![test.id.clone()],
                        limit,
                    },
                )?
                .0,
            );
        }
        if passing.is_none() {
            let (round, passed) = self.control(&deciding.passing)?;
            *passing = Some(Round {
                ids: passed.into_iter().collect(),
                limit: round.limit + 3 * SLACK,
            });
        }
        let passing = passing.as_ref().expect("it was just set");
        let breaks = self.run(arm, passing)?.0.len() < passing.ids.len();
        // Doctests are left to the run from files.
        let mended = |index: &usize| {
            passed.contains(&deciding.failing[*index].id) || !is_quick(&deciding.failing[*index])
        };
        Ok(ArmResult::Ran {
            mends: (0..deciding.failing.len()).filter(mended).collect(),
            breaks,
        })
    }
}

impl Switchable for CompiledRunner {
    fn batch_size(&self) -> usize {
        600
    }

    fn can_switch(&self, deciding: &DecidingTests) -> bool {
        deciding.failing[..deciding.first_tried]
            .iter()
            .any(|test| is_quick(test))
            && !deciding.failing.iter().any(|test| !test.is_test())
    }

    fn try_arms(
        &self,
        workspace: &mut Workspace,
        trials: &[Trial],
        deadline: Instant,
    ) -> Result<Tried> {
        let deciding_sets: HashMap<usize, &DecidingTests> = trials
            .iter()
            .map(|trial| (trial.deciding.id, &*trial.deciding))
            .collect();
        let tests = deciding_sets
            .values()
            .flat_map(|deciding| deciding.failing.iter().chain(&deciding.passing));
        let programs = by_program(tests.filter(|test| is_quick(test)).map(|test| &test.id))
            .unwrap_or_default();
        let build = self.toolchain.build(
            workspace,
            Some(&programs.into_keys().collect::<Vec<_>>()),
            true,
        )?;
        if !build.suite.complete || build.suite.failing().next().is_some() {
            return Ok(Tried::Unbuildable(build.errors));
        }
        let mut runner = ArmRunner {
            shell: Shell::new(self, workspace),
            build: &build,
            unheard: Vec::new(),
        };
        let (mut rounds, mut verdicts) = (HashMap::new(), HashMap::new());
        for Trial {
            number, deciding, ..
        } in trials.iter().take_while(|_| Instant::now() < deadline)
        {
            if let Entry::Vacant(round) = rounds.entry(deciding.id) {
                let (first_tried, passed) =
                    runner.control(&deciding.failing[..deciding.first_tried])?;
                round.insert(passed.is_empty().then_some((first_tried, None)));
            }
            let verdict = match rounds.get_mut(&deciding.id) {
                Some(Some((first_tried, passing))) => {
                    runner.try_one(*number, deciding, first_tried, passing)?
                }
                _ => ArmResult::Declined,
            };
            verdicts.insert(*number, verdict);
        }
        Ok(Tried::Results(verdicts))
    }
}
