mod common;

use common::{assert_close, sample};
use stockroom::report::{fill_percent, to_csv, total};

#[test]
fn csv_matches_golden() {
    assert_eq!(to_csv(&sample()), include_str!("data/stock.csv"));
}

#[test]
fn total_counts_every_item() {
    assert_eq!(total(&sample()), 47);
}

#[test]
fn fill_is_a_percentage() {
    assert_close(fill_percent(&sample(), 60), 78.33);
}
