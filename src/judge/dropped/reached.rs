//! Whether the old tests reached the code that a change drops.

use super::DroppedCode;
use crate::error::Result;
use crate::git::Overlay;
use crate::judge::rules::DROPPED_CODE;
use crate::judge::runner::ChangeRunner;
use crate::judge::verdict::{Blocks, VerdictBuilder};
use crate::lang::Language;
use crate::testing::{Request, TestResult};

/// More dropped pieces than this are judged together.
const MAX_SINGLE_RUNS: usize = 6;

pub(in crate::judge) fn check_reached(
    runner: &ChangeRunner<'_>,
    pieces: &[DroppedCode],
    verdict: &mut VerdictBuilder,
) -> Result<()> {
    if pieces.is_empty() {
        return Ok(());
    }
    // Tests that did not load, or did not end, say nothing about the code that they would have reached.
    let is_blind = runner
        .baseline
        .suite
        .failing()
        .any(|test| test.may_hide_tests() || test.cut_short);
    let none_reached = is_blind || !is_reached(runner, pieces)?;
    for (index, piece) in pieces.iter().enumerate() {
        let may_run_alone = pieces.len() > 1 && index < MAX_SINGLE_RUNS;
        if none_reached || may_run_alone && !is_reached(runner, std::slice::from_ref(piece))? {
            let blocks = if is_blind && !piece.is_definition {
                Blocks::Never
            } else {
                Blocks::Repairs
            };
            let finding = format!("The patch drops {}, which no test reached.", piece.what);
            verdict.add(
                DROPPED_CODE,
                blocks,
                Some(&piece.path),
                Some(piece.line),
                &finding,
            );
        }
    }
    Ok(())
}

/// Runs the old code with each piece made to end the process, and sees whether the suite notices.
fn is_reached(runner: &ChangeRunner<'_>, pieces: &[DroppedCode]) -> Result<bool> {
    let suite = runner.run(&with_aborts(runner, pieces)?, Request::default())?;
    if !suite.complete || suite.failing().any(|test| test.may_hide_tests()) {
        return Ok(true);
    }
    let (now, baseline) = (suite.by_id(), runner.baseline);
    let differs = |test: &TestResult| {
        now.get(test.id.as_str())
            .is_none_or(|it| it.outcome != test.outcome || it.cut_short)
    };
    let mut steady = baseline
        .suite
        .tests
        .iter()
        .filter(|test| test.is_test() && !baseline.flaky.contains(&test.id));
    Ok(steady.any(differs))
}

/// The old code, with a statement that no handler can catch at the start of each piece.
fn with_aborts(runner: &ChangeRunner<'_>, pieces: &[DroppedCode]) -> Result<Overlay> {
    let mut overlay = runner.old_overlay()?;
    for file in pieces.chunk_by(|a, b| a.old_path == b.old_path) {
        let mut entries: Vec<usize> = file.iter().map(|piece| piece.entry).collect();
        entries.sort_unstable();
        let path = &file[0].old_path;
        let edited = runner.edited(&runner.change.old, path, |text| {
            let Some(language) = Language::of(path) else {
                return;
            };
            for at in entries.into_iter().rev() {
                text.insert_str(at, &language.spec().injection.abort_statement(&text[..at]));
            }
        })?;
        overlay.extend(edited.map(|blob| (path.clone(), Some(blob))));
    }
    Ok(overlay)
}
