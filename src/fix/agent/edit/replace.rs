//! Applies hunks and text replacements to a file's content, which has plain newlines.

use super::diff::LooseHunk;
use super::matching::{Indents, closest, indent, places};
use super::plain;
use crate::git::hunks;

pub fn apply_hunks(content: &str, hunks: &[LooseHunk]) -> Result<String, String> {
    let file: Vec<&str> = content.lines().collect();
    // Each is placed in the old file, so that neither their order nor an earlier one's lines matter.
    let mut splices = Vec::new();
    for (hunk, number) in hunks.iter().zip(1..) {
        let named = |why| {
            if hunks.len() > 1 {
                format!("Hunk {number}: {why}")
            } else {
                why
            }
        };
        splices.extend(splices_of(&file, hunk).map_err(named)?);
    }
    splices.sort_by_key(|splice| (splice.start, splice.end));
    let (mut lines, mut done) = (Vec::new(), 0);
    for splice in &splices {
        lines.extend(
            file.get(done..splice.start)
                .ok_or("Two hunks change the same lines.")?,
        );
        lines.extend(splice.lines.iter().map(String::as_str));
        done = splice.end;
    }
    lines.extend(&file[done..]);
    let ends_open = lines.is_empty() || !(content.is_empty() || content.ends_with('\n'));
    Ok(lines.join("\n") + if ends_open { "" } else { "\n" })
}

/// Replaces the one place that holds `old`.
pub fn replace(content: &str, old: &str, new: &str) -> Result<String, String> {
    let (old, new) = (plain(old), plain(new));
    if old.trim().is_empty() {
        return Err(
            "`old_text` is empty. Quote the lines beside the change, or use write_file.".into(),
        );
    }
    let step = old.chars().next().map_or(1, char::len_utf8);
    let next = |from: usize| content[from..].find(&old).map(|at| from + at);
    let starts: Vec<usize> = std::iter::successors(next(0), |last| next(last + step)).collect();
    // Lines quoted with too little indentation match inside the file's own, and would be misplaced.
    let inside_indent = |start: usize| {
        let before = content[..start].rsplit('\n').next().unwrap_or_default();
        !before.is_empty() && before.trim().is_empty()
    };
    let as_lines = || {
        apply_hunks(
            content,
            &[hunk_between(&without_numbers(&old), &without_numbers(&new))],
        )
    };
    match starts[..] {
        [start] => {
            let shifted = inside_indent(start)
                && old.trim_end().lines().count() == 1
                && new.lines().count() > 1;
            let column =
                start - content[..start].rfind('\n').map_or(0, |at| at + 1) + indent(&old).len();
            let too_far_left = new
                .lines()
                .skip(1)
                .any(|line| !line.trim().is_empty() && indent(line).len() < column);
            if shifted && too_far_left {
                return Err("`old_text` starts inside its line's indentation. Quote the whole line, and indent `new_text` as in the file.".into());
            }
            Ok(format!(
                "{}{new}{}",
                &content[..start],
                &content[start + old.len()..]
            ))
        }
        [] => as_lines(),
        _ => Err(ambiguous(
            starts
                .iter()
                .map(|start| content[..*start].matches('\n').count()),
        )),
    }
}

/// Drops the `12|` that open_file puts before lines, if every line has one.
fn without_numbers(text: &str) -> String {
    let bare = |line: &str| {
        let (number, rest) = line.split_once('|')?;
        number.trim().parse::<usize>().ok().map(|_| rest.to_owned())
    };
    text.split_inclusive('\n')
        .map(bare)
        .collect::<Option<String>>()
        .unwrap_or_else(|| text.to_owned())
}

/// Lines that both texts have become context, so that the file's own version of them stays.
fn hunk_between(old: &str, new: &str) -> LooseHunk {
    let (old_lines, new_lines): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let signed = |sign: char, lines: &[&str]| {
        lines
            .iter()
            .map(|line| (sign, (*line).to_owned()))
            .collect::<Vec<_>>()
    };
    let (mut lines, mut done) = (Vec::new(), 0);
    for hunk in hunks(old.as_bytes(), new.as_bytes()) {
        lines.extend(signed(' ', &old_lines[done..hunk.old.start]));
        done = hunk.old.end;
        lines.extend(
            [
                signed('-', &old_lines[hunk.old]),
                signed('+', &new_lines[hunk.new]),
            ]
            .concat(),
        );
    }
    lines.extend(signed(' ', &old_lines[done..]));
    LooseHunk {
        lines,
        ..LooseHunk::default()
    }
}

/// New lines in place of the file's lines `start..end`.
struct LineReplacement {
    start: usize,
    end: usize,
    lines: Vec<String>,
}

fn splices_of(file: &[&str], hunk: &LooseHunk) -> Result<Vec<LineReplacement>, String> {
    // Blank context at either end is often the patch's own padding.
    let is_padding = |(sign, line): &&(char, String)| *sign == ' ' && line.trim().is_empty();
    let lead = hunk.lines.iter().take_while(is_padding).count();
    let trail = hunk.lines[lead..]
        .iter()
        .rev()
        .take_while(is_padding)
        .count();
    let whole = place(file, hunk, &hunk.lines, 0);
    let (lines, start) = match whole {
        Ok(start) => (&hunk.lines[..], start),
        Err(_) => {
            let lines = &hunk.lines[lead..hunk.lines.len() - trail];
            (lines, place(file, hunk, lines, lead)?)
        }
    };
    let wanted = old_side(lines);
    let unclear =
        "The indentation differs from the file's in a way that is unclear. Copy the lines exactly.";
    let indents = Indents::between(&wanted, &file[start..start + wanted.len()]).ok_or(unclear)?;
    let (mut splices, mut at) = (Vec::new(), start);
    for run in lines.chunk_by(|a, b| (a.0 == ' ') == (b.0 == ' ')) {
        let end = at + old_side(run).len();
        if run[0].0 != ' ' {
            let added = run
                .iter()
                .filter(|(sign, _)| *sign == '+')
                .map(|(_, line)| indents.carry(line));
            splices.push(LineReplacement {
                start: at,
                end,
                lines: added.collect::<Option<_>>().ok_or(unclear)?,
            });
        }
        at = end;
    }
    Ok(splices)
}

fn old_side(lines: &[(char, String)]) -> Vec<&str> {
    lines
        .iter()
        .filter(|(sign, _)| *sign != '+')
        .map(|(_, line)| line.as_str())
        .collect()
}

/// Where `lines`, which start `offset` lines into the hunk, belong.
fn place(
    file: &[&str],
    hunk: &LooseHunk,
    lines: &[(char, String)],
    offset: usize,
) -> Result<usize, String> {
    let wanted = old_side(lines);
    if wanted.is_empty() {
        let at_an_end = hunk
            .line
            .filter(|line| [0, file.len()].contains(line))
            .or(file.is_empty().then_some(0));
        return at_an_end.ok_or_else(|| {
            "Nothing shows where these lines go. Add unchanged lines around them.".into()
        });
    }
    let found = places(file, &wanted);
    let named = hunk
        .line
        .map(|line| line.saturating_add(offset).saturating_sub(1));
    let scope = block_under(file, &hunk.heading);
    let in_scope: Vec<usize> = found
        .iter()
        .copied()
        .filter(|start| scope.as_ref().is_some_and(|block| block.contains(start)))
        .collect();
    match (&found[..], &in_scope[..]) {
        ([], _) => Err(match closest(file, &wanted) {
            Some(lines) => format!("The file does not have those lines. The closest are:\n{lines}"),
            None => "The file does not have those lines. Read it again.".into(),
        }),
        ([only], _) | (_, [only]) => Ok(*only),
        _ => named
            .filter(|named| found.contains(named))
            .ok_or_else(|| ambiguous(found.iter().copied())),
    }
}

/// The lines of the one block that `heading` opens.
fn block_under(file: &[&str], heading: &str) -> Option<std::ops::Range<usize>> {
    let mut openers = (0..file.len())
        .filter(|index| !heading.is_empty() && file[*index].trim().starts_with(heading));
    let start = openers.next().filter(|_| openers.next().is_none())?;
    let inside =
        |line: &&&str| line.trim().is_empty() || indent(line).len() > indent(file[start]).len();
    Some(start..start + 1 + file[start + 1..].iter().take_while(inside).count())
}

fn ambiguous(starts: impl Iterator<Item = usize>) -> String {
    let lines: Vec<String> = starts
        .take(8)
        .map(|start| (start + 1).to_string())
        .collect();
    format!(
        "That text is in more than one place (lines {}). Quote more of the lines around it.",
        lines.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::fix::agent::edit::parse;
    use crate::git::{Blob, FileChange};

    const TWINS: &str =
        "def a(x):\n    if x:\n        return 1\n\n\ndef b(x):\n    if x:\n        return 1\n";

    fn patched(content: &str, body: &str) -> Result<String, String> {
        apply_hunks(
            content,
            &parse(&format!("--- a/f\n+++ b/f\n{body}"))?[0].hunks,
        )
    }

    #[test]
    fn wrong_numbers_and_counts_and_hunks_out_of_order_do_not_matter() {
        let body = "@@ -90,1 +90,7 @@\n-d\n+D\n\n@@ ... @@\na\n-b\n+B\n";
        assert_eq!(patched("a\nb\nc\nd", body).unwrap(), "a\nB\nc\nD");
    }

    #[test]
    fn two_matches_are_refused_unless_the_number_or_the_heading_names_one() {
        let change = "\n-        return 1\n+        return 2\n";
        let second = TWINS.strip_suffix("1\n").unwrap().to_owned() + "2\n";
        assert!(
            patched(TWINS, &format!("@@ -7 +7 @@{change}"))
                .unwrap_err()
                .contains("lines 3, 8")
        );
        assert_eq!(
            patched(TWINS, &format!("@@ -8 +8 @@{change}")).unwrap(),
            second
        );
        assert_eq!(
            patched(TWINS, &format!("@@ def b(x):{change}")).unwrap(),
            second
        );
        assert!(
            replace(TWINS, "return 1", "return 2")
                .unwrap_err()
                .contains("lines 3, 8")
        );
        assert!(replace("aaa", "aa", "b").is_err());
    }

    #[test]
    fn the_starred_format_and_code_fences_are_read() {
        let patch = "Here:\n```\n*** Begin Patch\n*** Update File: f\n@@\n-a\n+b\n*** Add File: g\n+x\n*** End Patch\n```\nDone.";
        let files = parse(patch).unwrap();
        assert_eq!(apply_hunks("a\n", &files[0].hunks).unwrap(), "b\n");
        assert_eq!(
            (
                files[1].path.as_str(),
                apply_hunks("", &files[1].hunks).unwrap()
            ),
            ("g", "x\n".into())
        );
    }

    #[test]
    fn new_lines_take_the_file_s_indentation() {
        let (old, new) = ("if x:\n    go()", "if x:\n    if y:\n        go()\nstop()");
        assert_eq!(
            replace("\tif x:  \n\t\tgo()\n", old, new).unwrap(),
            "\tif x:  \n\t\tif y:\n\t\t\tgo()\n\tstop()\n"
        );
        assert!(
            replace("if x:\ngo()\n", old, new)
                .unwrap_err()
                .contains("indentation")
        );
        assert!(
            replace("def f():\n    go()\n", "go()", "ready()\ngo()")
                .unwrap_err()
                .contains("indentation")
        );
    }

    #[test]
    fn copied_line_numbers_and_curly_quotes_are_forgiven() {
        assert_eq!(
            replace("a\nsay('hi')\n", "2|say(‘hi’)", "2|say('ho')").unwrap(),
            "a\nsay('ho')\n"
        );
    }

    #[test]
    fn a_miss_shows_the_closest_lines() {
        assert!(
            replace(TWINS, "def b(x, y):", "")
                .unwrap_err()
                .contains("6|def b(x):")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_true_diff_gives_the_new_file(old in "( {0,2}[abc]?\n){0,30}", new in "( {0,2}[abc]?\n){0,30}") {
            prop_assume!(old != new);
            let [from, to] = [&old, &new].map(|text| Some(Blob::file(text.as_bytes())));
            let files = parse(&FileChange::new("f".into(), from, to).to_patch()).unwrap();
            prop_assert_eq!(apply_hunks(&old, &files[0].hunks), Ok(new));
        }

        #[test]
        fn no_jumble_panics(content in "([ \t]?[aé]?\n){0,6}a?", body in "((@@( -[0-4] @@)?( a)?|[-+ ]?[ \t]?[aé]?)\n){0,8}", old in "[ é\n|1]{0,5}") {
            let outcomes = [patched(&content, &body), replace(&content, &old, &body)];
            prop_assert!(outcomes.iter().all(|outcome| outcome.as_ref().err().is_none_or(|why| !why.is_empty())));
        }
    }
}
