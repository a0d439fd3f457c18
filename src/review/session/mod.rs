//! One review from start to end: its stages in order, and the report that they fill.

mod answers;
mod proof;
mod shards;

use std::collections::{BTreeSet, HashSet};

use super::cache::AnswerCache;
use super::callers::CallerSearch;
use super::conventions::Conventions;
use super::dismissals::Dismissals;
use super::excerpt::Excerpt;
use super::inspect::{Function, inspect, weakened_tests};
use super::prompt_builder::PromptBuilder;
use super::reviewer::{Answers, Reviewer};
use super::scope::{self, Depth, Scoped};
use super::texts::Texts;
use super::{ReviewOptions, callers, chunks, identity, import};
use crate::error::{Error, ErrorKind, Result};
use crate::git::ChangeSet;
use crate::job::Job;
use crate::lang::{Role, role_of};
use crate::llm::{Halt, Llm, commit_messages};
use crate::parallel;
use crate::report::{Finding, ReviewReport, ReviewedFile, Severity};
use crate::text::count;

pub(super) struct Session<'a> {
    job: &'a Job,
    change: &'a ChangeSet,
    options: &'a ReviewOptions<'a>,
    files: Vec<Scoped<'a>>,
    texts: Texts<'a>,
    dismissals: Dismissals,
}

impl<'a> Session<'a> {
    pub fn new(
        job: &'a Job,
        change: &'a ChangeSet,
        options: &'a ReviewOptions<'a>,
    ) -> Result<Self> {
        let wanted = options
            .request
            .wanted(&job.repo, &job.project, &job.events, change)?;
        let files = scope::sort_out(
            &job.repo,
            &job.masker,
            &job.config.review.exclude,
            change,
            &wanted,
        )?;
        let dismissals = Dismissals::load(
            &job.repo,
            &job.state_dir,
            &job.events,
            &change.old,
            options.is_for_a_person,
        )?;
        Ok(Self {
            job,
            change,
            options,
            files,
            texts: Texts::new(&job.repo, &job.masker, change),
            dismissals,
        })
    }

    pub fn run(&self, llm: Option<&Llm>) -> Result<ReviewReport> {
        let job = self.job;
        let entry = |it: &Scoped<'_>| ReviewedFile {
            path: it.file.path.clone(),
            reviewed: it.reviewed,
            reason: it.reason.clone(),
        };
        let mut report = ReviewReport {
            files: self.files.iter().map(entry).collect(),
            ..ReviewReport::default()
        };
        let mut found = self.import(&mut report)?;
        let (checked, functions) = self.check(llm.is_some())?;
        found.extend(checked);
        let mut known = found.clone();
        report.findings = self.admit(found, &mut report);
        let (prover, proven) = self.run_tests(llm.is_some(), &mut report);
        known.extend(proven.iter().cloned());

        let full = || {
            self.files
                .iter()
                .zip(&functions)
                .filter(|(it, _)| it.depth == Depth::Full)
        };
        let paths: Vec<&str> = full().map(|(it, _)| &*it.file.path).collect();
        let conventions = Conventions::load(
            &job.repo,
            &job.events,
            &job.config.review.conventions,
            &self.change.old,
            &paths,
        )?;
        report.metadata.conventions = conventions.0.iter().map(|it| it.path.clone()).collect();
        let excerpt = |(it, functions): (&Scoped<'a>, &Vec<Function>)| {
            Excerpt::of(it.file, functions, &job.masker)
        };
        let mut excerpts: Vec<Excerpt<'_>> =
            full().filter(|_| llm.is_some()).map(excerpt).collect();
        chunks::arrange(&mut excerpts);
        let commits = match llm {
            Some(_) => job.repo.commits_of(self.change),
            None => Vec::new(),
        };
        let mut prompt_builder = PromptBuilder {
            excerpts: &excerpts,
            conventions: &conventions,
            instructions: self.options.instructions,
            task: self.options.task,
            commits: &commits,
            messages: commit_messages(&job.masker, &commits),
            texts: &self.texts,
            known: &known,
            callers: Default::default(),
        };
        let reviewer = llm.map(|llm| Reviewer {
            root: &job.repo.root,
            events: &job.events,
            workers: job.config.review.requests,
            llm,
            change: self.change,
            cache: AnswerCache::new(
                &job.state_dir,
                &job.events,
                llm,
                !self.options.request.no_cache,
            ),
        });
        let chosen = self.take_own_share(reviewer.as_ref(), &prompt_builder, &mut report);
        if self.is_first_shard() {
            let proven = self.admit(proven, &mut report);
            report.findings.extend(proven);
        }
        if let Some(reviewer) = &reviewer {
            let mut answers = Answers::default();
            let unseen = reviewer.recall(&prompt_builder, chosen, &mut answers);
            let asked: HashSet<&str> = unseen
                .iter()
                .map(|index| &*excerpts[*index].file.path)
                .collect();
            let named = full().filter(|(it, _)| asked.contains(&*it.file.path));
            let named: Vec<_> = named
                .flat_map(|(it, functions)| {
                    functions
                        .iter()
                        .map(|function| (&*it.file.path, &*function.name))
                })
                .collect();
            prompt_builder.callers =
                callers::call_sites(&self.caller_search(), &job.masker, self.change, &named)?;
            if !unseen.is_empty() {
                job.events.stage(format!(
                    "Reviewing {} with the model",
                    count(unseen.len(), "file")
                ));
            }
            reviewer.ask(
                &prompt_builder,
                &reviewer.chunks(&prompt_builder, unseen),
                &mut answers,
            );
            self.weigh(reviewer, &prompt_builder, answers, &mut report);
        }
        identity::join_causes(&mut report.findings);
        if let Some((prover, llm)) = prover.zip(llm)
            && let Err(halt) = self.reproduce(&prover, llm, &prompt_builder, &mut report)
        {
            note(halt, &mut report);
        }
        if let Some(narrowing) = job
            .narrowing
            .as_ref()
            .filter(|_| self.options.request.prove)
        {
            report
                .errors
                .push(format!("The tests were asked for proof, but {narrowing}."));
        }
        job.cancel.check()?;
        identity::fold(&mut report.findings);
        report
            .findings
            .iter_mut()
            .for_each(|finding| identity::mask(finding, &job.masker));
        report.diff = self.options.request.with_diff.then(|| self.diff());
        Ok(report)
    }

    fn import(&self, report: &mut ReviewReport) -> Result<Vec<Finding>> {
        let (logs, mut findings) = (&self.options.request.import, Vec::new());
        for log in logs {
            let imported = import::read(
                &self.job.repo,
                &self.job.project,
                &self.job.masker,
                log,
                &self.files,
            )?;
            findings.extend(imported.findings);
            report.errors.extend(imported.errors);
            if let Some(example) = imported.unknown_files.first() {
                self.job.events.warn(format!(
                    "{} has results in {} that the repository lacks, such as {example}; they are left out. Run the linter at the repository's root.",
                    log.display(),
                    count(imported.unknown_files.len(), "file"),
                ));
            }
        }
        let rules: BTreeSet<String> = findings
            .iter()
            .map(|finding| finding.rule.clone())
            .collect();
        (
            report.metadata.imported_logs,
            report.metadata.imported_rules,
        ) = (logs.len(), rules.into_iter().collect());
        Ok(findings)
    }

    /// What needs no model, and each file's changed functions.
    fn check(&self, for_model: bool) -> Result<(Vec<Finding>, Vec<Vec<Function>>)> {
        let mut findings = Vec::new();
        let custom = self.job.custom_rules(&self.change.old)?;
        let tests_shrink = self
            .change
            .files
            .iter()
            .any(|it| role_of(it.old_path()) == Role::Test && it.removed() > 0);
        let inspections = parallel::map(&self.files, self.job.config.review.jobs, |file| {
            self.job
                .cancel
                .check()
                .map(|()| inspect(file, &custom, for_model, tests_shrink))
        });
        let (mut functions, mut interfaces, mut versions) = (Vec::new(), Vec::new(), Vec::new());
        for inspection in inspections {
            let inspection = inspection?;
            findings.extend(inspection.findings);
            functions.push(inspection.functions);
            interfaces.extend(inspection.interface);
            versions.extend(inspection.versions);
        }
        findings.extend(weakened_tests(&versions));
        let parsed = versions.into_iter().filter_map(|it| it.new).collect();
        findings.extend(callers::broken(
            &self.caller_search(),
            self.change,
            interfaces,
            parsed,
        )?);
        Ok((findings, functions))
    }

    /// Identifies findings, and leaves out those that the settings or a dismissal silence.
    fn admit(&self, mut findings: Vec<Finding>, report: &mut ReviewReport) -> Vec<Finding> {
        let config = &self.job.config.review;
        // A setting for what a person reads cannot hide what a gate must block.
        let least = config.min_severity.map(|it| {
            if self.options.is_for_a_person {
                it
            } else {
                it.min(Severity::Major)
            }
        });
        findings.retain(|it| !config.disabled_rules.contains(&it.rule));
        let mut lesser = Vec::from_iter(findings.extract_if(.., |it| Some(it.severity) < least));
        for group in [&mut findings, &mut lesser] {
            identity::stamp(group, self.change, &self.texts);
        }
        let hidden = lesser.into_iter().map(|it| it.fingerprint);
        report.metadata.below_min_severity.extend(hidden);
        let dismissed: HashSet<String> = findings
            .extract_if(.., |it| self.dismissals.silence(it))
            .map(|it| it.fingerprint)
            .collect();
        report.metadata.dismissed += dismissed.len();
        findings
    }

    fn caller_search(&self) -> CallerSearch<'a> {
        CallerSearch {
            repo: &self.job.repo,
            events: &self.job.events,
            cancel: &self.job.cancel,
        }
    }

    fn diff(&self) -> String {
        let shown = self.files.iter().filter(|it| it.depth == Depth::Full);
        self.job.masker.patch_of(shown.map(|it| it.file))
    }
}

fn note(halt: Halt, report: &mut ReviewReport) {
    if let Halt::Limit(limit) = halt {
        report.metadata.stopped_by.get_or_insert(limit);
        return;
    }
    let error = Error::from(halt);
    if error.kind() != ErrorKind::Interrupted && !report.errors.contains(&error.to_string()) {
        report.errors.push(error.to_string());
    }
}
