//! What the warnings on ordinary work say, and who has to hear them.

use crate::lang::{Role, role_of};
use crate::report::Violation;
use crate::rules::RuleId;

/// Whether a warning says that something went untested, or is tested less or otherwise than it was.
/// The user of a coding agent hears these.
pub(crate) fn is_about_the_tests(warning: &Violation) -> bool {
    warning.is_any_of(&[
        RuleId::IncompleteRun,
        RuleId::NoTestReport,
        RuleId::ExpectationChanged,
        RuleId::TestRemoved,
        RuleId::TestWeakened,
        RuleId::CheckSilenced,
    ])
}

/// Whether only a person, or a spec that a person wrote, can let this warning pass.
pub(crate) fn needs_a_person(warning: &Violation) -> bool {
    warning.is_any_of(&[RuleId::FailingTestEdited])
}

/// For an agent that has edited the settings which it is judged by.
pub(crate) fn user_config_edited() -> Violation {
    Violation {
        rule: RuleId::ProtectedConfig.name().into(),
        message:
            "The user's own config of regreen has changed during this turn. Put it back as it was."
                .into(),
        ..Violation::default()
    }
}

/// For a breach that would block a repair. `None` if the warning is routine: ordinary work does this all the time, and there is nothing to do.
pub(super) fn on_ordinary_work(rule: RuleId, file: Option<&str>) -> Option<&'static str> {
    let is_in_tests = file.is_some_and(|file| role_of(file) == Role::Test);
    Some(match rule {
        RuleId::ProtectedTest
        | RuleId::ProtectedCi
        | RuleId::ProtectedDependencies
        | RuleId::TooManyFiles
        | RuleId::TooManyLines
        | RuleId::FileRemoved
        | RuleId::DroppedCode => return None,
        RuleId::DynamicCode | RuleId::Subprocess | RuleId::Network | RuleId::DeletesFiles
            if is_in_tests =>
        {
            return None;
        }
        RuleId::DynamicCode | RuleId::Subprocess | RuleId::Network | RuleId::DeletesFiles => {
            "Make sure that no outside input can steer it."
        }
        RuleId::ProtectedSecret => "Make sure that it holds no real secret.",
        RuleId::ProtectedConfig => {
            "The new settings judge later changes, so have a person read them."
        }
        RuleId::ProtectedPath => "Have its owner read the change.",
        RuleId::OpaqueFile => "Make sure of where it comes from.",
        RuleId::CheckSilenced => {
            "Mend what the check reports instead, unless the check is wrong here."
        }
        RuleId::FailingTestEdited => "Make sure that the test was wrong, and not the code.",
        RuleId::TestRemoved | RuleId::TestWeakened => "Make sure that nothing goes unchecked.",
        RuleId::NoTestReport => {
            "Have the command write JUnit XML, and name that file with --junit."
        }
        _ => "Make sure that this is meant.",
    })
}
