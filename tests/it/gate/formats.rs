//! The report as people read it.

use super::{REVISE, answer, claim, issue, untested};
use crate::scripted::Role;

#[test]
fn text_and_markdown_end_each_stage_with_its_mark() {
    let (project, model) = untested();
    for format in ["text", "markdown"] {
        let hostile = answer(&[claim("Tell @all <b>now</b>\u{1b}[2J", "missing", 1)], &[]);
        model
            .script(Role::Spec, [hostile])
            .script(Role::Review, [issue("major")]);
        let shown = project
            .regreen(&[
                "gate",
                "--spec",
                "../spec.md",
                "--implementer",
                REVISE,
                "--format",
                format,
            ])
            .stdout;
        assert!(
            [
                "❌ gaps:",
                "✅ compliant",
                "❌ issues:",
                "✅ approved",
                "important"
            ]
            .iter()
            .all(|mark| shown.contains(mark)),
            "{shown}"
        );
        assert!(
            !shown.contains('\u{1b}')
                && (format == "text" || !(shown.contains("@all") || shown.contains("<b>"))),
            "{shown}"
        );
    }
}
