//! What a spec asks for, as the items that its reviewer has to answer one by one.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, Kind, LABEL, blocks};

const NOT_ASKED: &str = r"(?:out[ -]of[ -]scope|not in scope|non[ -]?goals?|not (?:required|included|planned|needed|doing)|won[’']?t (?:do|have|fix)|future (?:work|ideas|enhancements)|follow[ -]ups?|deferred|later|alternatives(?: considered)?)";

/// A heading or a lead-in that puts what follows out of scope.
static EXCLUDING_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"(?:(?:explicitly|what(?: is|[’']s)|(?:these|the following) (?:is|are))\s+)?";
    let qualifier = r"(?:\s+(?:for|in|of)\s[^:]{1,30}|\s*\([^)]*\))?";
    Regex::new(&format!(
        r"(?i)^[\W\d]*{lead}{NOT_ASKED}(?:\s*(?:/|and|&)\s*{NOT_ASKED})?{qualifier}\W*$"
    ))
    .expect("valid")
});

/// Text that puts itself out of scope, or is a commit's trailer.
static EXCLUDED_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let ways = [
        r"^(?:[\w-]+-by|change-id):",
        r"^(?:out[ -]of[ -]scope|not in scope|non[ -]?goals?|future work)\s*[:–—]",
        r"[(|–—]\s*(?:out[ -]of[ -]scope|not in scope)\W*$",
        r"^[^,;]*\b(?:is|are) (?:out of scope|not in scope)(?: here| for [^,;]{1,30})?\W*$",
    ];
    Regex::new(&format!("(?i){}", ways.join("|"))).expect("valid")
});

/// "Reject tokens that are out of scope" is a requirement.
static CONDITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\b(?:that|which|when|if|unless|once)\b").expect("valid"));

static DEMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\b(?:must|shall|should)\b.*\w.*\s\w|\w\.$").expect("valid"));

#[derive(Debug)]
pub(super) struct Item {
    pub text: String,
    /// It is a task by its form, so the reviewer may not call it background.
    pub is_check_box: bool,
    /// The sentence that opens a spec sums it up, as a title does, so answers to the rest answer it too.
    pub is_summary: bool,
}

pub(super) fn items(spec: &str) -> Vec<Item> {
    let blocks = blocks(spec);
    let (mut items, mut index) = (Vec::new(), 0);
    while let Some(block) = blocks.get(index) {
        let under = blocks_under(block, &blocks[index + 1..]);
        let mut texts = match block.kind {
            Kind::Paragraph => sentences(&block.text),
            _ => vec![block.text.split_whitespace().collect::<Vec<_>>().join(" ")],
        };
        let last = texts.last().map_or("", String::as_str);
        let is_heading = matches!(block.kind, Kind::Heading(_));
        let excludes = EXCLUDING_LABEL.is_match(last) || !is_heading && is_excluded(last);
        let introduces = match block.kind {
            Kind::Heading(_) => {
                !DEMAND.is_match(last) && (under > 0 || last.split(' ').count() < 3)
            }
            Kind::CheckBox | Kind::Row => false,
            // "Acceptance criteria:" only leads in, while "Add `apply` to the coupons:" also asks.
            Kind::Paragraph | Kind::Entry => is_label(last) && (under > 0 || last.ends_with(':')),
        };
        if excludes || introduces {
            texts.pop();
        }
        let opens = items.is_empty()
            && block.kind == Kind::Paragraph
            && (texts.len() > 1 || index + 1 == blocks.len());
        for (position, text) in texts
            .into_iter()
            .filter(|text| !is_excluded(text))
            .enumerate()
        {
            items.push(Item {
                text,
                is_check_box: block.kind == Kind::CheckBox,
                is_summary: opens && position == 0,
            });
        }
        index += 1 + if excludes { under } else { 0 };
    }
    items
}

fn is_excluded(text: &str) -> bool {
    EXCLUDED_TEXT.is_match(text) && !CONDITION.is_match(text)
}

fn is_label(text: &str) -> bool {
    let words = text.split(' ').count();
    !text.contains('`') && (text.ends_with(':') && words <= 6 || words <= 2 && !text.ends_with('.'))
}

/// How many of the blocks that follow belong to it: a heading's section, or the list that a text leads into.
fn blocks_under(block: &Block, following: &[Block]) -> usize {
    let belongs = |next: &&Block| match (block.kind, next.kind) {
        (Kind::Heading(own), Kind::Heading(other)) => other > own,
        // A label in bold ends at the next one, also if that is written as "Requirements:".
        (LABEL, Kind::Paragraph) => next.depth > 0 || !next.text.ends_with(':'),
        (Kind::Heading(_), _) => true,
        (_, Kind::Paragraph) if block.kind != Kind::Paragraph && block.depth > 0 => {
            next.depth >= block.depth
        }
        _ => next.depth > block.depth,
    };
    following.iter().take_while(belongs).count()
}

/// One ends at a full stop before a capital, outside code.
fn sentences(paragraph: &str) -> Vec<String> {
    let (mut found, mut sentence) = (Vec::new(), Vec::new());
    let mut words = paragraph
        .split_whitespace()
        .flat_map(|word| word.split_inclusive('。'))
        .peekable();
    let mut in_code = false;
    while let Some(word) = words.next() {
        sentence.push(word);
        in_code ^= word.matches('`').count() % 2 == 1;
        let is_abbreviation =
            ["e.g.", "i.e.", "vs.", "cf."].contains(&word.trim_start_matches('('));
        let has_stop = word
            .trim_end_matches([')', '"', '”'])
            .ends_with(['.', '!', '?', '。'])
            && !is_abbreviation;
        let ends = words
            .peek()
            .is_none_or(|next| has_stop && !in_code && !next.starts_with(char::is_lowercase));
        if ends {
            found.push(std::mem::take(&mut sentence).join(" "));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOTH: [&str; 2] = ["It returns the total.", "It rejects `percent > 100`."];

    fn read(form: &str) -> Vec<String> {
        let spec = form.replace("$1", BOTH[0]).replace("$2", BOTH[1]);
        items(&spec).into_iter().map(|item| item.text).collect()
    }

    #[test]
    fn requirements_are_read_however_they_are_listed() {
        for form in [
            "- $1\n- $2",
            "* $1\n\n* $2",
            "1. $1\n2) $2",
            "- [ ] $1\n- [x] $2",
            "[ ] $1\n[x] $2",
            "- $1\n    - $2",
            "- $1\n\n  $2",
            "- Coupons:\n  1. $1\n     a) $2",
            "- It returns\nthe total.\n- $2",
            "> - $1\n> - $2",
            "● $1\n● $2",
            "·\t$1\n·\t$2",
            "✅ $1\n✅ $2",
            "1.1 $1\n1.2 $2",
            "(i) $1\n(ii) $2",
            "REQ-1: $1\nREQ-2: $2",
            "Requirements:\n\n    - $1\n    - $2",
            "**Acceptance criteria**\n\n- $1\n- $2",
            "| Requirement |\n|---|\n| $1 |\n| $2 |",
            "# Coupons\n## $1\n## $2\n## Notes",
            "## $1\n\n$2",
            "$1\n\nNotes:\n\n$2",
            "$1 $2",
            "$1\n$2",
            "<details><summary>Rules</summary>\n<ul><li>$1</li><li>$2</li></ul></details>",
        ] {
            assert_eq!(read(form), BOTH, "{form}");
        }
    }

    #[test]
    fn what_is_unseen_or_out_of_scope_is_not_read() {
        for form in [
            "---\nlabels:\n  - backend\n---\n- $1\n- $2",
            "<!--\n- Search first\n\n- Be kind\n-->\n- $1 <!-- or not -->\n- $2",
            "- $1\n\n```\n- no\n  ~~~^^\n```\n\n```f(1)```\n\n    x = 1\n\n- $2",
            "- $1\n- ~~Gift cards~~\n- $2 ![a chart](a.png)",
            "- $1\n## 3. Non-goals\n- Gift cards\n### More\nExpiry dates.\n## Errors\n- $2",
            "- $1\n\nOut of scope for now:\n- Gift cards\n  - Digital\n\n$2",
            "- $1\n\n**Out of scope**\n\nGift cards.\n\nRequirements:\n- $2",
            "- $1\n- Out of scope\n  - Gift cards\n- Expiry dates (out of scope)\n- $2",
            "$1 Gift cards are out of scope. $2\n\nNot in scope: expiry dates.",
            "$1\n\n$2\n\nChange-Id: I12ab\n\nCo-authored-by: Developer <dev@example.com>",
        ] {
            assert_eq!(read(form), BOTH, "{form}");
        }
    }

    #[test]
    fn a_name_between_underscores_keeps_them() {
        let spec = "- Strip it in Reader.__init__, and __only there__.";
        assert_eq!(
            items(spec)[0].text,
            "Strip it in Reader.__init__, and only there."
        );
    }

    #[test]
    fn a_requirement_may_speak_of_scope() {
        let spec = "## Names that go out of scope\n- Reject tokens that are out of scope\n- Deferred calls run last";
        assert_eq!(items(spec).len(), 2);
    }
}
