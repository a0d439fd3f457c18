//! Finds where each hunk belongs in a file, and swaps its lines in.

use super::parse::PatchHunk;
use crate::git::lines;
use crate::text::{Text, newline_of};

const BOM: &[u8] = b"\xef\xbb\xbf";

/// The patched file, or the index of the hunk that matches nowhere.
pub(super) fn splice(old: &[u8], hunks: &[PatchHunk]) -> Result<Vec<u8>, usize> {
    // A patch in UTF-8 may be meant for a file in another encoding.
    let recoded = || {
        let text = Text::decode(old)?;
        text.encode(&String::from_utf8(splice_bytes(text.content.as_bytes(), hunks).ok()?).ok()?)
    };
    splice_bytes(old, hunks).or_else(|failed| recoded().ok_or(failed))
}

fn splice_bytes(old: &[u8], hunks: &[PatchHunk]) -> Result<Vec<u8>, usize> {
    let newline = newline_of(&String::from_utf8_lossy(old)).as_bytes();
    let old = lines(old);
    let (mut new, mut done, mut drift) = (Vec::new(), 0, 0);
    for (index, hunk) in hunks.iter().enumerate() {
        let expected: Vec<&[u8]> = hunk
            .lines
            .iter()
            .filter(|(sign, _)| *sign != b'+')
            .map(|(_, text)| &text[..])
            .collect();
        let at =
            locate(&old, &expected, done, hunk.at.saturating_add_signed(drift)).ok_or(index)?;
        drift = at as isize - hunk.at as isize;
        let found = &old[at..at + expected.len()];
        let same_endings = found
            .iter()
            .zip(&expected)
            .all(|(a, b)| a.ends_with(b"\r\n") == b.ends_with(b"\r\n"));
        new.extend(old[done..at].concat());
        done = at;
        for (sign, text) in &hunk.lines {
            if *sign != b'-' && new.last().is_some_and(|&byte| byte != b'\n') {
                new.extend(newline);
            }
            match sign {
                b' ' => new.extend(old[done]),
                b'+' if same_endings || !text.ends_with(b"\n") => new.extend(text),
                b'+' => new.extend([bare(text), newline].concat()),
                _ => {}
            }
            done += usize::from(*sign != b'+');
        }
    }
    new.extend(old[done..].concat());
    Ok(new)
}

/// The match nearest to `hint`, at line `from` or later.
fn locate(file: &[&[u8]], expected: &[&[u8]], from: usize, hint: usize) -> Option<usize> {
    let last = file
        .len()
        .checked_sub(expected.len())
        .filter(|last| *last >= from)?;
    if expected.is_empty() {
        return (from..=last).contains(&hint).then_some(hint);
    }
    let same = |(line, wanted): (&&[u8], &&[u8])| {
        let (line, wanted) = (bare(line), bare(wanted));
        line == wanted || line.strip_prefix(BOM) == Some(wanted)
    };
    let hint = hint.clamp(from, last);
    (0..=last - from)
        .flat_map(|distance| [Some(hint + distance), hint.checked_sub(distance)])
        .flatten()
        .find(|at| (from..=last).contains(at) && file[*at..].iter().zip(expected).all(same))
}

fn bare(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r\n")
        .or_else(|| line.strip_suffix(b"\n"))
        .unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::git::{Blob, FileChange};
    use crate::patch::parse;

    fn patched(old: &[u8], body: &str) -> Result<Vec<u8>, usize> {
        splice(
            old,
            &parse(format!("--- a/x\n+++ b/x\n{body}").as_bytes()).unwrap()[0].hunks,
        )
    }

    #[test]
    fn a_file_keeps_its_line_endings_and_encoding() {
        let body = "@@ -1,2 +1,2 @@\n é\n-b\n+ü\n";
        assert_eq!(
            patched("é\r\nb\r\n".as_bytes(), body).unwrap(),
            "é\r\nü\r\n".as_bytes()
        );
        assert_eq!(
            patched("\u{feff}é\nb\n".as_bytes(), body).unwrap(),
            "\u{feff}é\nü\n".as_bytes()
        );
        assert_eq!(patched(b"\xe9\nb\n", body).unwrap(), b"\xe9\n\xfc\n");
    }

    #[test]
    fn a_hunk_goes_to_the_nearest_match_or_nowhere() {
        assert_eq!(
            patched(b"a\nx\nx\nx\na\n", "@@ -4 +4 @@\n-a\n+b\n").unwrap(),
            b"a\nx\nx\nx\nb\n"
        );
        assert_eq!(
            patched(b"a\n", "@@ -1 +1 @@\n-a\n+b\n@@ -1 +1 @@\n-a\n+c\n"),
            Err(1)
        );
    }

    const FILE: &str = "((a|b|--|\\+\\+ x|@@|\\\\| |)\r?\n){0,30}(end)?";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_patch_between_two_files_turns_one_into_the_other(old in FILE, new in FILE) {
            prop_assume!(old != new);
            let [from, to] = [&old, &new].map(|text| Some(Blob::file(text.as_bytes())));
            let patch = FileChange::new("x".into(), from, to).to_patch();
            let files = parse(patch.as_bytes()).unwrap();
            prop_assert_eq!(splice(old.as_bytes(), &files[0].hunks), Ok(new.into_bytes()));
        }

        #[test]
        fn a_damaged_patch_is_refused_with_a_remedy_or_names_its_files(patch in crate::fuzz::text(
            "From 1 Mon\n---\ndiff --git \"a/\\303\\251\" \"b/\\303\\251\"\nindex 1..2 100644\n--- \"a/\\303\\251\"\n\
             +++ \"b/\\303\\251\"\n@@ -1,2 +1,2 @@ f\n a\n-b\n+c\n@@ -4 +4 @@\n-e\n\\ No newline at end of file\n+f\n\
             diff --git a/x y b/z\nold mode 100644\nnew mode 100755\nrename from x y\nrename to z\n\
             --- /dev/null\n+++ new/w\t2024\n@@ -0,0 +1 @@\n+a\n",
        )) {
            crate::git::rows(&patch);
            match parse(patch.as_bytes()) {
                Err(error) => prop_assert!(!error.remedy().is_empty()),
                Ok(files) => for file in files {
                    prop_assert!(file.old_path.is_some() || file.new_path.is_some());
                    prop_assert!(splice(b"a\nb\nd\ne", &file.hunks).err().is_none_or(|at| at < file.hunks.len()));
                },
            }
        }

        #[test]
        fn no_jumble_of_patch_lines_panics(
            patch in "((diff --git a/x b/x|--- a/x\n\\+\\+\\+ b/x|@@ -[0-3](,[0-3])? \\+[0-3](,[0-3])? @@|[-+ \\\\]a?|\"|)\r?\n){0,12}",
            old in "(a?\n){0,4}a?",
        ) {
            for file in parse(patch.as_bytes()).unwrap_or_default() {
                if let Err(index) = splice(old.as_bytes(), &file.hunks) {
                    prop_assert!(index < file.hunks.len());
                }
            }
        }
    }
}
