//! The property that every verdict rests on: regreen says green exactly where the plain command exits 0.

use std::process::Command;

use super::sample::Repository;
use crate::config::SandboxKind;
use crate::git::Overlay;
use crate::testing::{Baseline, Outcome, Suite};

/// A project in which `fee(10)` has to be 5.
#[derive(Clone, Copy)]
struct Project {
    command: &'static str,
    /// The file under test, in which `= 5` sets the fee.
    source: (&'static str, &'static str),
    others: &'static [(&'static str, &'static str)],
    /// A file, or the end of one, that fails the run though no test fails.
    failure_outside_tests: (&'static str, &'static str),
    installed: Installed,
}

/// Where a project's framework is. A variable that `scripts/test` sets names the folder.
#[derive(Clone, Copy)]
enum Installed {
    OnPath,
    NodeModules(&'static str),
    ActiveVenv(&'static str),
}

const PYTHON: (&str, &str) = ("fee.py", "def fee(total):\n    flat = 5\n    return flat\n");
const SCRIPT: (&str, &str) = (
    "fee.js",
    "exports.fee = () => {\n  const flat = 5;\n  return flat;\n};\n",
);
const MANIFEST: (&str, &str) = ("package.json", "{}");
const EXIT_AT_THE_END: &str = "import atexit, os\natexit.register(os._exit, 3)\n";
const CASE: &str = "from fee import fee\n\nclass Fees(TestCase):\n    def test_low(self):\n        self.assertEqual(fee(10), 5)\n";

const PYTEST: Project = Project {
    command: "python3 -m pytest",
    source: PYTHON,
    others: &[(
        "test_fee.py",
        "from fee import fee\n\ndef test_low():\n    assert fee(10) == 5\n",
    )],
    failure_outside_tests: (
        "conftest.py",
        "def pytest_sessionfinish(session):\n    session.exitstatus = 1\n",
    ),
    installed: Installed::OnPath,
};
const XDIST: Project = Project {
    command: "python3 -m pytest -n 2",
    installed: Installed::ActiveVenv("REGREEN_TEST_XDIST"),
    ..PYTEST
};
const UNITTEST: Project = Project {
    command: "python3 -m unittest",
    others: &[
        ("test_fee.py", "from unittest import TestCase\n"),
        ("test_fee.py", CASE),
    ],
    failure_outside_tests: ("fee.py", EXIT_AT_THE_END),
    ..PYTEST
};
const DJANGO: Project = Project {
    command: "python3 -m django test --settings site_settings",
    others: &[
        (
            "site_settings.py",
            "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}\n",
        ),
        ("test_fee.py", "from django.test import TestCase\n"),
        ("test_fee.py", CASE),
    ],
    ..UNITTEST
};
const JEST: Project = Project {
    command: "jest --cacheDirectory .cache --coverage",
    source: SCRIPT,
    others: &[
        (
            "package.json",
            r#"{"jest": {"testEnvironment": "node", "coverageThreshold": {"global": {"functions": 100}}}}"#,
        ),
        (
            "fee.test.js",
            "it('low', () => expect(require('./fee').fee(10)).toBe(5));",
        ),
    ],
    failure_outside_tests: ("fee.js", "exports.untested = () => 1;\n"),
    installed: Installed::NodeModules("REGREEN_TEST_NODE_MODULES"),
};
const VITEST: Project = Project {
    command: "vitest run",
    source: (
        "fee.mjs",
        "export function fee() {\n  const flat = 5;\n  return flat;\n}\n",
    ),
    others: &[
        MANIFEST,
        (
            "fee.test.mjs",
            "import { it, expect } from 'vitest';\nimport { fee } from './fee.mjs';\n",
        ),
        (
            "fee.test.mjs",
            "it('low', async () => {\n  await new Promise((done) => setTimeout(done, 50));\n  expect(fee(10)).toBe(5);\n});",
        ),
    ],
    failure_outside_tests: ("fee.mjs", "Promise.reject(new Error('unhandled'));\n"),
    ..JEST
};
const MOCHA: Project = Project {
    command: "mocha --bail --reporter=dot test/fee.js empty.js",
    others: &[
        MANIFEST,
        ("empty.js", ""),
        (
            "test/fee.js",
            "it('low', () => require('assert').equal(require('../fee').fee(10), 5));",
        ),
    ],
    failure_outside_tests: ("test/fee.js", "after(() => { throw new Error('no'); });"),
    ..JEST
};
const NODE: Project = Project {
    command: "node --test --test-reporter=dot",
    others: &[
        MANIFEST,
        (
            "fee.test.js",
            "require('node:test')('low', () => require('assert').equal(require('./fee').fee(10), 5));",
        ),
    ],
    failure_outside_tests: (
        "fee.js",
        "process.on('exit', () => { process.exitCode = 3; });",
    ),
    installed: Installed::OnPath,
    ..JEST
};
const AVA: Project = Project {
    command: "ava",
    others: &[
        MANIFEST,
        (
            "test.js",
            "require('ava')('low', (t) => t.is(require('./fee').fee(10), 5));",
        ),
    ],
    failure_outside_tests: (
        "test.js",
        "require('ava').after(() => { throw new Error('no'); });",
    ),
    ..JEST
};
const TAPE: Project = Project {
    command: "tape test.js",
    others: &[
        MANIFEST,
        (
            "test.js",
            "require('tape')('low', (t) => { t.equal(require('./fee').fee(10), 5); t.end(); });",
        ),
    ],
    failure_outside_tests: (
        "test.js",
        "require('tape').onFinish(() => process.exit(3));",
    ),
    ..JEST
};
const CARGO: Project = Project {
    command: "cargo test --offline --quiet -- --nocapture",
    source: (
        "src/lib.rs",
        "pub fn fee() -> i32 {\n    let flat = 5;\n    flat\n}\n",
    ),
    others: &[
        (
            "Cargo.toml",
            "[package]\nname = \"shop\"\nedition = \"2021\"\n[lib]\ndoctest = false\n",
        ),
        (
            "src/lib.rs",
            "#[test]\nfn low() { print!(\"noise\"); assert_eq!(fee(), 5); }\n",
        ),
    ],
    failure_outside_tests: ("examples/broken.rs", "fn main() { nothing() }"),
    installed: Installed::OnPath,
};
const NEXTEST: Project = Project {
    command: "cargo nextest run --offline",
    ..CARGO
};
const GO: Project = Project {
    command: "go test ./...",
    source: (
        "fee.go",
        "package shop\n\nfunc fee() int {\n\tvar flat = 5\n\treturn flat\n}\n",
    ),
    others: &[
        ("go.mod", "module shop\n\ngo 1.19\n"),
        (
            "fee_test.go",
            "package shop\n\nimport \"testing\"\n\nfunc TestLow(t *testing.T) {\n\tif fee() != 5 {\n\t\tt.Fail()\n\t}\n}\n",
        ),
    ],
    failure_outside_tests: (
        "vetted.go",
        "package shop\n\nimport \"fmt\"\n\nfunc f() { fmt.Printf(\"%d\", \"a\") }\n",
    ),
    installed: Installed::OnPath,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fault {
    None,
    InATest,
    InLoading,
    OutsideTests,
    InALaterStep,
}

const FAULTS: [Fault; 5] = [
    Fault::None,
    Fault::InATest,
    Fault::InLoading,
    Fault::OutsideTests,
    Fault::InALaterStep,
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    Overlay,
    BoundCopy,
    Local,
    Docker,
}

const PLACES: [Place; 3] = [Place::Overlay, Place::BoundCopy, Place::Local];

fn repository(project: Project, fault: Fault, is_wrapped: bool) -> Repository {
    let mut repository = Repository::new();
    let (file, source) = project.source;
    let source = match fault {
        Fault::InATest => source.replace("= 5", "= 6"),
        Fault::InLoading => source.replace("= 5", "= = 5"),
        _ => source.into(),
    };
    repository.append(file, &source);
    let outside = (fault == Fault::OutsideTests).then_some(&project.failure_outside_tests);
    for (file, text) in project.others.iter().chain(outside) {
        repository.append(file, text);
    }
    match project.installed {
        Installed::OnPath => {}
        Installed::NodeModules(variable) => repository.install(variable),
        Installed::ActiveVenv(variable) => repository.activate(variable),
    }
    repository.write(
        "wrapper.sh",
        &format!(
            "export PYTHONPATH=. NODE_OPTIONS=--no-warnings\n{}\n",
            project.command
        ),
    );
    repository.write(
        "later.sh",
        if fault == Fault::InALaterStep {
            "exit 4"
        } else {
            "exit 0"
        },
    );
    repository.settings.test = Some(format!(
        "{} && sh later.sh",
        if is_wrapped {
            "sh wrapper.sh"
        } else {
            project.command
        }
    ));
    repository
}

fn passes_plainly(repository: &Repository) -> bool {
    let line = format!(
        "PATH=$PWD/node_modules/.bin:$PATH; {}",
        repository.settings.test.as_ref().unwrap()
    );
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", &line])
        .current_dir(&repository.root)
        .env_clear()
        .envs(repository.variables());
    shell.output().unwrap().status.success()
}

fn run(repository: &mut Repository, place: Place) -> (bool, Suite) {
    match place {
        Place::Overlay => {}
        Place::BoundCopy => repository.use_bubblewrap_without_overlays(),
        Place::Local => repository.settings.sandbox = Some(SandboxKind::Local),
        Place::Docker => repository.settings.image = Some("regreen-test".into()),
    }
    let baseline = Baseline::first_run(&repository.bed(), &Overlay::new()).unwrap();
    (
        baseline.require_tests_that_can_run().is_ok() && baseline.targets.is_empty(),
        baseline.suite,
    )
}

fn agrees(project: Project, fault: Fault, is_wrapped: bool, place: Place) {
    let mut repository = repository(project, fault, is_wrapped);
    let (is_green, suite) = run(&mut repository, place);
    let case = format!(
        "`{}`, {fault:?}, wrapped: {is_wrapped}, {place:?}: {suite:#?}",
        project.command
    );
    assert_eq!(
        [is_green, passes_plainly(&repository)],
        [fault == Fault::None; 2],
        "{case}"
    );
    // Behind a wrapper, nextest cannot be given the setting that makes it report.
    let is_heard = !(is_wrapped && project.command == NEXTEST.command);
    let expected = match fault {
        Fault::None | Fault::InALaterStep => Outcome::Passed,
        Fault::InATest => Outcome::Failed,
        Fault::InLoading | Fault::OutsideTests => return,
    };
    let tests: Vec<_> = suite
        .tests
        .iter()
        .filter(|test| test.is_test())
        .map(|test| test.outcome)
        .collect();
    assert_eq!(
        tests,
        if is_heard { vec![expected] } else { Vec::new() },
        "{case}"
    );
}

/// Each fault once, going round the sandboxes and the two ways to start.
fn agrees_on_each_fault(project: Project, places: &[Place]) {
    for (turn, fault) in FAULTS.into_iter().enumerate() {
        agrees(
            project,
            fault,
            turn % 2 == 1,
            places[(turn + project.command.len()) % places.len()],
        );
    }
}

fn agrees_everywhere(project: Project) {
    for place in PLACES {
        for fault in FAULTS {
            agrees(project, fault, false, place);
            agrees(project, fault, true, place);
        }
    }
}

macro_rules! for_every_project {
    ($($name:ident: $project:expr),* $(,)?) => {
        $(#[test]
        #[ignore = "needs tools: scripts/test"]
        fn $name() {
            agrees_on_each_fault($project, &PLACES);
        })*

        mod slow_in_every_sandbox {
            use super::*;

            $(#[test]
            #[ignore = "slow: scripts/test --slow"]
            fn $name() {
                agrees_everywhere($project);
            })*
        }
    };
}

for_every_project! {
    pytest: PYTEST, unittest: UNITTEST, django: DJANGO,
    jest: JEST, vitest: VITEST, mocha: MOCHA, node: NODE, ava: AVA, tape: TAPE,
    cargo: CARGO, nextest: NEXTEST, go: GO,
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_python_in_docker() {
    agrees_on_each_fault(PYTEST, &[Place::Docker]);
    agrees_on_each_fault(UNITTEST, &[Place::Docker]);
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn pytest_with_workers_of_its_own() {
    agrees(XDIST, Fault::None, false, Place::Overlay);
    agrees(XDIST, Fault::InATest, true, Place::Overlay);
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_pytest_with_workers_of_its_own_on_each_fault() {
    agrees_on_each_fault(XDIST, &[Place::Overlay]);
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_old_versions() {
    for project in [JEST, VITEST, MOCHA, AVA, TAPE] {
        agrees_on_each_fault(
            Project {
                installed: Installed::NodeModules("REGREEN_TEST_OLD_NODE_MODULES"),
                ..project
            },
            &[Place::Overlay],
        );
    }
    for variable in ["REGREEN_TEST_PYTEST_4", "REGREEN_TEST_PYTEST_6"] {
        agrees_on_each_fault(
            Project {
                installed: Installed::ActiveVenv(variable),
                ..PYTEST
            },
            &[Place::Overlay],
        );
    }
}
