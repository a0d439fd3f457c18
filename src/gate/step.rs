//! The gate's rules, as a pure function from its history to its next action.

use crate::report::{GateReview, Stage, StageStatus};

pub(super) const MAX_LOOPS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Review(Stage),
    /// The latest review's open points stand, and the files have not changed since.
    Implement,
    Pass,
    /// This stage has used up its reviews.
    Escalate(Stage),
}

/// The reviews that reached a verdict. A blocked one decides nothing and costs nothing.
pub(super) fn verdicts(history: &[GateReview]) -> impl DoubleEndedIterator<Item = &GateReview> {
    history
        .iter()
        .filter(|review| review.status != StageStatus::Blocked)
}

pub(super) fn loops(history: &[GateReview], stage: Stage) -> usize {
    let before = [None]
        .into_iter()
        .chain(verdicts(history).map(|review| Some(review.stage)));
    let is_free = |review: &GateReview, before| {
        (review.stage, review.status, before)
            == (Stage::Spec, StageStatus::Pass, Some(Stage::Quality))
    };
    let counted = verdicts(history)
        .zip(before)
        .filter(|(review, before)| review.stage == stage && !is_free(review, *before));
    // A spec that passed at its third review is still re-checked after a quality fix, and may fail there.
    counted.count().min(MAX_LOOPS)
}

/// `tree` is the digest of the files as they are now.
pub(super) fn next(history: &[GateReview], tree: &str) -> Action {
    let Some(last) = verdicts(history).next_back() else {
        return Action::Review(Stage::Spec);
    };
    let is_spent = |stage| loops(history, stage) == MAX_LOOPS;
    match (
        last.stage,
        last.status == StageStatus::Pass,
        last.tree == tree,
    ) {
        (Stage::Quality, true, true) => Action::Pass,
        (Stage::Spec, true, true) => Action::Review(Stage::Quality),
        (stage, ..) if is_spent(stage) => Action::Escalate(stage),
        // Asking again about the same files would only be a second throw of the dice.
        (_, false, true) => Action::Implement,
        (.., false) => Action::Review(Stage::Spec),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::report::Stage::{Quality, Spec};
    use crate::report::StageStatus::{Blocked, Fail, Pass};

    /// Reviews end with each of `fates` in turn, and then fail. With its flag, someone edits meanwhile.
    fn play(fates: &[(StageStatus, bool)]) -> (Vec<GateReview>, String, Action) {
        let (mut history, mut tree, mut fates) = (Vec::new(), 0, fates.iter().copied());
        for _ in 0..1000 {
            match next(&history, &tree.to_string()) {
                Action::Review(stage) => {
                    let (status, edited) = fates.next().unwrap_or((Fail, false));
                    history.push(GateReview {
                        stage,
                        status,
                        tree: tree.to_string(),
                        ..GateReview::default()
                    });
                    tree += usize::from(edited);
                }
                Action::Implement => tree += 1,
                end => return (history, tree.to_string(), end),
            }
        }
        panic!("the gate does not end: {history:?}");
    }

    fn ending(statuses: &[StageStatus]) -> (usize, usize, Action) {
        let (history, _, end) = play(
            &statuses
                .iter()
                .map(|status| (*status, false))
                .collect::<Vec<_>>(),
        );
        (loops(&history, Spec), loops(&history, Quality), end)
    }

    #[test]
    fn a_re_check_counts_only_when_it_fails() {
        assert_eq!(ending(&[Pass, Fail, Pass, Pass]), (1, 2, Action::Pass));
        assert_eq!(
            ending(&[Pass, Fail, Fail, Pass, Pass]),
            (3, 2, Action::Pass)
        );
        assert_eq!(
            ending(&[Fail, Fail, Pass, Fail, Pass, Pass]),
            (3, 2, Action::Pass)
        );
        assert_eq!(
            ending(&[Fail, Fail, Pass, Fail, Fail]),
            (3, 1, Action::Escalate(Spec))
        );
    }

    #[test]
    fn each_stage_has_three_reviews_and_a_blocked_one_is_not_among_them() {
        assert_eq!(ending(&[]), (3, 0, Action::Escalate(Spec)));
        assert_eq!(
            ending(&[Pass, Fail, Pass, Fail, Pass, Fail]),
            (1, 3, Action::Escalate(Quality))
        );
        assert_eq!(
            ending(&[Blocked, Pass, Blocked, Pass]),
            (1, 1, Action::Pass)
        );
    }

    fn fates() -> impl Strategy<Value = Vec<(StageStatus, bool)>> {
        let status = prop::sample::select(vec![Pass, Pass, Pass, Fail, Blocked]);
        prop::collection::vec((status, prop::bool::weighted(0.3)), 0..40)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 5000, ..ProptestConfig::default() })]

        #[test]
        fn the_gate_always_ends_within_its_reviews(fates in fates()) {
            let (history, ..) = play(&fates);
            let of = |stage| verdicts(&history).filter(|review| review.stage == stage).count();
            prop_assert!(of(Quality) <= MAX_LOOPS && of(Spec) <= MAX_LOOPS + of(Quality).min(MAX_LOOPS - 1));
        }

        #[test]
        fn it_passes_only_when_both_stages_passed_on_the_final_tree(fates in fates()) {
            let (history, tree, end) = play(&fates);
            let latest: Vec<_> = verdicts(&history).rev().take(2).map(|review| (review.stage, review.status, &review.tree)).collect();
            prop_assert_eq!(end == Action::Pass, latest == [(Quality, Pass, &tree), (Spec, Pass, &tree)]);
        }

        #[test]
        fn quality_is_reviewed_only_on_a_tree_that_just_met_the_spec(fates in fates()) {
            let (history, ..) = play(&fates);
            for (index, review) in history.iter().enumerate().filter(|(_, review)| review.stage == Quality) {
                let before = verdicts(&history[..index]).next_back().unwrap();
                prop_assert_eq!((before.stage, before.status, &before.tree), (Spec, Pass, &review.tree));
            }
        }
    }
}
