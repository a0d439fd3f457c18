//! Notices a model that keeps repeating itself.

use super::history::CallResult;

const REPEATS: usize = 3;
const LONGEST_CYCLE: usize = 4;
const ERRORS_IN_A_ROW: usize = 6;

#[derive(Default)]
pub(super) struct LoopDetector {
    /// Each step's calls since the last loop.
    steps: Vec<String>,
    errors: usize,
    count: usize,
}

impl LoopDetector {
    /// If this step completes a loop, how many there have been.
    pub fn after(&mut self, results: &[CallResult]) -> Option<usize> {
        let calls = results
            .iter()
            .map(|result| format!("{} {:?}", result.call.name, result.call.arguments));
        self.steps.push(calls.collect());
        self.errors = if results.iter().all(|result| result.is_error) {
            self.errors + 1
        } else {
            0
        };
        let cycles = |period: usize| {
            let tail = self
                .steps
                .len()
                .checked_sub(period * REPEATS)
                .map(|start| &self.steps[start..]);
            tail.is_some_and(|tail| tail[period..] == tail[..tail.len() - period])
        };
        if self.errors < ERRORS_IN_A_ROW && !(1..=LONGEST_CYCLE).any(cycles) {
            return None;
        }
        *self = Self {
            count: self.count + 1,
            ..Self::default()
        };
        Some(self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::super::history::Call;
    use super::*;

    /// The steps, counted from 1, at which a loop is found. A capital letter is a call that failed.
    fn found(steps: &str) -> Vec<usize> {
        let mut detector = LoopDetector::default();
        let mut is_loop = |name: char| {
            let call = Call {
                id: String::new(),
                name: name.into(),
                arguments: Ok(().into()),
            };
            detector
                .after(&[CallResult {
                    call,
                    output: String::new(),
                    is_error: name.is_uppercase(),
                }])
                .is_some()
        };
        steps
            .chars()
            .zip(1..)
            .filter(|(name, _)| is_loop(*name))
            .map(|(_, step)| step)
            .collect()
    }

    #[test]
    fn repeats_cycles_and_runs_of_errors_are_loops() {
        assert_eq!(found("aaaaaa"), [3, 6]);
        assert_eq!(found("xababab"), [7]);
        assert_eq!(found("ABCDEF"), [6]);
    }

    #[test]
    fn testing_after_each_new_edit_is_no_loop() {
        assert!(found("atbtctdtet").is_empty());
    }
}
