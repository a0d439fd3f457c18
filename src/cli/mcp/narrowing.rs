//! The caller is the one whose work is judged, so tests of its own choice cannot approve that work.

/// The arguments that leave out, replace or excuse some of what the project runs.
const ARGUMENTS: &[&str] = &["test", "junit", "select", "known_failure", "no_checks"];

/// Ends the description of each of those arguments.
pub(super) const NOTICE: &str = "With it nothing is approved";

pub(super) fn narrows(argument: &str) -> bool {
    ARGUMENTS.contains(&argument)
}

/// Why a pass of this command line does not count, if it does not.
pub(super) fn reason(words: &[String]) -> Option<String> {
    let is_given = |argument: &&&str| {
        let flag = format!("--{}", argument.replace('_', "-"));
        words
            .iter()
            .any(|word| word.split('=').next() == Some(&flag))
    };
    let given: Vec<String> = ARGUMENTS
        .iter()
        .filter(is_given)
        .map(|argument| format!("`{argument}`"))
        .collect();
    (!given.is_empty()).then(|| {
        format!(
            "this call narrowed or replaced the project's tests, and only a call without {} can approve",
            given.join(" and ")
        )
    })
}
