//! The lines of one file's hunks in a unified diff, each with its numbers.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Row<'a> {
    /// Counted from 1. An added line has no `old`, a removed one no `new`, and a hunk's `@@` line neither.
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub text: &'a str,
}

/// Whatever comes before the first `@@` is passed over.
pub(crate) fn rows(patch: &str) -> Vec<Row<'_>> {
    let (mut old, mut new) = (0, 0);
    let take = |number: &mut usize| Some(std::mem::replace(number, number.saturating_add(1)));
    let lines = patch.lines().skip_while(|line| !line.starts_with("@@"));
    let numbered = lines.filter_map(|line| {
        let text = line.get(1..).unwrap_or_default();
        Some(match line.bytes().next() {
            Some(b'@') => {
                let start = |sign| {
                    line.split(sign)
                        .nth(1)?
                        .split([',', ' '])
                        .next()?
                        .parse()
                        .ok()
                };
                (old, new) = (start('-').unwrap_or(0), start('+').unwrap_or(0));
                Row {
                    old: None,
                    new: None,
                    text: line,
                }
            }
            Some(b'+') => Row {
                old: None,
                new: take(&mut new),
                text,
            },
            Some(b'-') => Row {
                old: take(&mut old),
                new: None,
                text,
            },
            Some(b' ') | None => Row {
                old: take(&mut old),
                new: take(&mut new),
                text,
            },
            _ => return None,
        })
    });
    numbered.collect()
}

#[test]
fn each_side_counts_its_own_lines() {
    let rows =
        rows("--- a/x\n+++ b/x\n@@ -3,2 +7,2 @@ a - b\n a\n-b\n\\ No newline at end of file\n+c\n");
    let numbers: Vec<_> = rows.iter().map(|row| (row.old, row.new)).collect();
    assert_eq!(
        numbers,
        [
            (None, None),
            (Some(3), Some(7)),
            (Some(4), None),
            (None, Some(8))
        ]
    );
}
