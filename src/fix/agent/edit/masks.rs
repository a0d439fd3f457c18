//! A model edits a file as it was shown, with secrets masked. This puts the real lines back.

use crate::git::hunks;
use crate::secrets::MASK;

/// `shown` is `real` masked, line for line, and `edited` is what the model made of it.
pub fn unmask(real: &str, shown: &str, edited: &str) -> Result<String, String> {
    if real == shown {
        return Ok(edited.to_owned());
    }
    let (real, edited_lines): (Vec<_>, Vec<_>) = (real.lines().collect(), edited.lines().collect());
    let (mut lines, mut done) = (Vec::<&str>::new(), 0);
    for hunk in hunks(shown.as_bytes(), edited.as_bytes()) {
        let written = &edited_lines[hunk.new];
        if written.iter().any(|line| line.contains(MASK)) {
            return Err(format!(
                "A line with {MASK} hides a secret, and cannot be changed or moved."
            ));
        }
        lines.extend(real[done..hunk.old.start].iter().chain(written));
        done = hunk.old.end;
    }
    lines.extend(&real[done..]);
    Ok(lines.join("\n") + if edited.ends_with('\n') { "\n" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_never_takes_the_place_of_a_secret() {
        let (real, shown) = ("a\nkey = 's3'\n", "a\nkey = '[masked]'\n");
        assert_eq!(
            unmask(real, shown, "b\nc\nkey = '[masked]'\n").unwrap(),
            "b\nc\nkey = 's3'\n"
        );
        assert!(unmask(real, shown, "a\nKEY = '[masked]'\n").is_err());
    }
}
