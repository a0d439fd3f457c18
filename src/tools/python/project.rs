//! Finds the folder that a Python project's tests run from.

use super::command::{Framework, TestCommand};
use crate::git::{Snapshot, path};
use crate::job::Job;
use crate::lang::{Role, role_of};

/// Files that mark a project's top, each with the text that shows that it configures pytest.
const MARKERS: [(&str, Option<&str>); 9] = [
    ("pytest.ini", Some("")),
    (".pytest.ini", Some("")),
    ("pytest.toml", Some("")),
    ("pyproject.toml", Some("[tool.pytest")),
    ("setup.cfg", Some("[tool:pytest]")),
    ("tox.ini", Some("[pytest]")),
    ("setup.py", None),
    ("requirements.txt", None),
    ("Pipfile", None),
];

pub(crate) struct Project {
    /// A repository path.
    pub folder: String,
    /// What unittest would load, relative to `folder`.
    pub(super) test_files: Vec<String>,
    /// `None` when either would do: pytest is then used if it is installed.
    pub(super) framework: Option<Framework>,
    pub(super) command: TestCommand,
}

impl Project {
    /// `None` if there are no Python tests here, or `--test` names something else.
    pub fn find(job: &Job, files: &[String]) -> Option<Self> {
        let tests: Vec<&str> = files.iter().map(String::as_str).filter(|file| is_test_file(file)).collect();
        let command = match &job.settings.test {
            Some(line) => TestCommand::parse(line)?,
            None => TestCommand::default(),
        };
        let folder = if job.settings.test.is_some() { job.project.clone() } else { top(job, files, &tests) };
        let under_folder = |file: &&str| path::is_under(file, &folder) && job.repo.absolute(file).exists();
        let test_files: Vec<String> = tests
            .into_iter()
            .filter(under_folder)
            .map(|file| file[folder.len()..].trim_start_matches('/').into())
            .collect();
        let has_conftest =
            files.iter().any(|file| path::file_name(file) == "conftest.py" && under_folder(&&**file));
        let framework = if has_conftest || configures_pytest(job, &folder) {
            Some(Framework::Pytest)
        } else if test_files.is_empty() && job.settings.test.is_none() {
            return None;
        } else {
            // pytest would not collect `tests.py` or `testparser.py`.
            let pytest_collects =
                |file: &String| path::file_name(file).starts_with("test_") || file.ends_with("_test.py");
            (!test_files.iter().any(pytest_collects)).then_some(Framework::Unittest)
        };
        Some(Self { folder, test_files, framework, command })
    }
}

fn is_test_file(file: &str) -> bool {
    let name = path::file_name(file);
    let by_name =
        name.starts_with("test_") || name.ends_with("_test.py") || ["tests.py", "test.py"].contains(&name);
    let in_a_test_folder = name.starts_with("test") && role_of(file) == Role::Test;
    name.ends_with(".py") && (by_name || in_a_test_folder) && !file.contains("site-packages/")
}

/// The folder that the job started in, unless that is inside a project or above the only one.
fn top(job: &Job, files: &[String], tests: &[&str]) -> String {
    let is_marked =
        |folder: &str| MARKERS.iter().any(|(name, _)| files.binary_search(&path::join(folder, name)).is_ok());
    let holds_tests = |folder: &str| tests.iter().any(|file| path::is_under(file, folder));
    let start = job.project.as_str();
    if is_marked(start) {
        return start.into();
    }
    if !holds_tests(start) || role_of(&path::join(start, "module.py")) == Role::Test {
        let above = path::ancestors(start).skip(1).find(|folder| is_marked(folder) || folder.is_empty());
        // A folder with no Python in it belongs to some other project.
        let has_python = files.iter().any(|file| file.ends_with(".py") && path::is_under(file, start));
        return above.filter(|_| has_python).unwrap_or(start).into();
    }
    let mut owners = tests.iter().filter(|file| path::is_under(file, start)).map(|file| {
        let folders = path::ancestors(path::parent(file)).take_while(|folder| *folder != start);
        folders
            .filter(|folder| is_marked(folder) && role_of(&path::join(folder, "module.py")) != Role::Test)
            .last()
    });
    let first = owners.next().flatten();
    first.filter(|_| owners.all(|owner| owner == first)).unwrap_or(start).into()
}

fn configures_pytest(job: &Job, folder: &str) -> bool {
    MARKERS.iter().any(|(name, section)| {
        let content = || job.repo.read(&Snapshot::WorkTree, &path::join(folder, name)).ok()??.text();
        section.is_some_and(|section| content().is_some_and(|text| text.content.contains(section)))
    })
}
