//! Edits work on text with plain newlines. This gives a file its own endings and encoding back.

use crate::git::hunks;
use crate::text::Text;

pub fn plain(content: &str) -> String {
    content.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// `content` as `old` was saved: unchanged lines keep their endings, and new ones get the usual one.
pub fn saved_like(old: &Text, content: &str) -> Result<Vec<u8>, String> {
    let content = plain(content);
    let (old_lines, new_lines): (Vec<_>, Vec<_>) = (
        old.content.split_inclusive('\n').collect(),
        content.split_inclusive('\n').collect(),
    );
    let usual = old.newline();
    let mut endings = Vec::new();
    let mut done = 0;
    let ending_of = |line: &&str| match line.strip_suffix('\n') {
        Some(rest) if rest.ends_with('\r') => "\r\n",
        Some(_) => "\n",
        None => usual,
    };
    for hunk in hunks(old.content.as_bytes(), content.as_bytes()) {
        endings.extend(old_lines[done..hunk.old.start].iter().map(ending_of));
        endings.extend(hunk.new.map(|_| usual));
        done = hunk.old.end;
    }
    endings.extend(old_lines[done..].iter().map(ending_of));
    let saved: String = new_lines
        .iter()
        .zip(endings)
        .map(|(line, ending)| line.replace('\n', ending))
        .collect();
    old.encode(&saved).ok_or_else(|| {
        "The file's encoding cannot hold a character that you wrote. Use an escape.".into()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn saved(old: &[u8], content: &str) -> Result<Vec<u8>, String> {
        saved_like(&Text::decode(old).unwrap(), content)
    }

    #[test]
    fn a_file_keeps_its_mark_its_encoding_and_each_line_s_ending() {
        assert_eq!(
            saved(b"\xef\xbb\xbfa\r\nb\nc\r\n", "a\nb\nx\nc\n").unwrap(),
            b"\xef\xbb\xbfa\r\nb\nx\r\nc\r\n"
        );
        assert_eq!(
            saved(b"\xff\xfea\0\n\0", "é\n").unwrap(),
            b"\xff\xfe\xe9\0\n\0"
        );
        assert_eq!(saved(b"\xe9\n", "é\nü\n").unwrap(), b"\xe9\n\xfc\n");
        assert!(saved(b"\xe9\n", "→\n").is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_endings_differ_from_what_was_written(old in "([ab]?\r?\n){0,9}c?", new in "([ab]?\n){0,9}c?") {
            prop_assert_eq!(saved(old.as_bytes(), &plain(&old)).unwrap(), old.as_bytes());
            prop_assert_eq!(plain(&String::from_utf8(saved(old.as_bytes(), &new).unwrap()).unwrap()), new);
        }
    }
}
