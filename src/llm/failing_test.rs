//! A test's result as a model is told it.

use super::Reader;
use crate::testing::{Place, TestResult};
use crate::text::clip;

const MESSAGE_BYTES: usize = 1_200;
const DETAILS_BYTES: usize = 1_800;
const INNER_FRAMES: usize = 3;
/// In a line longer than this, the place of a difference is hard to find, or is clipped away.
const LONG_LINE: usize = 120;

impl Reader<'_> {
    /// Its id, the lines on the way to its failure, its message and its details. Masked.
    pub fn test_result(&self, test: &TestResult) -> String {
        let masker = self.masker();
        let (message, details) = (masker.mask(&test.message), masker.mask(&test.details));
        let mut parts = vec![clip(&test.id, 300).into_owned()];
        parts.extend(trail(test).iter().map(|place| self.line_at(place)));
        parts.push(clip(&with_visible_space(&message), MESSAGE_BYTES).into_owned());
        if details.is_empty() {
            parts.extend(first_difference(&message));
        }
        parts.push(clip(&with_visible_space(&details), DETAILS_BYTES).into_owned());
        // `pytest.raises` and `pytest.fail` end inside pytest.
        let library = test.library.iter().filter(|name| *name != "_pytest");
        parts.extend(library.map(|name| format!("It ends inside the dependency `{name}`.")));
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }

    fn line_at(&self, Place { file, line }: &Place) -> String {
        let text = self.text(file).map(|text| text.content).unwrap_or_default();
        match self
            .masker()
            .mask(&text)
            .lines()
            .nth(line.saturating_sub(1))
        {
            Some(code) => format!("  {file}:{line}: {}", clip(code.trim(), 200)),
            None => format!("  {file}:{line}"),
        }
    }
}

/// The test's own line, then the innermost frames.
fn trail(test: &TestResult) -> Vec<Place> {
    let own = test
        .file
        .clone()
        .zip(test.line)
        .map(|(file, line)| Place { file, line });
    let inner = &test.frames[test.frames.len().saturating_sub(INNER_FRAMES)..];
    let mut places = Vec::new();
    for place in own.iter().chain(inner) {
        if !places.contains(place) {
            places.push(place.clone());
        }
    }
    places
}

/// Escapes what looks like a space or like nothing, and names the white space that ends a line.
fn with_visible_space(text: &str) -> String {
    let is_unseen = |c: char| {
        let has_no_width = matches!(
            c,
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'
        );
        has_no_width || (c.is_whitespace() || c.is_control()) && c != ' ' && c != '\t'
    };
    let visible = |line: &str| {
        let mut shown = String::new();
        for c in line.chars() {
            if is_unseen(c) {
                shown.extend(c.escape_default());
            } else {
                shown.push(c);
            }
        }
        // A line of a diff that holds only its margin says nothing by its spaces.
        let ending = &shown[shown.trim_end().len()..];
        match ending.is_empty() || !line.contains(char::is_alphanumeric) {
            true => shown,
            false => format!("{shown}[line ends in {ending:?}]"),
        }
    };
    text.trim_matches('\n')
        .split('\n')
        .map(visible)
        .collect::<Vec<_>>()
        .join("\n")
}

/// For two long lines in a row that start alike after their labels, as with `left: ...` and `right: ...`.
fn first_difference(message: &str) -> Option<String> {
    let lines: Vec<&str> = message.lines().collect();
    lines.windows(2).find_map(|pair| {
        let [(one_label, one), (other_label, other)] =
            [pair[0].split_once(':')?, pair[1].split_once(':')?];
        let (one, other) = (one.trim_start(), other.trim_start());
        let same = one.floor_char_boundary(
            one.bytes()
                .zip(other.bytes())
                .take_while(|(a, b)| a == b)
                .count(),
        );
        if one.len().min(other.len()) < LONG_LINE || same < 20 || one == other {
            return None;
        }
        let around = |label: &str, text: &str| {
            let part = &text[text.floor_char_boundary(same.saturating_sub(40))
                ..text.floor_char_boundary(same + 60)];
            format!("{}: ...{part}...", clip(label.trim(), 40))
        };
        Some(format!(
            "First difference:\n{}\n{}",
            around(one_label, one),
            around(other_label, other)
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_space_that_would_go_unseen_is_shown() {
        assert_eq!(
            with_visible_space("unit kg \n+ \n1\u{a0}000\r\n\tindented\n"),
            "unit kg [line ends in \" \"]\n+ \n1\\u{a0}000\\r\n\tindented"
        );
    }

    #[test]
    fn a_difference_deep_in_two_long_lines_is_found() {
        let list = |middle: &str| format!("[{}{middle}, {}]", "é, ".repeat(400), "2, ".repeat(400));
        let message = format!(
            "assertion failed\n  left: {}\n right: {}",
            list("2140"),
            list("86421")
        );
        let found = first_difference(&message).unwrap();
        assert!(
            found.contains("2140") && found.contains("86421") && found.len() < 300,
            "{found}"
        );
        assert_eq!(first_difference("left: 1\nright: 2"), None);
    }
}
