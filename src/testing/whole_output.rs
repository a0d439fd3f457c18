//! All that a check prints. A report keeps only the head and the tail, between which a new problem could hide.

const MAX_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct WholeOutput {
    text: String,
}

impl WholeOutput {
    pub fn push(&mut self, line: &str) {
        if self.text.len() <= MAX_BYTES {
            self.text.extend([line, "\n"]);
        }
    }

    /// `None` past the limit: a part of the problems would pass for all of them.
    pub fn text(&self) -> Option<&str> {
        (self.text.len() <= MAX_BYTES).then_some(&self.text)
    }
}

#[test]
fn output_past_the_limit_is_not_given_in_part() {
    let (mut output, line) = (WholeOutput::default(), "x".repeat(MAX_BYTES / 2));
    output.push(&line);
    assert_eq!(output.text().map(str::len), Some(line.len() + 1));
    output.push(&line);
    assert_eq!(output.text(), None);
}
