//! Which items of a spec an answer passes over.

use std::collections::BTreeSet;

use super::items::Item;

/// The share of two texts' words that they must have in common to be about the same thing.
const ALIKE: f64 = 0.5;

/// The indices of the items that no answer is about. An answer is its text and the item's number, if it gave one.
pub(super) fn passed_over(items: &[Item], answers: &[(&str, Option<usize>)]) -> Vec<usize> {
    let item_words: Vec<_> = items.iter().map(|item| words(&item.text)).collect();
    let mut answered = BTreeSet::new();
    for (text, number) in answers {
        // It may quote several sentences whole.
        let quoted = (0..items.len()).filter(|index| {
            items[*index].text.ends_with('.') && text.contains(&items[*index].text)
        });
        answered.extend(quoted.map(|index| &item_words[index]));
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
        .filter(|index| !items[*index].is_summary && !answered.contains(&item_words[*index]))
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
    use super::super::items::items;
    use super::*;

    #[test]
    fn an_answer_covers_the_one_item_that_it_names_or_resembles() {
        let prose = items("Add coupons. It rounds down. It logs each use.");
        assert_eq!(passed_over(&prose, &[("It rounds down.", None)]), [2]);
        assert!(passed_over(&prose, &[("It rounds down. It logs each use.", None)]).is_empty());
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
