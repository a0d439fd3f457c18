//! How each test framework is told to write its snapshots anew.

use super::{Framework, Tool};
use crate::plan::Step;

/// What a test that compares with stored output has in its file or its message, in lower case.
pub(crate) const SIGNS: &[&str] = &["snapshot", "golden", "expect!", "trybuild"];

/// The step's command with the flags or variables for that. `None` if its framework has none.
pub(crate) fn updating_command(step: &Step) -> Option<String> {
    let (Some(Tool::Framework(framework)), command) = (step.tool, &step.command) else {
        return None;
    };
    Some(match framework {
        // syrupy, pytest-snapshot and snapshottest
        Framework::Pytest => format!("{command} --snapshot-update"),
        Framework::Jest => format!("{command} -u --watchAll=false"),
        Framework::Vitest => format!("{command} --run -u"),
        Framework::Ava => format!("{command} -u"),
        Framework::NodeTest => command.replacen(" --test", " --test-update-snapshots --test", 1),
        // insta, expect-test and trybuild
        Framework::CargoTest | Framework::Nextest => {
            format!("INSTA_UPDATE=always UPDATE_EXPECT=1 TRYBUILD=overwrite {command}")
        }
        // The flag that tests with golden files define by custom
        Framework::GoTest => format!("{command} -update"),
        Framework::Unittest
        | Framework::Django
        | Framework::Mocha
        | Framework::Tape
        | Framework::Maven
        | Framework::Gradle => return None,
    })
}
