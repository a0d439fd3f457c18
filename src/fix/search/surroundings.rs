//! The code around a statement, read again with an edit to see whether a reviewer would object to it.

use std::ops::Range;
use std::sync::OnceLock;

use crate::edits::{Site, flaws};
use crate::rules::{Document, faults};
use crate::testing::{Splice, Subject};

pub(super) struct Surroundings {
    function: Option<Range<usize>>,
    top_level_item: Range<usize>,
    /// The smaller of the two that parses alone, and its flaws. Most statements never have a lead.
    unedited: OnceLock<(Range<usize>, usize)>,
}

impl Surroundings {
    pub fn of(site: &Site) -> Self {
        Self {
            function: site.outermost_function(),
            top_level_item: site.top_level_item(),
            unedited: OnceLock::new(),
        }
    }

    /// How many more flaws the code has with the edit than without.
    pub fn added_flaws(&self, subject: &Subject, splice: &Splice) -> isize {
        let (text, edited) = (&subject.text.content, &splice.range);
        let read = |range: &Range<usize>| Document::new(&subject.path, &text[range.clone()]);
        let (range, before) = self.unedited.get_or_init(|| {
            let parses = |range: &&Range<usize>| {
                read(range).source().is_some_and(|it| !it.root().has_error())
            };
            let range = (self.function.as_ref().filter(parses)).unwrap_or(&self.top_level_item);
            (range.clone(), count_flaws(&read(range)))
        });
        // An import goes elsewhere.
        if edited.end < range.start || range.end < edited.start {
            return 0;
        }
        let head = &text[range.start.min(edited.start)..edited.start];
        let tail = &text[edited.end..range.end.max(edited.end)];
        let after = Document::new(&subject.path, [head, &splice.text, tail].concat());
        count_flaws(&after) as isize - *before as isize
    }
}

fn count_flaws(document: &Document) -> usize {
    document.source().map_or(0, flaws::count) + document.check(faults::OUTSIDE_TESTS).len()
}
