//! The code around a statement, read again with an edit to see what that makes of it.

use std::ops::Range;
use std::sync::OnceLock;

use crate::edits::{Boundary, Site, flaws};
use crate::rules::{Document, faults};
use crate::testing::{Splice, Subject};

pub(super) struct Surroundings {
    function: Option<Range<usize>>,
    top_level_item: Range<usize>,
    /// The smaller of the two that parses alone, and its flaws. Most statements never have a lead.
    unedited: OnceLock<(Range<usize>, usize)>,
}

/// What an edit shows without being run.
#[derive(Default)]
pub(super) struct Reading {
    /// It brings in code that nobody writes on purpose, or that a review would object to.
    pub adds_a_flaw: bool,
    pub boundary: Option<Boundary>,
}

impl Surroundings {
    pub fn of(site: &Site) -> Self {
        Self {
            function: site.outermost_function(),
            top_level_item: site.top_level_item(),
            unedited: OnceLock::new(),
        }
    }

    pub fn read(&self, subject: &Subject, splice: &Splice) -> Reading {
        let (text, edited) = (&subject.text.content, &splice.range);
        let excerpt = |range: &Range<usize>| Document::new(&subject.path, &text[range.clone()]);
        let (range, before) = self.unedited.get_or_init(|| {
            let parses = |range: &&Range<usize>| {
                excerpt(range)
                    .source()
                    .is_some_and(|it| !it.root().has_error())
            };
            let range = (self.function.as_ref().filter(parses)).unwrap_or(&self.top_level_item);
            (range.clone(), count_flaws(&excerpt(range)))
        });
        // An import goes elsewhere.
        if edited.end < range.start || range.end < edited.start {
            return Reading::default();
        }
        let head = &text[range.start.min(edited.start)..edited.start];
        let tail = &text[edited.end..range.end.max(edited.end)];
        let after = Document::new(&subject.path, [head, &splice.text, tail].concat());
        let written = head.len()..head.len() + splice.text.len();
        Reading {
            adds_a_flaw: count_flaws(&after) > *before,
            boundary: after.source().and_then(|it| Boundary::around(it, written)),
        }
    }
}

fn count_flaws(document: &Document) -> usize {
    document.source().map_or(0, flaws::count) + document.check(faults::OUTSIDE_TESTS).len()
}
