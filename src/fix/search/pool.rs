//! The workers of a search, one a core, and how they are kept busy.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::generator::deciding_tests;
use super::lead::Lead;
use super::queue::{Candidate, Queue, SearchTask};
use crate::error::Result;
use crate::fix::RepairCase;
use crate::lang::spec::edits::Loading;
use crate::testing::{Behaviour, Group, Outcome, Request, Screening, Survivor, TestResult, Worker};
use crate::text::count;

/// A batch shrinks when it takes longer, so that a lead is noticed soon and no core waits at the end.
const BATCH_TIME: Duration = Duration::from_millis(600);
const ALONE_TIME: Duration = Duration::from_millis(150);
const RECHECK_TIME: Duration = Duration::from_secs(5);
const MAX_NEAR_MISSES: usize = 200;

/// One thread's workers, each started when it is first needed.
#[derive(Default)]
struct Workers {
    warm: Option<Box<dyn Worker>>,
    cold: Option<Box<dyn Worker>>,
}

pub(super) struct Pool<'a> {
    case: &'a RepairCase<'a>,
    threads: Vec<Workers>,
    pub tried: usize,
}

/// What the threads share while they work.
struct PoolState<'f, 'q, 'a> {
    queue: Mutex<&'f mut Queue<'q, 'a>>,
    found: Mutex<(Vec<Lead>, Vec<Candidate>)>,
    tried: AtomicUsize,
    deadline: Instant,
}

impl<'a> Pool<'a> {
    pub fn new(case: &'a RepairCase, first: Box<dyn Worker>) -> Self {
        let mut threads: Vec<Workers> = (0..case.bed.jobs()).map(|_| Workers::default()).collect();
        threads[0].warm = Some(first);
        Self {
            case,
            threads,
            tried: 0,
        }
    }

    /// Returns the leads and the near misses.
    pub fn work_through(
        &mut self,
        queue: &mut Queue,
        deadline: Instant,
    ) -> Result<(Vec<Lead>, Vec<Candidate>)> {
        let case = self.case;
        let shared = PoolState {
            queue: Mutex::new(queue),
            found: Mutex::default(),
            tried: self.tried.into(),
            deadline,
        };
        let (first, others) = self
            .threads
            .split_first_mut()
            .expect("there is at least one job");
        // A simple fault is found before a second worker would have started.
        let mut has_more = first.work(case, &shared, Some(Instant::now() + ALONE_TIME))?;
        if has_more && shared.queue.lock().expect("no worker panics").has_lead() {
            has_more = first.work(case, &shared, Some(Instant::now() + 3 * ALONE_TIME))?;
        }
        if has_more {
            std::thread::scope(|scope| {
                let running: Vec<_> = others
                    .iter_mut()
                    .map(|workers| scope.spawn(|| workers.work(case, &shared, None)))
                    .collect();
                let own = first.work(case, &shared, None);
                running
                    .into_iter()
                    .map(|thread| thread.join().expect("no worker panics"))
                    .chain([own])
                    .try_for_each(|done| done.map(drop))
            })?;
        }
        self.tried = shared.tried.into_inner();
        Ok(shared.found.into_inner().expect("no worker panics"))
    }

    /// `None` where the runner cannot, and in safe mode, where varied inputs could reach real files.
    pub fn observe(&mut self, candidates: &[&Candidate]) -> Result<Option<Vec<Behaviour>>> {
        let groups: Vec<Group> = candidates
            .iter()
            .map(|one| group_of(std::slice::from_ref(*one)))
            .collect();
        match &mut self.threads[0].warm {
            Some(worker) if !self.case.bed.sandbox.safe_mode() => worker.observe(&groups),
            _ => Ok(None),
        }
    }

    /// Those of `tests` that still pass on the unedited code without the rest of the suite.
    pub fn passing_alone(
        &mut self,
        mut tests: Vec<Arc<TestResult>>,
    ) -> Result<Vec<Arc<TestResult>>> {
        let Some(worker) = self.threads[0].warm.as_mut().filter(|_| !tests.is_empty()) else {
            return Ok(Vec::new());
        };
        let request = Request {
            patience: Some(RECHECK_TIME),
            ..Request::only(tests.iter().map(|test| &test.id))
        };
        let suite = worker.run(&request)?;
        let results = suite.by_id();
        tests.retain(|test| {
            results
                .get(&*test.id)
                .is_some_and(|now| now.outcome == Outcome::Passed)
        });
        Ok(tests)
    }

    pub fn drop_broken_leads(
        &mut self,
        leads: &mut Vec<Lead>,
        killers: &[Arc<TestResult>],
    ) -> Result<()> {
        let Some(worker) = self.threads[0]
            .warm
            .as_mut()
            .filter(|_| !killers.is_empty())
        else {
            return Ok(());
        };
        let against_killers = |lead: &Lead| {
            let deciding = Arc::new(deciding_tests(
                lead.candidate.location.deciding.failing[..1].to_vec(),
                killers.to_vec(),
            ));
            Group {
                deciding,
                ..group_of(std::slice::from_ref(&lead.candidate))
            }
        };
        let screening = worker.screen(
            &leads.iter().map(against_killers).collect::<Vec<_>>(),
            Instant::now() + RECHECK_TIME,
        )?;
        let mut positions = 0..;
        leads.retain(|_| {
            positions
                .next()
                .is_some_and(|at| screening.near_misses.iter().all(|miss| miss.group != at))
        });
        Ok(())
    }
}

impl Workers {
    /// Returns whether it stopped for `pause`, with work left.
    fn work(
        &mut self,
        case: &RepairCase,
        shared: &PoolState,
        pause: Option<Instant>,
    ) -> Result<bool> {
        let needs_whole_suite = !case.baseline.order_dependent.is_empty();
        let loading = case
            .bed
            .runner
            .language()
            .and_then(|it| it.spec().edits)
            .map(|it| it.loading);
        // A build costs much the same however few candidates it holds.
        let first_share = if loading == Some(Loading::Compiled) {
            2
        } else {
            8
        };
        let mut size = 0;
        while Instant::now() < shared.deadline {
            case.cancel.check()?;
            if pause.is_some_and(|pause| Instant::now() > pause) {
                return Ok(true);
            }
            let warm = match &mut self.warm {
                Some(worker) => worker,
                empty => empty.insert(case.bed.worker(case.start)?),
            };
            let most = warm.batch_size();
            size = if size == 0 {
                most.div_ceil(first_share)
            } else {
                size
            };
            let Some(task) = shared
                .queue
                .lock()
                .expect("no worker panics")
                .next(size, shared.deadline)
            else {
                break;
            };
            let (mut batch, worker) = match (task, &mut self.cold) {
                (SearchTask::Warm(batch), _) => (batch, warm),
                (SearchTask::Cold(candidate), Some(cold)) => (vec![candidate], cold),
                (SearchTask::Cold(candidate), empty) => (
                    vec![candidate],
                    empty.insert(case.bed.cold_worker(case.start, needs_whole_suite)?),
                ),
            };
            batch.sort_by_key(|candidate| (candidate.location.file, candidate.location.site));
            let mut sites: Vec<&[Candidate]> = batch
                .chunk_by(|a, b| Arc::ptr_eq(&a.location, &b.location))
                .collect();
            // If the deadline cuts the batch short, it is the least likely that go untried.
            sites.sort_by(|a, b| b[0].priority.total_cmp(&a[0].priority));
            let started = Instant::now();
            let screening = worker.screen(
                &sites.iter().map(|site| group_of(site)).collect::<Vec<_>>(),
                shared.deadline,
            )?;
            if batch.len() == size {
                let is_slow = started.elapsed() > BATCH_TIME && loading == Some(Loading::Patched);
                size = if is_slow {
                    (size / 2).max(most.div_ceil(16))
                } else {
                    (2 * size).min(most)
                };
            }
            shared.record(case, &sites, screening);
        }
        Ok(false)
    }
}

impl PoolState<'_, '_, '_> {
    fn record(&self, case: &RepairCase, sites: &[&[Candidate]], screening: Screening) {
        let candidate = |group: usize, splice: usize| sites.get(group)?.get(splice).cloned();
        let to_lead = |survivor: &Survivor| {
            let candidate = candidate(survivor.group, survivor.splice)?;
            let failing = &candidate.location.failing;
            let mends = survivor.mends.iter().filter_map(|at| failing.get(*at));
            Some(Lead::new(mends.copied().collect(), candidate))
        };
        let found: Vec<Lead> = screening.survivors.iter().filter_map(to_lead).collect();
        let mut queue = self.queue.lock().expect("no worker panics");
        let (leads, near_misses) = &mut *self.found.lock().expect("no worker panics");
        screening
            .declined
            .into_iter()
            .filter_map(|(group, splice)| candidate(group, splice))
            .for_each(|one| queue.decline(one));
        screening
            .unconfirmed
            .into_iter()
            .filter_map(|(group, splice)| candidate(group, splice))
            .for_each(|one| queue.confirm(one));
        found.iter().for_each(|lead| queue.notice(lead));
        leads.extend(found);
        near_misses.extend(
            screening
                .near_misses
                .iter()
                .filter_map(|miss| candidate(miss.group, miss.splice)),
        );
        near_misses.truncate(MAX_NEAR_MISSES);
        let tried = self.tried.fetch_add(screening.tried, Ordering::Relaxed) + screening.tried;
        case.events.progress(format!(
            "{} tried, {} passed",
            count(tried, "edit"),
            leads.len()
        ));
    }
}

/// The candidates share a location.
fn group_of(candidates: &[Candidate]) -> Group {
    let location = &candidates[0].location;
    let splices = candidates
        .iter()
        .map(|candidate| candidate.splice.clone())
        .collect();
    Group {
        subject: Arc::clone(&location.subject),
        deciding: Arc::clone(&location.deciding),
        splices,
    }
}
