//! Edits as models write them: diffs with wrong numbers and text that nearly matches.
//!
//! Matching loosens step by step, and never chooses between two places. Errors are answers for the model.

mod diff;
mod endings;
mod masks;
mod matching;
mod replace;

pub(super) use diff::{FileEdit, Intent, parse};
pub(super) use endings::{plain, saved_like};
pub(super) use masks::unmask;
pub(super) use replace::{apply_hunks, replace};

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::fuzz::seeded())]

    #[test]
    fn a_damaged_edit_is_refused_with_a_reason_or_spares_what_it_does_not_name(
        patch in crate::fuzz::text(
            "--- a/x\n+++ b/x\n@@ -2,2 +2,2 @@ def f():\n     a = 'é'\n-    b\n+    c\n*** Update File: y\n@@ def f():\n+\td\n*** End Patch\n",
        ),
        old in crate::fuzz::text("2|  a = 'é'\n3|  b\n"),
    ) {
        const FILE: &str = "def f():\n    a = 'é'\n    b\n\nWXYZ\n";
        let patched = parse(&patch).unwrap_or_default().into_iter().map(|file| apply_hunks(FILE, &file.hunks));
        for outcome in patched.chain([replace(FILE, &old, "\tz\n")]) {
            assert!(outcome.map_or_else(|why| !why.is_empty(), |edited| edited.contains("WXYZ")));
        }
    }
}
