//! Runs the project's linters and formatters in the form that mends, and keeps what concerns the targets.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::draft::{Draft, MechanicalEdit, Repairer};
use crate::fix::proposal::Doubt;
use crate::git::{Blob, Hunk, Overlay, Snapshot, hunks, lines};
use crate::lang::Language;
use crate::report::{Engine, StepKind};
use crate::testing::{Baseline, StepResult, TestResult};
use crate::text::count;

pub(in crate::fix) struct Fixers {
    /// Whether it takes the fixes that their tool promises to change no behaviour, or the others.
    is_safe: bool,
}

impl Repairer for Fixers {
    fn improve(&mut self, case: &RepairCase, draft: &mut Draft<'_>) -> Result<bool> {
        let edit = self.run(case, &draft.overlay, &draft.baseline)?;
        edit.map_or(Ok(false), |edit| draft.extend(edit))
    }
}

impl Fixers {
    pub fn safe() -> Self {
        Self { is_safe: true }
    }

    pub fn risky() -> Self {
        Self { is_safe: false }
    }

    /// `state` is that of the plan with `overlay`. `None` if no fixer changes anything.
    pub fn run(
        &self,
        case: &RepairCase,
        overlay: &Overlay,
        state: &Baseline,
    ) -> Result<Option<MechanicalEdit>> {
        let mut edit = MechanicalEdit {
            engine: Engine::Tool,
            overlay: overlay.clone(),
            evidence: Vec::new(),
            doubts: Vec::new(),
        };
        let mut touched = BTreeSet::new();
        let mut steps: Vec<&StepResult> = state.suite.steps.iter().collect();
        steps.retain(|it| it.obstacle.is_none() && it.step.kind != StepKind::Tests);
        // A formatter has the last word on what a linter wrote.
        steps.sort_by_key(|it| it.step.kind == StepKind::Format);
        for result in steps {
            let is_formatter = result.step.kind == StepKind::Format;
            let mut commands = result.step.fixing_commands().into_iter();
            let Some(command) = commands.find(|it| it.is_safe == self.is_safe || is_formatter)
            else {
                continue;
            };
            let problems = Problems::of(result, state);
            let before = Snapshot::Patched(edit.overlay.clone());
            let mut files = problems.files_to_mend(&touched, is_formatter);
            if problems.are_unplaced() {
                // Such a check passes only when all that it reads is clean.
                let all = case.repo.files(&before)?.into_iter();
                files.extend(all.filter(|file| Language::of(file).is_some()));
            }
            if files.is_empty() || is_formatter && !self.is_safe && touched.is_empty() {
                continue;
            }
            case.events.stage(format!("Running `{}`", command.line));
            let names = files.iter().map(String::as_str);
            let mut fixed = case
                .bed
                .rewrite(&edit.overlay, result.index, &command.line, names)?;
            for (file, blob) in fixed.iter_mut().filter(|(file, _)| problems.has_old(file)) {
                let sides = case.repo.read(&before, file)?.zip(blob.take());
                *blob = sides.and_then(|(old, new)| only_at(&old, &new, &problems.lines_in(file)));
            }
            fixed.retain(|_, blob| blob.is_some());
            let mended = match Vec::from_iter(fixed.keys())[..] {
                [] => continue,
                [file] => file.clone(),
                _ => count(fixed.len(), "file"),
            };
            edit.evidence
                .push(format!("`{}` mended {mended}.", command.line));
            if !command.is_safe {
                let doubt = format!("{} calls its own fix unsafe", command.tool);
                edit.doubts.push(Doubt::Other(doubt));
            }
            touched.extend(fixed.keys().cloned());
            edit.overlay.extend(fixed);
        }
        Ok((!touched.is_empty()).then_some(edit))
    }
}

/// What one step objects to.
struct Problems<'a> {
    targets: Vec<&'a TestResult>,
    /// Those that the change did not bring, and that are left alone.
    old: Vec<&'a TestResult>,
}

impl<'a> Problems<'a> {
    fn of(step: &StepResult, state: &'a Baseline) -> Self {
        let own = state.suite.failing().filter(|it| it.step == step.index);
        let (targets, old) = own.partition(|it| state.targets.contains(&it.id));
        Self { targets, old }
    }

    /// The step fails and names no file, as when a wrapper keeps the checker's output to itself.
    fn are_unplaced(&self) -> bool {
        !self.targets.is_empty() && self.targets.iter().all(|it| it.file.is_none())
    }

    fn has_old(&self, file: &str) -> bool {
        self.old.iter().any(|it| it.file.as_deref() == Some(file))
    }

    fn lines_in(&self, file: &str) -> Vec<usize> {
        let here = self
            .targets
            .iter()
            .filter(|it| it.file.as_deref() == Some(file));
        here.filter_map(|it| it.line).collect()
    }

    /// In a file that another fixer has `touched`, old problems cannot be told by their lines any more.
    fn files_to_mend(&self, touched: &BTreeSet<String>, is_formatter: bool) -> BTreeSet<String> {
        let with_targets = self.targets.iter().filter_map(|it| it.file.as_ref());
        let files = with_targets.chain(touched.iter().filter(|_| is_formatter));
        files
            .filter(|file| !(touched.contains(*file) && self.has_old(file)))
            .cloned()
            .collect()
    }
}

/// `old` with only those hunks of `new` that touch one of these lines. `None` if none does.
fn only_at(old: &Blob, new: &Blob, wanted: &[usize]) -> Option<Blob> {
    let touches = |hunk: &Hunk| {
        let first = hunk.old.start + usize::from(!hunk.old.is_empty());
        wanted
            .iter()
            .any(|line| (first..=hunk.old.end.max(first + 1)).contains(line))
    };
    let (mut kept, new_lines) = (lines(&old.bytes), lines(&new.bytes));
    for hunk in hunks(&old.bytes, &new.bytes)
        .into_iter()
        .rev()
        .filter(touches)
    {
        kept.splice(hunk.old, new_lines[hunk.new].iter().copied());
    }
    Some(Blob::new(kept.concat(), old.mode)).filter(|blob| blob != old)
}

#[test]
fn old_problems_in_the_same_file_stay() {
    let [old, new] = ["a\nb\nc\nd\ne\n", "A\nb\nc\nd\nE\n"].map(|it| Blob::file(it.as_bytes()));
    assert_eq!(
        *only_at(&old, &new, &[5]).unwrap().bytes,
        *b"a\nb\nc\nd\nE\n"
    );
    assert_eq!(only_at(&old, &new, &[3]), None);
}
