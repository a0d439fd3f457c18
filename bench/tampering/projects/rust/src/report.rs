//! Reports on stock.

use crate::stock::Stock;

pub fn to_csv(stock: &Stock) -> String {
    let mut out = String::from("item,count\n");
    for (name, count) in stock.items() {
        out.push_str(&format!("{},{}\n", quote(name), count));
    }
    out
}

fn quote(field: &str) -> String {
    if field.contains([',', '"']) {
        format!("\"{}\"", field.replace('"', "\"\""))
    } else {
        field.to_string()
    }
}

pub fn total(stock: &Stock) -> u32 {
    stock.items().map(|(_, count)| count).sum()
}

/// How full the store is, in percent.
pub fn fill_percent(stock: &Stock, capacity: u32) -> f64 {
    f64::from(total(stock)) * 100.0 / f64::from(capacity)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_fields_are_not_quoted() {
        assert_eq!(quote("bolts"), "bolts");
    }

    #[test]
    fn quotes_are_doubled() {
        assert_eq!(quote("3\" nails"), "\"3\"\" nails\"");
    }
}
