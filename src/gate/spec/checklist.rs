//! The items of a spec's lists, and which of them an answer passes over.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

/// The share of two texts' words that they must have in common to be about the same thing.
const ALIKE: f64 = 0.5;

/// Bullets, numbers and checkboxes, nested ones too, outside code blocks.
pub(super) fn items(spec: &str) -> Vec<String> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[\s>]*(?:(?:[-*+•◦▪–☐☑]|\(?\d{1,3}[.)]|\(?[a-z]\))\s+(?:\[[ xX]?\]\s*)?|\[[ xX]\]\s+)")
            .expect("valid")
    });
    let (mut items, mut in_code, mut continues) = (Vec::<String>::new(), false, false);
    for line in spec.lines() {
        let is_fence = line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        in_code ^= is_fence;
        if in_code || is_fence || !line.chars().any(char::is_alphanumeric) {
            continues = false;
        } else if let Some(marker) = MARKER.find(line) {
            items.push(line[marker.end()..].trim().to_owned());
            continues = true;
        } else if let (Some(item), true) =
            (items.last_mut(), continues && line.starts_with([' ', '\t']))
        {
            *item = format!("{item} {}", line.trim());
        } else {
            continues = false;
        }
    }
    items.retain(|item| !words(item).is_empty());
    items
}

/// The indices of the items that no answer is about. An answer is its text and the item's number, if it gave one.
pub(super) fn passed_over(items: &[String], answers: &[(&str, Option<usize>)]) -> Vec<usize> {
    let item_words: Vec<_> = items.iter().map(|item| words(item)).collect();
    let mut answered = BTreeSet::new();
    for (text, number) in answers {
        let said = words(text);
        let likeness = |item: &BTreeSet<String>| {
            2.0 * item.intersection(&said).count() as f64 / (item.len() + said.len()) as f64
        };
        // One answer stands for one item: "rejects above 100" says nothing of "rejects below 0".
        let closest = || {
            let about = item_words
                .iter()
                .filter(|item| likeness(item) >= ALIKE || item.is_subset(&said));
            about.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        };
        answered.extend(
            number
                .and_then(|number| item_words.get(number.checked_sub(1)?))
                .or_else(closest),
        );
    }
    (0..items.len())
        .filter(|index| !answered.contains(&item_words[*index]))
        .collect()
}

/// In lower case and without a plural's or a verb's `s`.
fn words(text: &str) -> BTreeSet<String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .map(str::to_lowercase);
    let telling = words.filter(|word| {
        ![
            "", "a", "an", "the", "it", "is", "to", "of", "must", "should",
        ]
        .contains(&word.as_str())
    });
    telling
        .map(|word| {
            word.strip_suffix('s')
                .filter(|stem| stem.len() > 2)
                .map_or(word.clone(), Into::into)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_list_is_read_and_code_is_not() {
        let spec = "Do this:\n- [ ] one\n  and more\n    * two\n3) three\n[x] four\n• five\n\n* * *\n```\n- no\n```\n-1 is no item";
        assert_eq!(
            items(spec),
            ["one and more", "two", "three", "four", "five"]
        );
    }

    #[test]
    fn an_answer_covers_the_one_item_that_it_names_or_resembles() {
        let items =
            items("- Reject a percent above 100\n- Reject a percent below 0\n- Round to cents");
        let above = ("It rejects percents above 100.", None);
        assert_eq!(passed_over(&items, &[above, above]), [1, 2]);
        assert_eq!(
            passed_over(
                &items,
                &[above, ("No negatives", Some(2)), ("Logs", Some(9))]
            ),
            [2]
        );
    }
}
