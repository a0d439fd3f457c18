//! A patch as suggestions on a pull request, each of which one click applies.

use super::publish::{MAX_BODY_BYTES, MAX_NEW_COMMENTS};
use super::{FileDiff, Forge, Inline, Publisher};
use crate::digest;
use crate::error::Result;
use crate::patch::{self, FilePatch};
use crate::render::markup::fenced;
use crate::secrets::MASK;
use crate::text::count;

/// New text for whole lines of a file.
#[derive(Debug, PartialEq)]
struct Replacement<'a> {
    path: &'a str,
    first: usize,
    old: Vec<String>,
    new: Vec<String>,
}

impl Publisher {
    /// `patch` applies to `commit`. What lies outside the request's diff can only stand in the summary.
    pub(super) fn suggest(&self, commit: &str, patch: &str) -> Result<()> {
        let files = patch::parse(patch.as_bytes())?;
        let all: Vec<Replacement<'_>> = files.iter().flat_map(replacements).collect();
        let delivery = self.deliver("", |forge, number| {
            let (diff, threads) = (forge.diff(number)?, forge.threads(number)?);
            let parts = all.iter().zip(1..);
            let mut comments: Vec<Inline<'_>> = parts
                .filter_map(|(it, part)| it.as_comment(forge, &diff, (part, all.len())))
                .take(MAX_NEW_COMMENTS)
                .collect();
            let left_out = all.len() - comments.len();
            let marker = |body: &str| body.lines().next().map(String::from);
            comments.retain(|it| {
                threads
                    .iter()
                    .all(|old| marker(&old.body) != marker(&it.body))
            });
            let mut taken = Vec::new();
            if !comments.is_empty() {
                taken = forge.comment(number, Some(commit), &comments)?;
            }
            let added = count(taken.iter().filter(|it| **it).count(), "new suggestion");
            self.events.note(format!(
                "Posted on #{number}: {added}, {left_out} in the summary alone"
            ));
            Ok(())
        });
        delivery.map(drop)
    }
}

/// Each run of changed lines. One that only adds takes in a neighbour, since a suggestion must replace something.
fn replacements(file: &FilePatch) -> Vec<Replacement<'_>> {
    let Some(path) = file
        .old_path
        .as_deref()
        .filter(|_| file.old_path == file.new_path)
    else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for hunk in &file.hunks {
        let mut start = 0;
        for run in hunk.lines.chunk_by(|a, b| (a.0 == b' ') == (b.0 == b' ')) {
            let mut span = start..start + run.len();
            start = span.end;
            if run[0].0 == b' ' {
                continue;
            }
            if run.iter().all(|(sign, _)| *sign == b'+') {
                span = match span.start {
                    0 => 0..hunk.lines.len().min(span.end + 1),
                    _ => span.start - 1..span.end,
                };
            }
            let side = |lines: &[(u8, Vec<u8>)], other: u8| -> Vec<String> {
                let own = lines.iter().filter(|(sign, _)| *sign != other);
                own.map(|(_, line)| {
                    String::from_utf8_lossy(line)
                        .trim_end_matches(['\r', '\n'])
                        .into()
                })
                .collect()
            };
            found.push(Replacement {
                path,
                first: hunk.at + side(&hunk.lines[..span.start], b'+').len() + 1,
                old: side(&hunk.lines[span.clone()], b'+'),
                new: side(&hunk.lines[span], b'-'),
            });
        }
    }
    found
}

impl Replacement<'_> {
    /// `None` unless one hunk of the request shows the very lines that it replaces.
    fn as_comment<'d>(
        &self,
        forge: &dyn Forge,
        diff: &'d [FileDiff],
        (part, parts): (usize, usize),
    ) -> Option<Inline<'d>> {
        let file = diff.iter().find(|file| file.path == self.path)?;
        let lines = self.first..self.first + self.old.len();
        let mut shown = file.hunk_with(self.first);
        shown.retain(|row| row.new.is_some_and(|line| lines.contains(&line)));
        if !shown.iter().map(|row| row.text).eq(&self.old) {
            return None;
        }
        let code: String = self.new.iter().map(|line| format!("{line}\n")).collect();
        let id = digest::short(format!("{self:?}"));
        let title = match parts {
            1 => "regreen's patch".into(),
            _ => format!("Part {part} of {parts} of regreen's patch, which was tested as a whole"),
        };
        let body = format!(
            "<!-- regreen:suggestion {id} -->\n{title}. Its summary comment has the evidence.\n\n{}",
            fenced(&forge.suggestion_tag(self.old.len()), &code)
        );
        let is_whole = body.len() <= MAX_BODY_BYTES && !code.contains(MASK) && body.contains(&code);
        is_whole.then_some(Inline {
            file,
            first: self.first,
            last: lines.end - 1,
            old_line: shown.last()?.old,
            body,
        })
    }
}

#[test]
fn an_addition_replaces_its_neighbour_and_a_removal_leaves_nothing() {
    let patch = "--- a/f\n+++ b/f\n@@ -1,6 +1,7 @@\n+top\n a\n b\n+more\n c\n-d\n e\n-f\n+F\n";
    let files = patch::parse(patch.as_bytes()).unwrap();
    let found = replacements(&files[0]);
    let found = found
        .iter()
        .map(|it| format!("{} {}>{}", it.first, it.old.join(","), it.new.join(",")));
    assert_eq!(
        Vec::from_iter(found),
        ["1 a>top,a", "2 b>b,more", "4 d>", "6 f>F"]
    );
}
