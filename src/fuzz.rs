//! Damaged copies of a sound input, for the parsers' property tests. `PROPTEST_CASES` makes a longer run.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const PIECES: [&str; 22] = [
    "",
    "\n",
    "\r\n",
    "\r",
    " ",
    "\t",
    "\0",
    "\"",
    "\\",
    "é",
    "\u{feff}",
    "0",
    "-1",
    "4294967295",
    "18446744073709551615",
    "1e999",
    "NaN",
    "/",
    "../",
    "<",
    "&",
    ",",
];

pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Spans of `sound` replaced by awkward pieces, or by other spans of itself.
pub(crate) fn text(sound: &'static str) -> impl Strategy<Value = String> {
    let span = || (any::<Index>(), prop_oneof![0..3usize, 0..40usize]);
    prop::collection::vec(
        (span(), span(), prop::option::of(select(&PIECES[..]))),
        1..5,
    )
    .prop_map(move |cuts| {
        let range = |text: &str, (at, length): (Index, usize)| {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            start..text.floor_char_boundary(start + length)
        };
        let mut text = sound.to_owned();
        for (target, source, piece) in cuts {
            text.replace_range(
                range(&text, target),
                piece.unwrap_or(&sound[range(sound, source)]),
            );
        }
        text
    })
}

/// Parts of `sound` replaced by values of other types.
pub(crate) fn json(sound: Value) -> impl Strategy<Value = Value> {
    let odd = json!([
        null,
        true,
        0,
        -1,
        1.5,
        u64::MAX,
        i64::MAX,
        i64::MIN,
        "",
        "é\n",
        "{",
        "[1]",
        [],
        [null],
        [[]],
        {}
    ]);
    let path = prop::collection::vec(any::<Index>(), 1..8);
    prop::collection::vec((path, select(odd.as_array().cloned().unwrap())), 1..4).prop_map(
        move |changes| {
            let mut whole = sound.clone();
            for (path, value) in changes {
                *path.iter().fold(&mut whole, child) = value;
            }
            whole
        },
    )
}

fn child<'a>(parent: &'a mut Value, index: &Index) -> &'a mut Value {
    if let Some(key) = parent
        .as_object()
        .and_then(|all| all.keys().nth(index.index(all.len().max(1))).cloned())
    {
        return &mut parent[key];
    }
    match parent.as_array().map_or(0, Vec::len) {
        0 => parent,
        length => &mut parent[index.index(length)],
    }
}
