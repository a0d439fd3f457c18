//! The head and tail of what a process printed, in bounded memory.

use std::collections::VecDeque;

const HEAD: usize = 16 << 10;
const TAIL: usize = 48 << 10;

#[derive(Debug, Default)]
pub(super) struct CapturedOutput {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total: u64,
}

impl CapturedOutput {
    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let (head, rest) = bytes.split_at(bytes.len().min(HEAD - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL));
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    pub fn text(&self) -> String {
        let mut bytes = self.head.clone();
        let left_out = self.total - (self.head.len() + self.tail.len()) as u64;
        if left_out > 0 {
            bytes.extend(format!("\n[{left_out} bytes left out]\n").bytes());
        }
        bytes.extend(&self.tail);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_its_start_and_its_end() {
        let mut transcript = CapturedOutput::default();
        transcript.push(b"first");
        (0..100).for_each(|_| transcript.push(&[b'.'; 10_000]));
        transcript.push(b"last");
        let text = transcript.text();
        assert!(
            text.starts_with("first") && text.ends_with("last") && text.contains("bytes left out")
        );
        assert!(text.len() < HEAD + TAIL + 100);
    }
}
