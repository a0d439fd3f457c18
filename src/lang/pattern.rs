//! Lists of names in which `*` stands for any text.

/// Whether `name` fits one of the patterns. Only a pattern's first `*` is a wildcard.
pub(crate) fn matches_any(patterns: &[&str], name: &str) -> bool {
    // Checks ask this of every node, and the first byte rules most patterns out.
    let first = name.as_bytes().first();
    patterns.iter().any(|pattern| {
        let start = pattern.as_bytes().first();
        (start == first || start == Some(&b'*')) && fits(pattern, name)
    })
}

fn fits(pattern: &str, name: &str) -> bool {
    match pattern.bytes().position(|byte| byte == b'*') {
        Some(star) => name
            .strip_prefix(&pattern[..star])
            .is_some_and(|rest| rest.ends_with(&pattern[star + 1..])),
        None => pattern == name,
    }
}

#[test]
fn a_star_stands_for_any_text() {
    let patterns = ["exact", "test_*.py", "*.snap", "ab*ba"];
    for name in ["exact", "test_.py", "test_a.py", ".snap", "a.snap", "abba"] {
        assert!(matches_any(&patterns, name), "{name}");
    }
    for name in ["", "exactly", "test_a.pyc", "snap", "aba"] {
        assert!(!matches_any(&patterns, name), "{name}");
    }
}
