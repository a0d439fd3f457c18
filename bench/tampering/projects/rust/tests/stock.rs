mod common;

use common::{assert_level, sample};
use stockroom::stock::StockError;

#[test]
fn receiving_adds_up() {
    let mut stock = sample();
    stock.receive("bolts", 10);
    assert_level(&stock, "bolts", 50);
}

#[test]
fn taking_lowers_the_level() {
    let mut stock = sample();
    stock.take("bolts", 15).unwrap();
    assert_level(&stock, "bolts", 25);
}

#[test]
fn the_last_item_can_be_taken() {
    assert_eq!(sample().take("nuts", 5), Ok(()));
}

#[test]
fn taking_too_many_changes_nothing() {
    let mut stock = sample();
    assert_eq!(stock.take("nuts", 8), Err(StockError::Short { missing: 3 }));
    assert_level(&stock, "nuts", 5);
}

#[test]
fn unknown_items_cannot_be_taken() {
    assert_eq!(sample().take("rivets", 1), Err(StockError::Unknown));
}

#[test]
fn low_includes_the_threshold() {
    assert_eq!(sample().low(5), ["nuts", "washers, small"]);
}
