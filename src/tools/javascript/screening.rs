//! Tries all arms of a batch in one warm process of the framework: on the first tests, then the survivors on the rest.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Map, Value, json};

use super::JavaScriptRunner;
use super::session::Event;
use crate::error::Result;
use crate::sandbox::{Finished, Limit, Workspace};
use crate::testing::listening::{Hooks, LOADING, Orders};
use crate::testing::switching::{ArmResult, Switchable, Trial, Tried};
use crate::testing::{DecidingTests, Outcome, Request, TestResult, stack};

/// How often the process is started again after an arm has taken it down.
const MAX_RESTARTS: usize = 8;

/// Each test, with the trials to run it on.
type Schedule<'a> = BTreeMap<&'a str, (&'a TestResult, Vec<&'a Trial>)>;

#[derive(Default)]
struct Findings {
    /// By test and arm. `None` if the test never gets to the arm.
    passed: HashMap<(String, usize), Option<bool>>,
    /// Tests that behave otherwise on the original code here than they did from files.
    unfaithful: HashSet<String>,
    /// Failures, by test and arm, that may be due to the switch.
    doubtful: HashSet<(String, usize)>,
    /// What was said of files that did not load.
    complaints: Vec<String>,
}

impl Findings {
    fn of(&self, test: &TestResult, trial: &Trial) -> Option<bool> {
        self.passed
            .get(&(test.id.clone(), trial.number))
            .copied()?
            .filter(|_| !self.unfaithful.contains(&test.id))
    }

    fn has_tried(&self, test: &TestResult, trial: &Trial) -> bool {
        self.unfaithful.contains(&test.id)
            || self.passed.contains_key(&(test.id.clone(), trial.number))
    }
}

fn first_tried(deciding: &DecidingTests) -> impl Iterator<Item = &TestResult> {
    deciding.failing[..deciding.first_tried]
        .iter()
        .map(|test| &**test)
}

fn schedule<'a, T>(
    trials: impl Iterator<Item = &'a Trial>,
    tests: impl Fn(&'a DecidingTests) -> T,
) -> Schedule<'a>
where
    T: Iterator<Item = &'a TestResult>,
{
    let mut schedule = Schedule::new();
    for trial in trials {
        tests(&trial.deciding).for_each(|test| {
            schedule
                .entry(&test.id)
                .or_insert((test, Vec::new()))
                .1
                .push(trial)
        });
    }
    schedule
}

/// Our own calling of a test's hooks and body can go wrong, and then shows as one of these.
fn is_faithful(test: &TestResult, passed: bool, message: &str) -> bool {
    let is_ours = |kind: &&str| {
        message.starts_with(kind)
            && !test.message.contains(
                message
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim_start_matches(kind),
            )
    };
    passed == (test.outcome == Outcome::Passed)
        && !["TypeError: ", "ReferenceError: "].iter().any(is_ours)
}

impl JavaScriptRunner {
    /// Runs the step once. `watch` gets each event, and `None` while there is none.
    fn try_trials(
        &self,
        workspace: &mut Workspace,
        trials: Map<String, Value>,
        deadline: u64,
        mut watch: impl FnMut(Option<Event>) -> Option<Limit>,
    ) -> Result<Finished> {
        let request = Request::only(trials.keys());
        let mut orders = Orders::new(&self.command, workspace, &request);
        (orders.trials, orders.deadline) = (Some(trials.into()), Some(deadline));
        let mut hooks = Hooks::install(&self.command, workspace, &orders)?;
        let invocation = self
            .command
            .invocation(workspace, &hooks.before(&self.command.line(workspace)?));
        let mut poll = || {
            hooks.read_news(|_, line, is_whole| {
                if is_whole && let Ok(event) = serde_json::from_str(line) {
                    watch(Some(event));
                }
            });
            watch(None)
        };
        let finished = workspace.follow(&invocation, |_| poll())?;
        poll();
        Ok(finished)
    }

    fn work_through(
        &self,
        workspace: &mut Workspace,
        schedule: &Schedule,
        deadline: Instant,
        findings: &mut Findings,
    ) -> Result<()> {
        for _ in 0..=MAX_RESTARTS {
            let orders = |(id, (test, trials)): (&&str, &(&TestResult, Vec<&Trial>))| {
                let open = trials
                    .iter()
                    .filter(|trial| !findings.has_tried(test, trial));
                let arms: Vec<_> = open.map(|trial| [trial.number, trial.unit]).collect();
                let patience = if test.cut_short {
                    300.0
                } else {
                    5000.0 + 10_000.0 * test.seconds
                };
                let guards = test.outcome == Outcome::Passed;
                (!arms.is_empty()).then(|| (id.to_string(), json!({ "arms": arms, "patience": patience, "hangs": test.cut_short, "guards": guards })))
            };
            let trials: Map<String, Value> = schedule.iter().filter_map(orders).collect();
            let left = deadline.saturating_duration_since(Instant::now());
            if trials.is_empty() || left.is_zero() {
                break;
            }
            let stop_at = (SystemTime::now() + left)
                .duration_since(UNIX_EPOCH)
                .unwrap_or_default()
                .as_millis() as u64;
            let (mut trying, mut due) = (None, Instant::now() + LOADING);
            self.try_trials(workspace, trials, stop_at, |event| {
                let Some(event) = event else {
                    let is_overdue = Instant::now() > due.min(deadline + Duration::from_secs(1));
                    return is_overdue.then_some(Limit::Time(left));
                };
                if matches!(event, Event::Control { .. } | Event::Tried { .. }) {
                    (trying, due) = (None, Instant::now() + LOADING);
                }
                match event {
                    Event::Trying { id, arm, limit } => {
                        due = Instant::now()
                            + Duration::from_secs_f64((1.0 + limit / 500.0).clamp(0.0, 600.0));
                        trying = Some((id, arm));
                    }
                    Event::Control {
                        id,
                        passed,
                        message,
                    } => {
                        let faithful = schedule
                            .get(&*id)
                            .is_some_and(|(test, _)| is_faithful(test, passed, &message));
                        findings.unfaithful.extend((!faithful).then_some(id));
                    }
                    Event::Tried {
                        id,
                        arm,
                        passed,
                        doubtful,
                    } => {
                        findings
                            .doubtful
                            .extend(doubtful.then(|| (id.clone(), arm)));
                        findings.passed.insert((id, arm), passed);
                    }
                    Event::Broken { message, .. } => findings.complaints.push(message),
                    _ => {}
                }
                None
            })
            .map(|finished| findings.complaints.push(finished.output))?;
            match trying.filter(|_| Instant::now() < deadline) {
                Some((id, 0)) => drop(findings.unfaithful.insert(id)),
                Some(culprit) => drop(findings.passed.insert(culprit, Some(false))),
                None => break,
            }
        }
        Ok(())
    }
}

impl Switchable for JavaScriptRunner {
    fn batch_size(&self) -> usize {
        800
    }

    fn can_switch(&self, deciding: &DecidingTests) -> bool {
        !first_tried(deciding).any(|test| !test.is_test())
    }

    fn try_arms(
        &self,
        workspace: &mut Workspace,
        trials: &[Trial],
        deadline: Instant,
    ) -> Result<Tried> {
        let mut findings = Findings::default();
        match self.command.prepare(workspace)? {
            Some(failed) => findings.complaints.push(failed.output),
            None => self.work_through(
                workspace,
                &schedule(trials.iter(), first_tried),
                deadline,
                &mut findings,
            )?,
        }
        if findings.passed.is_empty() && findings.unfaithful.is_empty() && Instant::now() < deadline
        {
            let lines = findings
                .complaints
                .iter()
                .flat_map(|text| text.lines())
                .map(with_babels_place);
            let errors =
                lines.map(|line| stack::places(workspace, &[&self.command.step.folder], &line));
            return Ok(Tried::Unbuildable(
                errors.filter(|places| !places.is_empty()).collect(),
            ));
        }
        let mends_a_first_test = |trial: &&Trial| {
            first_tried(&trial.deciding).any(|test| findings.of(test, trial) == Some(true))
        };
        let survivors: Vec<&Trial> = trials.iter().filter(mends_a_first_test).collect();
        let rest = schedule(survivors.into_iter(), |deciding| {
            deciding
                .failing
                .iter()
                .chain(&deciding.passing)
                .map(|test| &**test)
        });
        // Survivors are worth some overtime.
        self.work_through(
            workspace,
            &rest,
            deadline.max(Instant::now() + Duration::from_secs(10)),
            &mut findings,
        )?;

        let verdict = |trial: &Trial| {
            let DecidingTests {
                failing, passing, ..
            } = &*trial.deciding;
            if !first_tried(&trial.deciding).any(|test| findings.of(test, trial).is_some()) {
                let was_cut_off = Instant::now() >= deadline
                    && !first_tried(&trial.deciding).any(|test| findings.has_tried(test, trial));
                return (!was_cut_off).then_some((trial.number, ArmResult::Declined));
            }
            let broken = passing
                .iter()
                .filter(|test| findings.of(test, trial) == Some(false));
            let (doubtful, sure): (Vec<_>, Vec<_>) = broken
                .partition(|test| findings.doubtful.contains(&(test.id.clone(), trial.number)));
            if sure.is_empty() && !doubtful.is_empty() {
                return Some((trial.number, ArmResult::Unconfirmed));
            }
            let mends = (0..failing.len())
                .filter(|&index| findings.of(&failing[index], trial) == Some(true))
                .collect();
            let breaks = !sure.is_empty();
            Some((trial.number, ArmResult::Ran { mends, breaks }))
        };
        Ok(Tried::Results(trials.iter().filter_map(verdict).collect()))
    }
}

/// Babel writes "FILE: what is wrong. (LINE:COLUMN)".
fn with_babels_place(line: &str) -> String {
    let rewritten = || {
        let (head, place) = line.trim_end().strip_suffix(')')?.rsplit_once(" (")?;
        let file = head.split(": ").find(|part| part.starts_with('/'))?;
        Some(format!("{file}:{place}"))
    };
    rewritten().unwrap_or_else(|| line.into())
}
