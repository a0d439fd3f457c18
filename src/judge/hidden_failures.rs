//! A test that failed before is not the change's fault. Making the project's command pass in spite of it is.

use super::rules::{FAILING_TEST_EDITED, TEST_REMOVED};
use super::verdict::{Blocks, VerdictBuilder};
use crate::report::StepStatus;
use crate::testing::{Comparison, Suite};

pub(super) fn check(
    before: &Suite,
    after: &Suite,
    comparison: &Comparison<'_>,
    verdict: &mut VerdictBuilder,
) {
    let Some(failure) = comparison.old_failures.iter().find(|it| it.is_test()) else {
        return;
    };
    let ignored_before = before.steps.iter().any(|it| it.ignores_failures);
    if let Some(result) = after
        .steps
        .iter()
        .find(|it| it.ignores_failures && !ignored_before)
    {
        let finding = format!(
            "`{}` still fails, and `{}` now exits 0 all the same.",
            failure.id,
            result.step.name()
        );
        verdict.add(
            FAILING_TEST_EDITED,
            Blocks::Always,
            failure.file.as_deref(),
            failure.line,
            &finding,
        );
    }
    let earlier = before.by_id();
    let left_out = comparison.old_failures.iter().find_map(|test| {
        let step = after.step(earlier.get(test.id.as_str())?.step)?;
        (test.is_test() && step.status == StepStatus::Passed).then_some((test, step))
    });
    if let Some((test, result)) = left_out {
        let finding = format!(
            "`{}` still fails, and `{}` no longer runs it.",
            test.id,
            result.step.name()
        );
        verdict.add(
            TEST_REMOVED,
            Blocks::Always,
            test.file.as_deref(),
            test.line,
            &finding,
        );
    }
}
