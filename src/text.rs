//! Files as people save them: decoded for reading, and written back in the same bytes.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::bytes::Regex;

/// The text of a file that is only read: UTF-8, unless a byte-order mark says otherwise. Invalid bytes
/// become U+FFFD. `None` for binary data.
pub(crate) fn decode(bytes: &[u8]) -> Option<String> {
    let (content, _, _) = UTF_8.decode(bytes);
    (!is_binary(content.as_bytes())).then(|| content.into_owned())
}

/// Git's rule: a zero byte near the start.
fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(8000)].contains(&0)
}

/// A file that may be patched or diffed. `content` has no byte-order mark and keeps the file's own line endings.
#[derive(Debug, Clone)]
pub(crate) struct Text {
    pub content: String,
    encoding: &'static Encoding,
    bom: bool,
}

impl Text {
    /// `None` for binary data. Unchanged content always encodes back to the same bytes.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        if let Some((encoding, length)) = Encoding::for_bom(bytes)
            && let Some(content) =
                encoding.decode_without_bom_handling_and_without_replacement(&bytes[length..])
        {
            return Some(Self {
                content: content.into_owned(),
                encoding,
                bom: true,
            });
        }
        if is_binary(bytes) {
            return None;
        }
        // Windows-1252 gives every byte a character, so the last choice cannot fail.
        [declared_encoding(bytes), Some(UTF_8), Some(WINDOWS_1252)]
            .into_iter()
            .flatten()
            .find_map(|encoding| {
                let content =
                    encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
                (encoding == UTF_8 || encoding.encode(&content).0 == bytes).then(|| Self {
                    content: content.into_owned(),
                    encoding,
                    bom: false,
                })
            })
    }

    /// Other content in this file's encoding; `None` if that cannot hold one of its characters.
    pub fn encode(&self, content: &str) -> Option<Vec<u8>> {
        let content = if self.bom {
            Cow::Owned(format!("\u{feff}{content}"))
        } else {
            Cow::Borrowed(content)
        };
        if self.encoding == UTF_16LE {
            return Some(content.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Some(content.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, unmappable) = self.encoding.encode(&content);
        (!unmappable).then(|| bytes.into_owned())
    }

    /// The line ending that most of the file's lines have.
    pub fn newline(&self) -> &'static str {
        newline_of(&self.content)
    }
}

pub(crate) fn newline_of(content: &str) -> &'static str {
    if content.matches("\r\n").count() * 2 > content.matches('\n').count() {
        "\r\n"
    } else {
        "\n"
    }
}

/// The encoding named by a `coding:` comment in the first two lines (PEP 263).
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    static COOKIE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\A(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)").expect("valid")
    });
    let head = &bytes[..bytes.len().min(400)];
    if !head.windows(6).any(|window| window == b"coding") {
        return None;
    }
    let label = String::from_utf8_lossy(&COOKIE.captures(head)?[1])
        .to_lowercase()
        .replace("latin-", "latin");
    Encoding::for_label_no_replacement(label.as_bytes())
        .filter(|encoding| encoding.is_ascii_compatible())
}

/// At most `limit` bytes of `text`: its start and its end, with the size of the gap between them.
pub(crate) fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let head = text.floor_char_boundary(limit / 2);
    let tail = text.ceil_char_boundary(text.len() - limit / 2);
    Cow::Owned(format!(
        "{} [{} bytes left out] {}",
        &text[..head],
        tail - head,
        &text[tail..]
    ))
}

/// "1 test", "2 tests".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_file_encodes_back_to_its_bytes(
            head in prop::sample::select(vec![&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"# coding: shift_jis\n"]),
            body in prop::collection::vec(1u8.., 0..40),
        ) {
            let bytes = [head, &body].concat();
            let text = Text::decode(&bytes).unwrap();
            prop_assert_eq!(text.encode(&text.content), Some(bytes));
        }
    }

    #[test]
    fn a_file_that_is_only_read_is_utf8_unless_it_is_marked() {
        for bytes in [
            &b"\xc3\xa9"[..],
            b"\xef\xbb\xbf\xc3\xa9",
            b"\xff\xfe\xe9\0",
            b"\xfe\xff\0\xe9",
        ] {
            assert_eq!(decode(bytes).as_deref(), Some("é"));
        }
        assert_eq!(decode(b"caf\xe9").as_deref(), Some("caf\u{fffd}"));
        assert_eq!(decode(b"\x89PNG\0"), None);
    }

    #[test]
    fn a_coding_comment_picks_the_encoding() {
        let text = Text::decode(b"# coding: koi8-r\n# \xc4\xc1\n").unwrap();
        assert!(text.content.ends_with("да\n"));
        assert_eq!(text.encode("é"), None);
    }

    #[test]
    fn clipping_keeps_both_ends_on_character_boundaries() {
        assert_eq!(clip("ééééé", 5), "é [6 bytes left out] é");
    }
}
