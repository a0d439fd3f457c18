//! One runner made of several: the projects of a repository that holds more than one.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use super::cold::ColdWorker;
use super::tally::{absorb, nothing_yet};
use super::{Group, Request, Runner, Screening, Suite, Survivor, Warmed, Worker};
use crate::error::{Error, Result};
use crate::events::Events;
use crate::git::path;
use crate::sandbox::Workspace;
use crate::lang::{Language, Role, role_of};

#[derive(Clone)]
pub(crate) struct LeftOut {
    pub folder: String,
    pub language: Option<Language>,
    pub why: Error,
}

impl LeftOut {
    /// Whether this is one of the project's sources or manifests.
    pub fn owns(&self, file: &str) -> bool {
        let languages = Language::of(file).zip(self.language);
        let is_source = languages.is_some_and(|(it, own)| it == own || it.is_script() && own.is_script());
        path::is_under(file, &self.folder) && (is_source || role_of(file) == Role::Dependencies)
    }
}

#[derive(Clone)]
pub(super) struct Several {
    members: Arc<[Arc<dyn Runner>]>,
    folders: Arc<[String]>,
    never_set_up: Arc<[LeftOut]>,
    /// Which member each test that has been seen came from.
    owners: Arc<Mutex<HashMap<String, usize>>>,
    /// Members that could not run at all the first time. Decided once, so that no patch can add to it.
    left_out: Arc<OnceLock<BTreeMap<usize, Error>>>,
    events: Events,
}

impl Several {
    /// Each member comes with its folder.
    pub fn new(members: Vec<(String, Arc<dyn Runner>)>, never_set_up: Vec<LeftOut>, events: Events) -> Self {
        let (folders, members): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        Self {
            members: members.into(),
            folders: folders.into(),
            never_set_up: never_set_up.into(),
            owners: Arc::default(),
            left_out: Arc::default(),
            events,
        }
    }

    fn owner(&self, id: &str) -> Option<usize> {
        self.owners.lock().expect("no holder panics").get(id).copied()
    }

    /// Has each member run its share. An id that nobody has reported yet is offered to all.
    fn gather(
        &self,
        request: &Request,
        mut run: impl FnMut(usize, &Request) -> Result<Suite>,
    ) -> Result<Suite> {
        let mut parts = Vec::new();
        for member in (0..self.members.len())
            .filter(|member| self.left_out.get().is_none_or(|out| !out.contains_key(member)))
        {
            let is_its = |id: &&String| self.owner(id).is_none_or(|owner| owner == member);
            let tests =
                request.tests.as_ref().map(|ids| ids.iter().filter(is_its).cloned().collect::<Vec<_>>());
            if tests.as_ref().is_none_or(|tests| !tests.is_empty()) {
                parts.push((member, run(member, &Request { tests, ..request.clone() })?));
            }
        }
        let left_out = self.left_out.get_or_init(|| self.unusable(&parts));
        let (mut whole, mut seen) = (nothing_yet(), HashSet::new());
        for (member, mut part) in parts.into_iter().filter(|(member, _)| !left_out.contains_key(member)) {
            // Two scripts may run the same test. A failure in either counts.
            part.tests.retain(|test| seen.insert(test.id.clone()) || test.outcome == super::Outcome::Failed);
            let again: HashSet<&str> = part.tests.iter().map(|test| test.id.as_str()).collect();
            whole.tests.retain(|test| !again.contains(test.id.as_str()));
            let ids = part.tests.iter().map(|test| &test.id).chain(&part.unfinished);
            self.owners.lock().expect("no holder panics").extend(ids.map(|id| (id.clone(), member)));
            // pytest exits 5 when it has nothing to run.
            part.exit_code = if part.tests.is_empty() && part.complete { Some(0) } else { part.exit_code };
            absorb(&mut whole, part);
        }
        Ok(whole)
    }

    fn unusable(&self, parts: &[(usize, Suite)]) -> BTreeMap<usize, Error> {
        if parts.iter().all(|(_, part)| part.environment_fault.is_some() || part.tests.is_empty()) {
            return BTreeMap::new();
        }
        let warn = |(member, part): &(usize, Suite)| {
            let fault = part.environment_fault.as_ref()?;
            self.events.warn(format!("Leaving out {}: {fault}", self.members[*member].describe()));
            Some((*member, fault.clone()))
        };
        parts.iter().filter_map(warn).collect()
    }
}

impl Runner for Several {
    fn describe(&self) -> String {
        self.members.iter().map(|member| member.describe()).collect::<Vec<_>>().join(", ")
    }

    fn language(&self) -> Option<Language> {
        self.members[0]
            .language()
            .filter(|first| self.members.iter().all(|member| member.language() == Some(*first)))
    }

    fn left_out(&self) -> Vec<LeftOut> {
        let unusable = self.left_out.get().into_iter().flatten().map(|(&member, why)| LeftOut {
            folder: self.folders[member].clone(),
            language: self.members[member].language(),
            why: why.clone(),
        });
        self.never_set_up.iter().cloned().chain(unusable).collect()
    }

    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        self.gather(request, |member, request| self.members[member].run(workspace, request))
    }

    fn warm(&self, workspace: Workspace) -> Result<Warmed> {
        Ok(Warmed::Ready(Box::new(Router { several: self.clone(), workspace, workers: HashMap::new() })))
    }
}

/// Sends work to the worker of the member whose tests decide it, started when first needed.
struct Router {
    several: Several,
    workspace: Workspace,
    workers: HashMap<usize, Box<dyn Worker>>,
}

impl Router {
    fn worker(&mut self, member: usize) -> Result<&mut Box<dyn Worker>> {
        if !self.workers.contains_key(&member) {
            let runner = Arc::clone(&self.several.members[member]);
            let worker = match runner.warm(self.workspace.sibling()?)? {
                Warmed::Ready(worker) => worker,
                Warmed::Unsupported(workspace) => Box::new(ColdWorker {
                    runner,
                    overlay: workspace.shown().clone(),
                    workspace: *workspace,
                    whole_suite: false,
                }),
            };
            self.workers.insert(member, worker);
        }
        Ok(self.workers.get_mut(&member).expect("it was just started"))
    }

    fn owner(&self, group: &Group) -> usize {
        group.plan.failing.first().and_then(|test| self.several.owner(&test.id)).unwrap_or(0)
    }
}

impl Worker for Router {
    fn run(&mut self, request: &Request) -> Result<Suite> {
        self.several.clone().gather(request, |member, request| self.worker(member)?.run(request))
    }

    fn batch_size(&self) -> usize {
        self.workers.values().map(|worker| worker.batch_size()).max().unwrap_or(400)
    }

    fn screen(&mut self, batch: &[Group], deadline: Instant) -> Result<Screening> {
        let mut whole = Screening::default();
        for member in 0..self.several.members.len() {
            let indices: Vec<usize> =
                (0..batch.len()).filter(|&index| self.owner(&batch[index]) == member).collect();
            if indices.is_empty() {
                continue;
            }
            let groups: Vec<Group> = indices.iter().map(|&index| batch[index].clone()).collect();
            let part = self.worker(member)?.screen(&groups, deadline)?;
            let restore = |survivor: Survivor| Survivor { group: indices[survivor.group], ..survivor };
            whole.tried += part.tried;
            whole.survivors.extend(part.survivors.into_iter().map(restore));
            whole.near_misses.extend(part.near_misses.into_iter().map(restore));
            whole.declined.extend(part.declined.into_iter().map(|(group, splice)| (indices[group], splice)));
        }
        Ok(whole)
    }

    fn observe(&mut self, batch: &[Group]) -> Result<Option<Vec<super::Behaviour>>> {
        let member = batch.first().map(|group| self.owner(group));
        match member.filter(|member| batch.iter().all(|group| self.owner(group) == *member)) {
            Some(member) => self.worker(member)?.observe(batch),
            None => Ok(None),
        }
    }
}
