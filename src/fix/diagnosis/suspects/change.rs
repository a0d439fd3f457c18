//! Raises the statements that the change wrote, and most of all those in the culprit hunk.

use super::Ranking;
use crate::weights::{line, suspicion};

impl Ranking<'_> {
    pub(super) fn weigh_the_change(&mut self) {
        let diagnosis = self.diagnosis;
        let Some(branch) = &diagnosis.branch else {
            return;
        };
        let top = self
            .found
            .values()
            .map(|suspicion| suspicion.score)
            .fold(suspicion::MIN_CULPRIT_BONUS, f32::max);
        for id in self.ids() {
            let (path, lines) = (
                &diagnosis.codebase.files[id.0].subject.path,
                self.sites[id.0][id.1].lines.clone(),
            );
            let Some(change) = branch.file(path) else {
                continue;
            };
            let mut culprits = diagnosis
                .blame
                .iter()
                .flat_map(|blame| &blame.culprits)
                .filter(|culprit| culprit.file == *path);
            let culprit = culprits.find(|culprit| {
                culprit.line_start <= *lines.end() && *lines.start() <= culprit.line_end
            });
            if let Some(suspicion) = self.found.get_mut(&id) {
                let written: Vec<usize> = lines.filter(|line| change.adds_line(*line)).collect();
                suspicion.score *= if written.is_empty() {
                    1.0
                } else {
                    suspicion::CHANGED
                };
                if culprit.is_some() {
                    suspicion.score = suspicion::IN_CULPRIT_HUNK * suspicion.score + top;
                    if let Some(first) = written.first()
                        && !written.contains(&suspicion.line)
                    {
                        suspicion.line = *first;
                    }
                }
                for line in written {
                    *suspicion.line_weights.entry(line).or_insert(1.0) *= line::CHANGED;
                }
            }
        }
    }
}
