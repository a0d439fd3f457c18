//! Chooses the runner from the project's files and the user's `--test`.

use std::sync::Arc;

use super::cargo::Cargo;
use super::external::CommandRunner;
use super::go::Go;
use super::javascript::{JavaScriptRunner, Package};
use super::projects::{self, Kind};
use super::several::Several;
use super::{Runner, python, shell_line};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Snapshot, path};
use crate::job::Job;

type Runners = Vec<Arc<dyn Runner>>;

/// Build files of stacks that need `--test`, each with the flags that usually work.
const OTHER_STACKS: [(&str, &str); 5] = [
    ("pom.xml", "--test 'mvn -o test' --junit '**/surefire-reports/TEST-*.xml'"),
    (
        "build.gradle",
        "--test 'gradle --offline --no-daemon cleanTest test' --junit '**/test-results/**/*.xml'",
    ),
    (
        "build.gradle.kts",
        "--test 'gradle --offline --no-daemon cleanTest test' --junit '**/test-results/**/*.xml'",
    ),
    ("composer.json", "--test 'vendor/bin/phpunit --log-junit junit.xml' --junit junit.xml"),
    ("Gemfile", "--test 'bundle exec rspec -f RspecJunitFormatter -o junit.xml' --junit junit.xml"),
];

pub(super) fn runner(job: &Job) -> Result<Arc<dyn Runner>> {
    let files = job.repo.files(&Snapshot::WorkTree)?;
    let mut runners = match &job.settings.test {
        Some(line) => named(job, &files, line)?,
        None if job.settings.junit.is_some() => {
            return Err(Error::input(
                "--junit names a report, but nothing says what writes it",
                "Add --test CMD.",
            ));
        }
        None => detected(job, &files)?,
    };
    match runners.len() {
        0 => Err(nothing_found(job)),
        1 => Ok(runners.remove(0)),
        _ => Ok(Arc::new(Several::new(runners, job.events.clone()))),
    }
}

pub(super) fn has_tests(job: &Job) -> Result<bool> {
    let files = job.repo.files(&Snapshot::WorkTree)?;
    Ok(job.settings.test.is_some()
        || python::Project::find(job, &files).is_some()
        || !projects::find(job, &files).is_empty()
        || Package::read(job, &job.project)?.test_script().is_some())
}

fn one(runner: impl Runner + 'static) -> Runners {
    vec![Arc::new(runner)]
}

/// A command that runs a known framework gets that framework's runner, and so per-test results.
fn named(job: &Job, files: &[String], line: &str) -> Result<Runners> {
    let (folder, command) = (&job.project, shell_line::single(line));
    if job.settings.junit.is_none() {
        if let Some(command) = command.as_ref().filter(|command| Cargo::runs(command)) {
            return Cargo::runner(job, files, folder, Some(command)).map(one);
        }
        if let Some(command) = command.as_ref().filter(|command| command.after("go test").is_some()) {
            return Go::runner(job, files, folder, Some(command)).map(one);
        }
        if let Some(project) = python::Project::find(job, files) {
            return python::PythonRunner::new(job, project, files).map(one);
        }
        if Package::read(job, folder).is_ok_and(|package| package.runs_a_framework(Some(line))) {
            return javascript(job, files, folder, Some(line));
        }
    }
    CommandRunner::new(job, folder, line, files).map(one)
}

fn javascript(job: &Job, files: &[String], folder: &str, line: Option<&str>) -> Result<Runners> {
    Ok(JavaScriptRunner::all_for(job, files, &Package::read(job, folder)?, line)?
        .into_iter()
        .flat_map(one)
        .collect())
}

/// A project that cannot be set up is left out with a warning, unless none can.
fn detected(job: &Job, files: &[String]) -> Result<Runners> {
    let python = python::Project::find(job, files);
    let python = python
        .map(|project| (project.folder.clone(), python::PythonRunner::new(job, project, files).map(one)));
    let others = projects::find(job, files).into_iter().map(|(kind, folder)| {
        let runners = match kind {
            Kind::Cargo => Cargo::runner(job, files, &folder, None).map(one),
            Kind::Go => Go::runner(job, files, &folder, None).map(one),
            Kind::JavaScript => javascript(job, files, &folder, None),
        };
        (folder, runners)
    });
    let found: Vec<(String, Result<Runners>)> = python.into_iter().chain(others).collect();
    let runners: Runners = found.iter().flat_map(|(_, runners)| runners.iter().flatten().cloned()).collect();
    for (folder, error) in found.into_iter().filter_map(|(folder, runners)| Some((folder, runners.err()?))) {
        if runners.is_empty() {
            return Err(error);
        }
        job.events.warn(format!("Leaving out some tests in ./{folder}: {error}"));
    }
    if runners.is_empty() && Package::read(job, &job.project)?.test_script().is_some() {
        return CommandRunner::new(job, &job.project, "npm test", files).map(one);
    }
    Ok(runners)
}

fn nothing_found(job: &Job) -> Error {
    let is_there = |(name, _): &&(&str, &str)| job.repo.absolute(&path::join(&job.project, name)).exists();
    let remedy = match OTHER_STACKS.iter().find(is_there) {
        Some((name, flags)) => format!("For a project with a {name}, try {flags}."),
        None => "Name the project's folder, or give the test command with --test CMD.".into(),
    };
    let folder = job.repo.absolute(&job.project);
    Error::new(
        ErrorKind::Environment,
        format!("no tests and no test runner found in {}", folder.display()),
        remedy,
    )
}
