//! Chooses the runner from the project's files and the user's `--test`.

use std::sync::Arc;

use crate::tools::cargo::Cargo;
use crate::tools::external::CommandRunner;
use crate::tools::go::Go;
use crate::tools::javascript::{JavaScriptRunner, Package};
use super::projects::{self, Kind};
use super::several::{LeftOut, Several};
use super::{Runner, shell_line};
use crate::tools::python;
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Snapshot, path};
use crate::job::Job;
use crate::lang::{Language, Role, role_of};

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
    let (mut runners, left_out) = match &job.settings.test {
        Some(line) => {
            (named(job, &files, line)?.into_iter().map(|it| (job.project.clone(), it)).collect(), Vec::new())
        }
        None if job.settings.junit.is_some() => {
            return Err(Error::input(
                "--junit names a report, but nothing says what writes it",
                "Add --test CMD.",
            ));
        }
        None => detected(job, &files)?,
    };
    match (runners.len(), left_out.first()) {
        (0, Some(project)) => Err(project.why.clone()),
        (0, None) => Err(nothing_found(job)),
        (1, None) => Ok(runners.remove(0).1),
        _ => {
            left_out.iter().for_each(|it| {
                job.events.warn(format!("Leaving out some tests in ./{}: {}", it.folder, it.why))
            });
            Ok(Arc::new(Several::new(runners, left_out, job.events.clone())))
        }
    }
}

pub(super) fn has_tests(job: &Job) -> Result<bool> {
    let files = job.repo.files(&Snapshot::WorkTree)?;
    Ok(job.settings.test.is_some()
        || python::Project::find(job, &files).is_some()
        || !projects::find(job, &files).is_empty()
        || other_stack(job).is_some() && files.iter().any(|file| role_of(file) == Role::Test)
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

/// Each runner with its folder, and the projects that cannot be set up.
type Detected = (Vec<(String, Arc<dyn Runner>)>, Vec<LeftOut>);

fn detected(job: &Job, files: &[String]) -> Result<Detected> {
    let python = python::Project::find(job, files).map(|project| {
        (project.folder.clone(), Language::Python, python::PythonRunner::new(job, project, files).map(one))
    });
    let others = projects::find(job, files).into_iter().map(|(kind, folder)| {
        let (language, runners) = match kind {
            Kind::Cargo => (Language::Rust, Cargo::runner(job, files, &folder, None).map(one)),
            Kind::Go => (Language::Go, Go::runner(job, files, &folder, None).map(one)),
            Kind::JavaScript => (Language::JavaScript, javascript(job, files, &folder, None)),
        };
        (folder, language, runners)
    });
    let (mut runners, mut left_out): Detected = Default::default();
    for (folder, language, found) in python.into_iter().chain(others) {
        match found {
            Ok(found) => runners.extend(found.into_iter().map(|runner| (folder.clone(), runner))),
            Err(why) => left_out.push(LeftOut { folder, language: Some(language), why }),
        }
    }
    if runners.is_empty() && left_out.is_empty() && Package::read(job, &job.project)?.test_script().is_some()
    {
        runners
            .push((job.project.clone(), Arc::new(CommandRunner::new(job, &job.project, "npm test", files)?)));
    }
    Ok((runners, left_out))
}

fn other_stack(job: &Job) -> Option<&'static (&'static str, &'static str)> {
    OTHER_STACKS.iter().find(|(name, _)| job.repo.absolute(&path::join(&job.project, name)).exists())
}

fn nothing_found(job: &Job) -> Error {
    let remedy = match other_stack(job) {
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
