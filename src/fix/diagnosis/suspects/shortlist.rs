//! The few suspects that a report shows.

use super::Suspicion;
use crate::fix::diagnosis::{Diagnosis, traces};
use crate::report::Suspect;
use crate::weights::suspicion;

pub(super) const SHORTLIST: usize = 10;
/// Lines this near a listed suspect are read together with it, and are not listed again.
const NEARBY: usize = 2;

/// The suspects to show: the likeliest lines, spread out so that one function does not fill the list.
pub(in crate::fix) fn shortlist(
    diagnosis: &Diagnosis,
    mut suspicions: Vec<Suspicion>,
) -> Vec<Suspect> {
    let named = diagnosis.causes.iter().flat_map(|it| it.suspects.clone());
    let mut shown: Vec<Suspect> = named.collect();
    if suspicions.is_empty() {
        shown.extend(traces::suspects(diagnosis, SHORTLIST));
        if shown.is_empty() {
            shown.clone_from(&diagnosis.named_definitions);
        }
        return shown;
    }
    suspicions.retain(|it| {
        let file = &diagnosis.codebase.files[it.file].subject.path;
        !shown
            .iter()
            .any(|other| (&other.file, other.line) == (file, it.line))
    });
    let top = suspicions
        .iter()
        .map(|suspicion| suspicion.score)
        .fold(f32::MIN_POSITIVE, f32::max);
    while shown.len() < SHORTLIST {
        let Some(best) = suspicions
            .iter()
            .rev()
            .max_by(|a, b| a.score.total_cmp(&b.score))
            .cloned()
        else {
            break;
        };
        suspicions
            .retain(|other| other.file != best.file || other.line.abs_diff(best.line) > NEARBY);
        for other in suspicions
            .iter_mut()
            .filter(|other| (other.file, other.region) == (best.file, best.region))
        {
            other.score *= if other.line.abs_diff(best.line) <= 2 * NEARBY {
                suspicion::NEAR_LISTED_SUSPECT
            } else {
                suspicion::IN_FUNCTION_OF_LISTED_SUSPECT
            };
        }
        let file = &diagnosis.codebase.files[best.file];
        shown.push(Suspect {
            score: (f64::from(best.score / top) * 1000.0).round() / 1000.0,
            ..Suspect::at(&file.subject.path, &file.source.text, best.line)
        });
    }
    shown
}
