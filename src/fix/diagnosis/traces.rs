//! Suspects from stack traces alone, for a language that has no edit grammar and so no statements to rank.

use super::Diagnosis;
use crate::report::Suspect;

/// The frames of the failing tests that lie in the code under test, innermost first.
pub(super) fn suspects(diagnosis: &Diagnosis, limit: usize) -> Vec<Suspect> {
    let mut frames = Vec::new();
    for &test in &diagnosis.failing {
        frames.extend(diagnosis.tests[test].frames.iter().rev().enumerate());
    }
    frames.sort_by_key(|(depth, _)| *depth);
    let mut shown: Vec<Suspect> = Vec::new();
    for (_, frame) in frames {
        let Some(file) = diagnosis
            .codebase
            .files
            .iter()
            .find(|it| it.subject.path == frame.file)
        else {
            continue;
        };
        let is_shown = shown
            .iter()
            .any(|it| it.file == frame.file && it.line == frame.line);
        let is_in_a_test = file
            .test_lines
            .iter()
            .any(|test| test.contains(&frame.line));
        if is_shown || is_in_a_test || shown.len() == limit {
            continue;
        }
        shown.push(Suspect {
            score: (1000.0 / (shown.len() + 1) as f64).round() / 1000.0,
            ..Suspect::at(&frame.file, &file.source.text, frame.line)
        });
    }
    shown
}
