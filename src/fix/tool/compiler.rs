//! Mends a build as the compiler suggests.

use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::draft::{Draft, MechanicalEdit, Repairer};
use crate::fix::files::Files;
use crate::fix::proposal::Doubt;
use crate::report::Engine;
use crate::testing::{Request, Splice, Suggestion};

/// A compiler may offer several guesses for one error.
const MAX_GUESSES: usize = 3;

pub(in crate::fix) struct CompilerSuggestions;

impl Repairer for CompilerSuggestions {
    /// All that the compiler is sure of at once; failing that, the first of its guesses that builds.
    fn improve(&mut self, case: &RepairCase, draft: &mut Draft<'_>) -> Result<bool> {
        let targets = draft.baseline.target_results();
        let offered = targets.flat_map(|it| it.suggestions.iter().cloned());
        let (certain, guesses): (Vec<_>, Vec<_>) = offered.partition(|it| it.is_certain);
        if !certain.is_empty() {
            return draft.extend(applied(case, draft, &certain)?);
        }
        for guess in guesses.chunks(1).take(MAX_GUESSES) {
            case.events.stage("Trying the compiler's suggestions");
            let mut edit = applied(case, draft, guess)?;
            let suite = case.bed.run(&edit.overlay, &Request::default())?;
            if suite
                .failing()
                .all(|it| it.is_check() && !it.may_hide_tests())
            {
                let doubt = "the compiler is not sure of its suggestion";
                edit.doubts.push(Doubt::Other(doubt.into()));
                return draft.extend(edit);
            }
        }
        Ok(false)
    }
}

/// A suggestion that touches an earlier one is left for the next build.
fn applied(case: &RepairCase, draft: &Draft<'_>, all: &[Suggestion]) -> Result<MechanicalEdit> {
    let mut by_file = std::collections::BTreeMap::<&str, Vec<Splice>>::new();
    for suggestion in all {
        let taken = by_file.entry(&suggestion.file).or_default();
        let touches = |new: &Splice| {
            taken
                .iter()
                .any(|old| old.range.start <= new.range.end && new.range.start <= old.range.end)
        };
        if !suggestion.splices.iter().any(touches) {
            taken.extend(suggestion.splices.iter().cloned());
        }
    }
    let mut files = Files::new(case.repo, &draft.overlay);
    for (path, splices) in by_file {
        files.splice(path, &splices)?;
    }
    Ok(MechanicalEdit {
        engine: Engine::Tool,
        overlay: files.overlay,
        evidence: vec!["The compiler suggested the edit.".into()],
        doubts: Vec::from_iter(files.edits_tests.then_some(Doubt::UpdatesTests)),
    })
}
