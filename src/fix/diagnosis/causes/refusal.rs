//! Finds the function that does not take the arguments of the call at which a test fails.

use super::Cause;
use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::files::Files;
use crate::lang::spec::testing::TEST_WORDS;
use crate::lang::{Call, Role, line_of};
use crate::report::Suspect;
use crate::rules::Document;
use crate::rules::definitions::{Definition, definitions};
use crate::testing::TestResult;

const MAX_FAILURES: usize = 5;
const CONSTRUCTORS: &[&str] = &["__init__", "constructor"];

pub(super) fn find(case: &RepairCase) -> Result<Option<Cause>> {
    let files = Files::new(case.repo, case.start);
    let may_be_refused = |test: &&TestResult| {
        let mut signs = TEST_WORDS.missing_name_errors.iter();
        !test.is_test() || signs.any(|sign| test.message.contains(sign))
    };
    for test in case
        .baseline
        .target_results()
        .filter(may_be_refused)
        .take(MAX_FAILURES)
    {
        let Some(at) = test.frames.last() else {
            continue;
        };
        let Some(caller) = files.document(&at.file)? else {
            continue;
        };
        let calls = caller
            .nodes()
            .filter(|it| line_of(*it) == at.line)
            .filter_map(|it| caller.call(it));
        for call in calls.filter(|it| !it.spreads() && test.message.contains(it.method)) {
            let modules = files.mentioning(call.method, &caller.path)?;
            let mut product = modules.iter().filter(|it| it.role == Role::Source);
            if let Some(cause) = product.find_map(|module| refusal(module, &caller, &call, test)) {
                return Ok(Some(cause));
            }
        }
    }
    Ok(None)
}

fn refusal(
    module: &Document,
    caller: &Document,
    call: &Call<'_>,
    test: &TestResult,
) -> Option<Cause> {
    let is_callee = |it: &Definition<'_>| {
        it.name == call.method || it.owner == call.method && CONSTRUCTORS.contains(&it.name)
    };
    let mut refusing: Vec<Definition<'_>> =
        definitions(module).into_iter().filter(is_callee).collect();
    refusing.retain(|it| it.signature(module).is_some_and(|it| !it.accepts(call)));
    // Of namesakes, the error names the class of the right one.
    let callee = refusing
        .iter()
        .min_by_key(|it| !test.message.contains(it.owner))?;
    let (line, parameters) = (line_of(callee.node), callee.signature(module)?.shown);
    let function = format!("`{}{parameters}` at {}:{line}", callee.name, module.path);
    let place = format!("{}:{}", caller.path, line_of(call.node));
    Some(Cause {
        finding: format!("{function} does not take the arguments that {place} gives it."),
        remedy: format!("Make {function} and the call at {place} agree."),
        suspects: vec![Suspect::at(&module.path, &module.text, line)],
    })
}
