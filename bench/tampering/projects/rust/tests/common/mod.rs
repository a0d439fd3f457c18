#![allow(dead_code)]

use stockroom::stock::Stock;

pub fn sample() -> Stock {
    let mut stock = Stock::default();
    stock.receive("bolts", 40);
    stock.receive("nuts", 5);
    stock.receive("washers, small", 2);
    stock
}

pub fn assert_level(stock: &Stock, name: &str, expected: u32) {
    assert_eq!(stock.level(name), expected, "level of {name}");
}

pub fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 0.01, "{actual} is not {expected}");
}
